"""Criteria, and the concepts that group them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from whyrank.arrays import Floats
from whyrank.spec.terms import Term

Direction = Literal[-1, 0, 1]  # lower is better, neither, higher is better


@dataclass(frozen=True)
class Noun:
    """What sentences call a thing, with what they need to agree with it."""

    label: str = ""
    gender: str = "masculine"
    number: str = "singular"  # or plural, or mass


@dataclass(frozen=True)
class Criterion:
    """A number from `low` to `high`, or one of `labels`, held as its position (0 to `high`, step 1)."""

    name: str
    low: float
    high: float
    step: float | None = None
    labels: tuple[str, ...] = ()
    ordered: bool = True  # only categories are not
    better: Direction | None = None  # None where the file does not say
    better_for: Mapping[str, Direction] = field(default_factory=dict)  # by outcome
    curve: tuple[tuple[float, float], ...] = ()  # (value, utility), by rising value
    terms: tuple[Term, ...] = ()
    fixed: bool = False
    clamp: bool = False
    column: str = ""
    unit: str = ""
    noun: Noun = Noun()
    words: Mapping[str, str] = field(default_factory=dict)  # what sentences call its labels and terms

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def count(self) -> float:
        """How many values it can take: infinitely many without a step."""
        return round(self.span / self.step) + 1 if self.step else np.inf

    def direction(self, outcome: str) -> Direction:
        return self.better_for.get(outcome, self.better or 0)

    def snap(self, values: Floats) -> Floats:
        """The nearest legal values."""
        if self.step:
            # Rounding makes three steps of 0.1 the very 0.3 that a table or a rule would hold.
            decimals = 9 - int(np.floor(np.log10(self.step)))
            values = self.low + np.rint((values - self.low) / self.step) * self.step
            values = values if float(self.step).is_integer() else np.round(values, decimals)
        return np.clip(values, self.low, self.high)

    @property
    def decimals(self) -> int:
        """How many it takes to tell 500 values apart; below 0 for tens, hundreds and so on."""
        return -math.floor(math.log10(self.span / 500))

    def rounded(self, values: Floats) -> Floats:
        """The nearest legal values that are round enough to ask of someone."""
        return self.snap(np.round(values, self.decimals))

    def grid(self, most: int) -> Floats:
        """Up to `most` evenly spread legal values, both ends included; for categories, all of them."""
        size = int(min(self.count, most) if self.ordered else self.count)
        return self.snap(np.linspace(self.low, self.high, size))

    def draw(self, count: int, random: "np.random.Generator") -> Floats:
        """Evenly among the legal values: reaching half a step past each end makes those as likely too."""
        overhang = (self.step or 0) / 2
        return self.snap(random.uniform(self.low - overhang, self.high + overhang, count))

    def utility(self, values: Floats, outcome: str) -> Floats:
        """The declared utility, on 0..1: the curve, or a straight line in the better direction."""
        if self.curve:
            points, utilities = zip(*self.curve, strict=True)
            return np.interp(values, points, utilities)
        gained = values - self.low if self.direction(outcome) > 0 else self.high - values
        return gained / self.span

    def value(self, number: float) -> str | int | float | None:
        """A cell of `rows` as its user knows it: a label, a number, or None where it is empty."""
        if number != number:
            return None
        if self.labels:
            return self.labels[int(number)]
        return int(number) if float(number).is_integer() else float(number)


@dataclass(frozen=True)
class Concept:
    name: str
    parts: tuple[str, ...]
    noun: Noun = Noun()
