"""A whole checked model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, unknown
from whyrank.spec.criteria import Concept, Criterion, Outcome
from whyrank.spec.learning import Learning
from whyrank.spec.rules import ClassRule, Rule, Scaling, Veto
from whyrank.spec.sources import Source
from whyrank.spec.strategies import BUILT_IN, Strategy
from whyrank.spec.terms import Term

T = TypeVar("T")


@dataclass(frozen=True)
class Spec:
    criteria: tuple[Criterion, ...]
    outcomes: tuple[Outcome, ...] = (Outcome("score", 0, 100),)
    concepts: tuple[Concept, ...] = ()  # each after its parts
    view: tuple[str, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    scalings: tuple[Scaling, ...] = ()
    vetoes: tuple[Veto, ...] = ()
    class_rules: tuple[ClassRule, ...] = ()
    learning: Learning | None = None
    alternatives: Source | None = None
    utility_terms: tuple[Term, ...] = ()  # none declared: the built-in ones
    importance_terms: tuple[Term, ...] = ()
    words: Mapping[str, str] = field(default_factory=dict)  # what sentences call those terms
    strategies: Mapping[str, Strategy] = field(default_factory=dict)
    title: str = ""
    language: str = "en"
    templates: Mapping[str, str] = field(default_factory=dict)  # the user's own, by file name

    @cached_property
    def nodes(self) -> Mapping[str, Criterion | Concept]:
        """Criteria, then concepts, by name."""
        return {criterion.name: criterion for criterion in self.criteria} | {
            concept.name: concept for concept in self.concepts
        }

    @cached_property
    def columns(self) -> Mapping[str, tuple[int, ...]]:
        """For each node, the positions in `rows` of the criteria under it."""
        under: dict[str, tuple[int, ...]] = {c.name: (i,) for i, c in enumerate(self.criteria)}
        for concept in self.concepts:
            under[concept.name] = tuple(sorted({i for part in concept.parts for i in under[part]}))
        return under

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*self.vetoes, *self.scalings, *self.class_rules)

    def within(self, rows: Floats) -> Floats:
        """As predictors see them. Vetoes and prose see a value that `outside: clamp` let in as it is."""
        if not any(criterion.clamp for criterion in self.criteria):
            return rows
        return np.clip(rows, [c.low for c in self.criteria], [c.high for c in self.criteria])

    def parts(self, name: str) -> tuple[str, ...]:
        node = self.nodes[name]
        return node.parts if isinstance(node, Concept) else ()

    def outcome(self, name: str | None = None) -> Outcome:
        return self.outcomes[0] if name is None else pick("outcome", name, {o.name: o for o in self.outcomes})

    def strategy(self, name: str | None = None) -> Strategy:
        return pick("strategy", name or "report", {**BUILT_IN, **self.strategies})


def pick(kind: str, name: str, known: Mapping[str, T]) -> T:
    """What the user asked for by name, in any letter case."""
    if name in known:
        return known[name]
    alike = [value for key, value in known.items() if key.casefold() == str(name).strip().casefold()]
    if len(alike) != 1:
        raise WhyrankError(unknown(kind, str(name), known))
    return alike[0]
