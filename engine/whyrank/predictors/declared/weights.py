"""A weighted mean of utilities, after the rules that scale them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.declared.breakpoints import find_axis, scaling_effects
from whyrank.predictors.declared.conditions import witnesses
from whyrank.predictors.declared.subjects import Subjects
from whyrank.predictors.protocols import Axis
from whyrank.results.trace import WeightsTrace
from whyrank.spec.cells import Cells
from whyrank.spec.rules import Scaling


@dataclass(frozen=True, eq=False)
class WeightedMean:
    """The mean is stretched over the outcome's range."""

    subjects: Subjects
    rules: tuple[Scaling, ...]

    def among(self, others: Floats) -> "WeightedMean":
        return replace(self, subjects=replace(self.subjects, others=others))

    @cached_property
    def _concepts(self) -> list[int]:
        return self.subjects.concepts_read(self.rules)

    @cached_property
    def _targets(self) -> list[list[int]]:
        """By rule: the weighted columns that it scales."""
        spec, weighted = self.subjects.spec, self.subjects.shares
        return [
            [i for i in weighted if not rule.target or spec.subjects[i].name in spec.under[rule.target]]
            for rule in self.rules
        ]

    def _scaled(self, utilities: dict[int, Floats], factors: Iterable[Floats]) -> dict[int, Floats]:
        scaled = dict(utilities)
        for columns, factor in zip(self._targets, factors, strict=True):
            for column in columns:
                scaled[column] = scaled[column] * factor
        return scaled

    def predict(self, rows: Floats) -> Floats:
        shares, outcome = self.subjects.shares, self.subjects.outcome
        subjects, utilities = self.subjects.read(rows, self._concepts, shares)
        scaled = self._scaled(utilities, (rule.factor(subjects) for rule in self.rules))
        # Summed a criterion at a time, so that a row is rounded alike in any batch.
        mean = sum(share * scaled[column] for column, share in shares.items())
        return (outcome.worst + outcome.better * outcome.span * np.clip(mean, 0, 1))[:, None]

    def trace(self, cells: Cells) -> WeightsTrace:
        spec, weighted = self.subjects.spec, self.subjects.shares
        concepts = self.subjects.concepts_read(self.subjects.outcome.rules)
        subjects, utilities = self.subjects.read(cells.with_others(cells.values), concepts, weighted)
        unknown = np.isnan(cells.values)
        factors = np.empty((len(cells), len(self.rules)), order="F")
        for place, rule in enumerate(self.rules):
            factors[:, place] = np.where(
                unknown[:, spec.criteria_read(rule)].any(axis=1), np.nan, rule.factor(subjects)
            )
        scaled = self._scaled(utilities, factors.T)
        shares, (before, after) = np.zeros(len(spec.subjects)), np.zeros((2, len(spec.subjects), len(cells)))
        for column, share in weighted.items():
            shares[column], before[column], after[column] = share, utilities[column], scaled[column]
        return WeightsTrace(shares, before.T, factors, after.T, subjects, grades=self.subjects.grades(cells))

    @cached_property
    def axes(self) -> list[Axis]:
        effects = [effect for rule in self.rules for effect in scaling_effects(rule)]
        columns = range(len(self.subjects.spec.criteria))
        axes = [find_axis(self.subjects, column, effects, weighted=True) for column in columns]
        return axes if self.subjects.outcome.better > 0 else [axis.mirrored() for axis in axes]

    @cached_property
    def _witnesses(self) -> Floats:
        return witnesses([rule.condition for rule in self.rules], self.axes)

    def starting_points(self, rows: Floats, group: Ints, output: int, count: int) -> Floats:
        return self._witnesses[None, :, group]
