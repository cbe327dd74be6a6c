"""What a model is made of, and how the things that a user names are found in it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whyrank.analysis.chunks import slices
from whyrank.analysis.scoring import Scorer, Standings, standings
from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, either, positive_integer, quoted
from whyrank.language.document import Declaration
from whyrank.predictors.protocols import Predictor
from whyrank.spec import Learning, Outcome, Source, Spec, Strategy
from whyrank.spec.spec import pick
from whyrank.tables.reading import read_row, read_table
from whyrank.tables.table import Table
from whyrank.telling.explainer import Cases, Explainer
from whyrank.telling.parts import Outline
from whyrank.telling.similarity import Precedents
from whyrank.telling.voice import Data, Voice


class Found(NamedTuple):
    """An alternative, with its position where it is listed."""

    name: str | None
    position: int | None
    row: Floats


Alternative = str | Mapping[str, Any] | Found  # a listed one's name, or values by criterion or column


def given_table(table: Any, spec: Spec, examples: bool = False) -> Table:
    return read_table(
        Source(Path(table)) if isinstance(table, str | PathLike) else table, spec, examples=examples
    )


@dataclass(frozen=True, eq=False, repr=False)
class Workings:
    spec: Spec
    predictors: Mapping[str, Predictor]  # by outcome
    alternatives: Table | None = None
    examples: Table | None = None
    declaration: Declaration | None = None
    _assessments: dict[str, Data] = field(default_factory=dict)  # these three fill as they are needed
    _standings: dict[tuple[str, int], Standings] = field(default_factory=dict, init=False)
    _explainers: dict[tuple[Any, ...], Explainer] = field(default_factory=dict, init=False)

    @cached_property
    def voice(self) -> Voice:
        return Voice(self.spec)

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that it was read from, which no output may replace."""
        return self.declaration.files if self.declaration else ()

    @property
    def listed(self) -> Table | None:
        """The alternatives or, where there are none, the examples."""
        return self.alternatives or self.examples

    @cached_property
    def learned(self) -> Table:
        """The examples as a network sees them."""
        if self.examples is None:
            return Table("", [], np.empty(0, np.intp), np.empty((0, len(self.spec.criteria))))
        return replace(self.examples.complete, rows=self.spec.clamped(self.examples.complete.rows))

    def explainer(
        self,
        strategy: str | None = None,
        *,
        outcome: str | None = None,
        class_: str | None = None,
        concept: str | None = None,
        depth: int | None = None,
        method: str = "search",
    ) -> Explainer:
        if (key := (strategy, outcome, class_, concept, depth, method)) not in self._explainers:
            scorer, chosen = self._scorer(outcome, class_, any_class=True), self._strategy(strategy, depth)
            outline = Outline(
                self.voice, scorer.outcome, chosen.view or self.spec.view, self._concept(concept)
            )
            precedents = self._precedents(scorer.outcome)
            self._explainers[key] = Explainer(scorer, outline, chosen, method, class_ is None, precedents)
        return self._explainers[key]

    def cases(self, explainer: Explainer, table: Any = None) -> Iterator[Cases]:
        """A table's alternatives in chunks, with their places."""
        listed = self._table(table)
        ranked = None if explainer.scorer.outcome.classes else self._ranked(explainer.scorer, listed)
        chunks = slices(len(listed.rows))
        return (
            Cases(listed.names[some], listed.rows[some], ranked.places(some) if ranked else ())
            for some in chunks
        )

    def _table(self, table: Any) -> Table:
        if table is not None:
            return given_table(table, self.spec)
        if self.listed is None:
            raise WhyrankError(
                "the model lists no alternatives. Name a table with `alternatives:`, or give one."
            )
        return self.listed

    def _find(self, alternative: Alternative) -> Found:
        if isinstance(alternative, Found):
            return alternative
        if hasattr(alternative, "columns"):
            if len((frame := self._table(alternative)).rows) != 1:
                raise WhyrankError(f"the frame has {len(frame.rows):,} rows, but an alternative is one.")
            return Found(None, None, frame.rows[0])
        if hasattr(alternative, "items"):
            values = dict(alternative.items())
            name = values.get((self.spec.alternatives and self.spec.alternatives.name) or "name")
            return Found(name if isinstance(name, str) else None, None, read_row(values, self.spec))
        return self._at(self._table(None).find(alternative))

    def _at(self, position: int) -> Found:
        listed = self._table(None)
        return Found(listed.names[position], position, listed.rows[position])

    def _scorer(self, outcome: str | None, class_: str | None = None, any_class: bool = False) -> Scorer:
        about = self.spec.outcome(outcome)
        if class_ is not None and not about.classes:
            raise WhyrankError(f"{quoted(about.name)} is a score, so there is no class {quoted(class_)}.")
        if class_ is None and len(about.classes) > 2 and not any_class:
            raise WhyrankError(
                f"name the class, with --class or class_=: {either(list(map(quoted, about.classes)))}."
            )
        output = about.outputs - 1 if class_ is None else pick("class", str(class_), about.positions)
        return Scorer(self.spec, about, self._predictor(about), output)

    def _predictor(self, outcome: Outcome) -> Predictor:
        if outcome.name in self.predictors:
            return self.predictors[outcome.name]
        if self.spec.learning:
            source = self.spec.learning.examples.file or "learn"
            state = (
                "there is no such file" if self.examples is None else "no example has all its cells filled"
            )
            raise WhyrankError(
                f"{source}: {state}, so there is nothing to learn from. `whyrank teach` adds examples."
            )
        raise WhyrankError(
            "nothing gives this model's scores. Add `preference` or `learn`, or give a predictor."
        )

    def require_learning(self) -> Learning:
        if not self.spec.learning:
            raise WhyrankError("this model learns nothing from examples. That needs `learn:` in its file.")
        return self.spec.learning

    def _ranked(self, scorer: Scorer, table: Table) -> Standings:
        if table is not self.listed:
            return standings(scorer, table.rows)
        if (key := (scorer.outcome.name, scorer.output)) not in self._standings:
            self._standings[key] = standings(scorer, table.rows)
        return self._standings[key]

    def _strategy(self, name: str | None, depth: int | None) -> Strategy:
        strategy = self.spec.strategy(name)
        return strategy if depth is None else replace(strategy, depth=positive_integer("depth", depth))

    def _concept(self, name: str | None) -> str | None:
        return None if name is None else pick("concept", name, {c.name: c.name for c in self.spec.concepts})

    def _assessment(self, outcome: Outcome) -> Data:
        if outcome.name not in self._assessments:
            from whyrank.networks.assessment import assess

            predictor = self._predictor(outcome)
            whole = self.learned
            assessment = assess(self.spec, outcome, predictor, whole.rows, whole.targets[outcome.name])
            self._assessments[outcome.name] = asdict(assessment)
        return self._assessments[outcome.name]

    def _precedents(self, outcome: Outcome) -> Precedents | None:
        return self._all_precedents[outcome.name] if self.spec.learning else None

    @cached_property
    def _all_precedents(self) -> dict[str, Precedents]:
        return {
            o.name: Precedents(self.voice, o, self._predictor(o), self.learned) for o in self.spec.outcomes
        }
