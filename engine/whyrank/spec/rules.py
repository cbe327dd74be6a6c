"""Rules: conditions, whose truth lies in 0..1, and the effects that they bring.

A `column` is a position in `Spec.subjects`: the criteria as in `rows`, and after them a column for each
concept, which the predictor appends where a rule reads one. No test of a missing value is true.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import TypeVar

import numpy as np

from whyrank.arrays import TOLERANCE, Bools, Floats
from whyrank.spec.criteria import MISSING
from whyrank.spec.terms import Term

T = TypeVar("T")
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
STEEPNESS = 4.0  # of an exponential fade


@dataclass(frozen=True)
class Compare:
    column: int
    operator: str
    value: float

    def truth(self, rows: Floats) -> Floats:
        cells = rows[..., self.column]
        return (OPERATORS[self.operator](cells, self.value) & (cells != MISSING)).astype(float)


@dataclass(frozen=True)
class Among:
    """`is` and `in`: the criterion has one of these values."""

    column: int
    values: tuple[float, ...]

    def truth(self, rows: Floats) -> Floats:
        cells = rows[..., self.column]
        return reduce(np.logical_or, (cells == value for value in self.values)).astype(float)


@dataclass(frozen=True)
class Is:
    column: int
    term: Term

    def truth(self, rows: Floats) -> Floats:
        cells = rows[..., self.column]
        return self.term.membership(cells) * (cells != MISSING)


@dataclass(frozen=True)
class Not:
    condition: "Condition"

    def truth(self, rows: Floats) -> Floats:
        return 1 - self.condition.truth(rows)


@dataclass(frozen=True)
class And:
    """With no conditions it is always true."""

    conditions: tuple["Condition", ...] = ()

    def truth(self, rows: Floats) -> Floats:
        return reduce(np.minimum, (c.truth(rows) for c in self.conditions), np.ones(rows.shape[:-1]))


@dataclass(frozen=True)
class Or:
    conditions: tuple["Condition", ...]

    def truth(self, rows: Floats) -> Floats:
        return reduce(np.maximum, (c.truth(rows) for c in self.conditions))


Test = Compare | Among | Is
Condition = Test | Not | And | Or
ALWAYS = And()


def fold(
    condition: Condition,
    literal: Callable[[Test, bool], T],
    all_of: Callable[[list[T]], T],
    any_of: Callable[[list[T]], T],
    positive: bool = True,
) -> T:
    """Reduce a condition, or its negation, in negation normal form.

    De Morgan's laws move each `not` onto a test, and `literal` gets that test with False where it is negated.
    """
    match condition:
        case Not(inner):
            return fold(inner, literal, all_of, any_of, not positive)
        case And(parts) | Or(parts):
            join = all_of if isinstance(condition, And) == positive else any_of
            return join([fold(part, literal, all_of, any_of, positive) for part in parts])
    return literal(condition, positive)


def literals(condition: Condition) -> list[tuple[Test, bool]]:
    """Each test, with False where its truth lowers the condition's."""
    return fold(condition, lambda test, positive: [(test, positive)], _concatenated, _concatenated)


def _concatenated(lists: list[list[T]]) -> list[T]:
    return [item for items in lists for item in items]


def tests(condition: Condition) -> list[Test]:
    """The tests of single columns that a condition is made of."""
    return [test for test, _ in literals(condition)]


def holds(condition: Condition, rows: Floats) -> Bools:
    return condition.truth(rows) >= 0.5 - TOLERANCE


@dataclass(frozen=True)
class Fade:
    """How far a rule's effect has come, as one criterion goes from `start` to `end`."""

    column: int
    start: float
    end: float
    exponential: bool = False

    def progress(self, rows: Floats) -> Floats:
        way = np.clip((rows[..., self.column] - self.start) / (self.end - self.start), 0, 1)
        return np.expm1(STEEPNESS * way) / np.expm1(STEEPNESS) if self.exponential else way


@dataclass(frozen=True)
class Scaling:
    """`scale` or `fade`: multiplies the utilities under `target`, or all of them, by up to `final`."""

    condition: Condition
    target: str | None
    final: float
    fade: Fade | None = None
    reason: str = ""
    text: str = field(default="", compare=False)  # as it was written

    def factor(self, rows: Floats) -> Floats:
        strength = self.condition.truth(rows)
        if self.fade:
            strength = strength * self.fade.progress(rows)
        return 1 - strength * (1 - self.final)


@dataclass(frozen=True)
class Veto:
    condition: Condition
    reason: str = ""
    text: str = field(default="", compare=False)  # as it was written


@dataclass(frozen=True)
class ClassRule:
    """The first that holds gives the class. `otherwise` is the one whose condition is ALWAYS."""

    condition: Condition
    class_: int
    reason: str = ""
    text: str = field(default="", compare=False)  # as it was written


Rule = Scaling | Veto | ClassRule


def columns_read(rule: Rule) -> tuple[int, ...]:
    """The columns that decide whether, and how strongly, a rule acts."""
    fading = [rule.fade.column] if isinstance(rule, Scaling) and rule.fade else []
    return tuple(dict.fromkeys([*(test.column for test in tests(rule.condition)), *fading]))
