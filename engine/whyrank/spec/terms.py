"""Terms: words for numbers, as crisp ranges or fuzzy sets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.arrays import TOLERANCE, Floats, Ints

BETWEEN = 1 / 3  # a second term is told once it fits this well, next to the best
NO_TERM = -1


@dataclass(frozen=True)
class Term:
    """A trapezoid: membership rises from `start` to `top_start` and falls from `top_end` to `end`.

    With upright sides it is the crisp range [start, end). The last term of a scale is `closed`,
    so that the scale's highest value has a word too.
    """

    name: str
    start: float
    top_start: float
    top_end: float
    end: float
    closed: bool = False
    open_below: bool = False  # it holds for every lower value too
    open_above: bool = False

    @property
    def centre(self) -> float:
        return (self.top_start + self.top_end) / 2

    def membership(self, values: Floats) -> Floats:
        end = math.nextafter(self.end, math.inf) if self.closed and self.top_end == self.end else self.end
        corners = self.start, self.top_start, self.top_end, end
        return np.interp(values, corners, (self.open_below, 1, 1, self.open_above))


def nearest_terms(
    terms: Sequence[Term], values: Floats, span: float = 1, least: float = 0
) -> tuple[Ints, Ints]:
    """For each value, the term that fits best, and the other where it lies between two.

    Either is NO_TERM where the value is NaN, or fits no term by more than `least`.
    """
    limits = np.array(sorted({corner for term in terms for corner in (term.start, term.end)}))
    next_limit = limits.take(limits.searchsorted(values - TOLERANCE * span), mode="clip")
    values = np.where(np.abs(values - next_limit) <= TOLERANCE * span, next_limit, values)
    degrees = np.array([*(term.membership(values) for term in terms), np.zeros(values.shape)]).round(9)
    second, best = np.argsort(degrees, axis=0, kind="stable")[-2:]
    runner_up, top = np.sort(degrees, axis=0)[-2:]
    fits = (top > least) & ~np.isnan(values)
    return np.where(fits, best, NO_TERM), np.where(fits & (runner_up >= BETWEEN * top), second, NO_TERM)


def _scale(names: tuple[str, ...], limits: tuple[float, ...], blur: float) -> tuple[Term, ...]:
    """Terms over 0..1 that hand over to each other within `blur` of each limit."""
    sides = [(0.0, 0.0), *((limit - blur, limit + blur) for limit in limits), (1.0, 1.0)]
    return tuple(Term(name, *sides[i], *sides[i + 1], name == names[-1]) for i, name in enumerate(names))


UTILITY_TERMS = _scale(("very poor", "poor", "average", "good", "very good"), (0.2, 0.4, 0.6, 0.8), 0.03)
SUPPORT_TERMS = _scale(
    ("strongly against", "against", "neutral", "for", "strongly for"), (0.2, 0.4, 0.6, 0.8), 0.03
)
# These word a part's prominence: the importance that it would have on a level of four parts.
IMPORTANCE_TERMS = _scale(("minor", "important", "very important"), (0.1425, 0.3675), 0.008)
