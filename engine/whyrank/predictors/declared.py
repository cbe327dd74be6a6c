"""Preferences that are written down: weights with rules, or class rules."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.abilities import Axis
from whyrank.predictors.breakpoints import class_axis, weighted_axis, witnesses
from whyrank.spec import Spec
from whyrank.spec.rules import holds


@dataclass(frozen=True)
class Declared(ABC):
    """What is written down shows where its extremes can lie."""

    spec: Spec

    @abstractmethod
    def _axis(self, column: int) -> Axis: ...

    @cached_property
    def axes(self) -> list[Axis]:
        return [self._axis(column) for column in range(len(self.spec.criteria))]

    @cached_property
    def _witnesses(self) -> Floats:
        conditions = [rule.condition for rule in self.spec.class_rules or self.spec.scalings]
        return witnesses(conditions, self.axes)

    def landmarks(self, rows: Floats, group: Ints, output: int, count: int) -> Floats:
        return self._witnesses[None, :, group]


class WeightedMean(Declared):
    """The weighted mean of the utilities, after the rules, stretched over the outcome's range."""

    def predict(self, rows: Floats) -> Floats:
        spec, outcome = self.spec, self.spec.outcomes[0]
        factors = [(rule.target, rule.factor(rows)) for rule in spec.scalings]
        total = np.zeros(len(rows))
        for column, criterion in enumerate(spec.criteria):
            if weight := spec.weights.get(criterion.name):
                utility = weight * criterion.utility(rows[:, column], outcome.name)
                for target, factor in factors:
                    if target is not None and column in spec.columns[target]:
                        utility *= factor
                total += utility
        for target, factor in factors:
            if target is None:
                total *= factor
        mean = np.clip(total / sum(spec.weights.values()), 0, 1)
        return (outcome.worst + outcome.better * outcome.span * mean)[:, None]

    def _axis(self, column: int) -> Axis:
        return weighted_axis(self.spec, column)


class RuleList(Declared):
    """Class rules. The class of the first that holds has degree 1, and the others 0."""

    def first(self, rows: Floats) -> Ints:
        """The position of the rule that decides each row."""
        return np.argmax([holds(rule.condition, rows) for rule in self.spec.class_rules], axis=0)

    def predict(self, rows: Floats) -> Floats:
        classes = [rule.class_ for rule in self.spec.class_rules]
        return np.eye(self.spec.outcomes[0].outputs)[classes][self.first(rows)]

    def _axis(self, column: int) -> Axis:
        return class_axis(self.spec, column)
