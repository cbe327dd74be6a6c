"""Rules: conditions, whose truth lies in 0..1, and the effects that they bring.

A `column` is a criterion's position in `rows`.
"""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from whyrank.arrays import TOLERANCE, Bools, Floats
from whyrank.spec.terms import Term

OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
STEEPNESS = 4.0  # of an exponential fade


@dataclass(frozen=True)
class Compare:
    column: int
    operator: str
    value: float

    def truth(self, rows: Floats) -> Floats:
        return OPERATORS[self.operator](rows[..., self.column], self.value).astype(float)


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
        return self.term.membership(rows[..., self.column])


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


def tests(condition: Condition) -> Iterator[Test]:
    """The tests of single criteria that a condition is made of."""
    match condition:
        case Not(inner):
            yield from tests(inner)
        case And(parts) | Or(parts):
            for part in parts:
                yield from tests(part)
        case _:
            yield condition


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
    """The criteria that decide whether, and how strongly, a rule acts."""
    fading = [rule.fade.column] if isinstance(rule, Scaling) and rule.fade else []
    return tuple(dict.fromkeys([*(test.column for test in tests(rule.condition)), *fading]))
