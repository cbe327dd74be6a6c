"""A model's things as the plain data that templates word: nouns, values and scores."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from whyrank.arrays import Floats
from whyrank.render.jinja import Renderer, renderer
from whyrank.render.language import HALVES_UP, Language
from whyrank.render.layout import Prose
from whyrank.spec import Criterion, Outcome, Spec, Term

Data = dict[str, Any]
TYPED = 10  # a value with more significant digits was computed, and is rounded for telling


@dataclass(frozen=True, eq=False)
class Lexicon:
    spec: Spec

    @cached_property
    def _own(self) -> tuple[tuple[str, str], ...]:
        return tuple(self.spec.templates.items())

    @property
    def renderer(self) -> Renderer:
        return renderer(self.spec.language, self._own)

    @property
    def language(self) -> Language:
        return self.renderer.language

    def say(self, template: str, data: Mapping[str, Any]) -> list[Prose]:
        return self.renderer.render(f"{template}.j2", data)

    def terms(self, terms: tuple[Term, ...]) -> list[str]:
        """The words for a scale of utility or importance."""
        declared = terms is self.spec.utility_terms or terms is self.spec.importance_terms
        built_in = {} if declared else self.language.words["terms"]
        return [self.spec.words.get(term.name) or built_in.get(term.name, term.name) for term in terms]

    def noun(self, name: str) -> Data:
        node = self.spec.nodes[name]
        noun, concept = node.noun, not isinstance(node, Criterion)
        return {
            "name": name,
            "label": noun.label or name,
            "gender": noun.gender,
            "number": noun.number,
            "concept": concept,
        }

    def value(self, criterion: Criterion, value: float, unit: bool = True) -> str | None:
        """A cell as it was typed, with its unit."""
        if math.isnan(value):
            return None
        if criterion.labels:
            label = criterion.labels[int(value)]
            return criterion.words.get(label, label)
        mantissa, _, exponent = f"{value:.12e}".partition("e")
        digits = len(mantissa.lstrip("-").rstrip("0")) - 1
        decimals = digits - 1 - int(exponent) if digits <= TYPED else max(0, criterion.decimals)
        year = not criterion.unit and 1000 <= criterion.low < criterion.high <= 3000
        number = self.language.number(value, max(0, decimals), grouped=not year)
        return self.language.with_unit(number, criterion.unit if unit else "")

    def cell(self, column: int, row: Floats) -> Data:
        criterion = self.spec.criteria[column]
        return self.noun(criterion.name) | {
            "text": self.value(criterion, float(row[column])),
            "labelled": bool(criterion.labels),
        }

    def changes(self, columns: Iterable[int], before: Floats, after: Floats) -> list[Data]:
        return [
            self.cell(column, after) | {"before": self.cell(column, before)["text"]} for column in columns
        ]

    def decimals(self, outcome: Outcome) -> int:
        """Of a score, so that a few hundred can be told apart."""
        return max(0, -math.floor(math.log10(outcome.span / 200)))

    def score(self, outcome: Outcome, score: float, more: int = 0) -> str | None:
        """With its unit, and `more` decimals than usual. A class's degree is a percentage."""
        if math.isnan(score):
            return None
        if outcome.classes:
            return self.language.percent(score)
        return self.language.with_unit(
            self.language.number(score, self.decimals(outcome) + more, trim=not more), outcome.unit
        )

    def scores(self, outcome: Outcome, scores: Floats) -> list[str]:
        """For a column of a table, all with the same decimals."""
        decimals, scale, unit = (
            (1, 100, "%") if outcome.classes else (self.decimals(outcome), 1, outcome.unit)
        )
        language, scores = self.language, scores * scale
        # A long column holds few distinct figures once it is rounded.
        _, firsts, which = np.unique(
            (scores * HALVES_UP).round(decimals), return_index=True, return_inverse=True
        )
        told = [
            language.with_unit(language.number(s, decimals, trim=False), unit)
            for s in scores[firsts].tolist()
        ]
        return np.array(told, dtype=object)[which].tolist()

    def more_decimals(self, outcome: Outcome, a: float, b: float) -> int:
        """How many more it takes for two scores to show their gap, so that a reader's subtraction agrees."""
        usual = self.decimals(outcome)
        if outcome.classes or not abs(a - b) > outcome.tolerance:
            return 0
        agreeing = (
            d for d in range(usual, 16) if 0 != round(a - b, d) == round(round(a, d) - round(b, d), d)
        )
        return min(next(agreeing, usual), max(usual + 2, -math.floor(math.log10(abs(a - b))))) - usual

    def amount(self, outcome: Outcome, difference: float, more: int = 0, trim: bool = True) -> Data:
        """The size of a difference, never rounded to nothing. Without a unit it is in points."""
        size, decimals = (
            (100 * abs(difference), 0)
            if outcome.classes
            else (abs(difference), self.decimals(outcome) + more)
        )
        if size > outcome.tolerance and not round(size, decimals):
            decimals = -math.floor(math.log10(size))
        text = self.language.with_unit(self.language.number(size, decimals, trim=trim), outcome.unit)
        return {
            "text": text,
            "points": not outcome.unit,
            "plural": self.language.plural(round(size, decimals)),
        }

    def signed(self, outcome: Outcome, difference: float) -> str:
        return ("−" if difference < 0 else "+") + self.amount(outcome, difference, trim=False)["text"]

    def class_(self, outcome: Outcome, position: int) -> str | None:
        if not outcome.classes or position < 0:
            return None
        return outcome.words.get(outcome.classes[position], outcome.classes[position])

    def outcome(self, outcome: Outcome) -> Data:
        noun, named = outcome.noun, outcome.noun.label not in ("", "score")
        return {
            "label": noun.label if named else self.language.label("score"),
            "gender": noun.gender,
            "number": noun.number,
            "named": named,
            "unit": outcome.unit,
            "low": self.score(outcome, outcome.low),
            "high": self.score(outcome, outcome.high),
            "from_zero": outcome.low == 0,
            "cost": outcome.better < 0,
        }

    def supposing(self, listed: Floats, row: Floats) -> list[Data]:
        return self.changes(
            np.flatnonzero(~np.isclose(row, listed, rtol=0, atol=0, equal_nan=True)), listed, row
        )
