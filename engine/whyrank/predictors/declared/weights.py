"""A weighted mean of utilities, after the rules that scale them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce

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
        """Those that a rule reads, or that have a weight of their own."""
        graded = (column for column in self.subjects.shares if column >= len(self.subjects.spec.criteria))
        return [*self.subjects.concepts_read(self.rules), *graded]

    @cached_property
    def _targets(self) -> dict[int, list[str | None]]:
        """By weighted column: the targets of rules that it lies under."""
        spec, targets = self.subjects.spec, dict.fromkeys(rule.target for rule in self.rules)
        return {
            column: [name for name in targets if not name or spec.subjects[column].name in spec.summed[name]]
            for column in self.subjects.shares
        }

    def _by_target(self, factors: Iterable[Floats]) -> dict[str | None, Floats]:
        """The product of the factors of the rules that have each target."""
        products: dict[str | None, Floats] = {}
        for rule, factor in zip(self.rules, factors, strict=True):
            products[rule.target] = products[rule.target] * factor if rule.target in products else factor
        return products

    def _scaled(self, column: int, utility: Floats, factors: dict[str | None, Floats]) -> Floats:
        return reduce(np.multiply, (factors[target] for target in self._targets[column]), utility)

    def predict(self, rows: Floats) -> Floats:
        outcome, others = self.subjects.outcome, self.subjects.others_of(rows)
        subjects, known = self.subjects.read(rows, self._concepts)
        factors, mean = self._by_target(rule.factor(subjects) for rule in self.rules), np.zeros(len(rows))
        # A criterion at a time, which stays in the cache, and rounds a row alike in any batch.
        for column, share in self.subjects.shares.items():
            utility = (
                known[column]
                if column in known
                else self.subjects.utility(column, subjects[:, column], others)
            )
            mean += share * self._scaled(column, utility, factors)
        return (outcome.worst + outcome.better * outcome.span * mean.clip(0, 1))[:, None]

    def trace(self, cells: Cells) -> WeightsTrace:
        spec, weighted = self.subjects.spec, self.subjects.shares
        concepts = [*self._concepts, *self.subjects.vetoed_concepts]
        subjects, utilities = self.subjects.read(cells.with_others(cells.values), concepts, weighted)
        unknown = np.isnan(cells.values)
        factors = np.empty((len(cells), len(self.rules)), order="F")
        for place, rule in enumerate(self.rules):
            factors[:, place] = np.where(
                unknown[:, spec.criteria_read(rule)].any(axis=1), np.nan, rule.factor(subjects)
            )
        products = self._by_target(factors.T)
        shares, (before, after) = np.zeros(len(spec.subjects)), np.zeros((2, len(spec.subjects), len(cells)))
        for column, share in weighted.items():
            shares[column], before[column] = share, utilities[column]
            after[column] = self._scaled(column, utilities[column], products)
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
