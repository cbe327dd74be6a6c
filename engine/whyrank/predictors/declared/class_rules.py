"""A decision list: the first rule that holds gives the class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.declared.breakpoints import class_axis, witnesses
from whyrank.predictors.protocols import Axis
from whyrank.results.trace import RuleListTrace
from whyrank.spec import Criterion, Outcome
from whyrank.spec.cells import Cells
from whyrank.spec.rules import ClassRule, columns_read, holds


@dataclass(frozen=True)
class RuleList:
    """That class has degree 1, and the others 0."""

    criteria: tuple[Criterion, ...]
    outcome: Outcome
    rules: tuple[ClassRule, ...]

    def first(self, rows: Floats) -> Ints:
        """The position of the rule that decides each row."""
        return np.argmax([holds(rule.condition, rows) for rule in self.rules], axis=0)

    def trace(self, cells: Cells) -> RuleListTrace:
        rows = cells.values
        first, empty = self.first(rows), np.isnan(rows)
        unknown = np.logical_or.accumulate([empty[:, columns_read(rule)].any(axis=1) for rule in self.rules])
        return RuleListTrace(np.where(unknown[first, np.arange(len(rows))], -1, first))

    def predict(self, rows: Floats) -> Floats:
        degrees = np.tri if self.outcome.ordered else np.eye
        return degrees(self.outcome.outputs)[[rule.class_ for rule in self.rules]][self.first(rows)]

    @cached_property
    def axes(self) -> list[Axis]:
        return [class_axis(criterion, column, self.rules) for column, criterion in enumerate(self.criteria)]

    @cached_property
    def _witnesses(self) -> Floats:
        return witnesses([rule.condition for rule in self.rules], self.axes)

    def starting_points(self, rows: Floats, group: Ints, output: int, count: int) -> Floats:
        return self._witnesses[None, :, group]
