"""A weighted mean of utilities, after the rules that scale them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.declared.breakpoints import weighted_axis, witnesses
from whyrank.predictors.protocols import Axis
from whyrank.results.trace import WeightsTrace
from whyrank.spec import Outcome, Spec, Weights
from whyrank.spec.cells import Cells


@dataclass(frozen=True)
class WeightedMean:
    """The mean is stretched over the outcome's range."""

    spec: Spec
    outcome: Outcome
    preference: Weights

    @cached_property
    def shares(self) -> Floats:
        """By criterion: its share of all weight."""
        weights = np.array([self.preference.weights.get(c.name, 0.0) for c in self.spec.criteria])
        return weights / weights.sum()

    def trace(self, cells: Cells) -> WeightsTrace:
        spec, rules, rows = self.spec, self.preference.rules, cells.values
        utilities, factors = np.zeros(rows.shape, order="F"), np.empty((len(rows), len(rules)), order="F")
        for column in np.flatnonzero(self.shares).tolist():
            utilities[:, column] = spec.criteria[column].utility(rows[:, column], self.outcome.name)
        scaled = utilities.copy(order="F") if rules else utilities
        for position, rule in enumerate(rules):
            factors[:, position] = factor = rule.factor(rows)
            for column in spec.columns[rule.target] if rule.target else range(len(spec.criteria)):
                scaled[:, column] *= factor
        return WeightsTrace(self.shares, utilities, factors, scaled, rows)

    def predict(self, rows: Floats) -> Floats:
        # Summed a criterion at a time, so that a row is rounded alike in any batch.
        mean = sum(
            share * utilities
            for share, utilities in zip(self.shares, self.trace(Cells(rows)).scaled.T, strict=True)
        )
        return (self.outcome.worst + self.outcome.better * self.outcome.span * np.clip(mean, 0, 1))[:, None]

    @cached_property
    def axes(self) -> list[Axis]:
        return [
            weighted_axis(criterion, column, self.outcome, self.preference)
            for column, criterion in enumerate(self.spec.criteria)
        ]

    @cached_property
    def _witnesses(self) -> Floats:
        return witnesses([rule.condition for rule in self.preference.rules], self.axes)

    def starting_points(self, rows: Floats, group: Ints, output: int, count: int) -> Floats:
        return self._witnesses[None, :, group]
