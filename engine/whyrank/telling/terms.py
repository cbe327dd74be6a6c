"""Numbers to terms."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import TOLERANCE, Floats, Ints
from whyrank.spec import Term

BETWEEN = 1 / 3  # a second term is told once it fits this well, next to the best
NONE = -1


def nearest_terms(
    terms: Sequence[Term], values: Floats, span: float = 1, least: float = 0
) -> tuple[Ints, Ints]:
    """For each value, the term that fits best, and the other where it lies between two.

    Either is NONE where the value is NaN, or fits no term by more than `least`.
    """
    for limit in {corner for term in terms for corner in (term.start, term.end)}:
        values = np.where(np.abs(values - limit) <= TOLERANCE * span, limit, values)
    degrees = np.array([*(term.membership(values) for term in terms), np.zeros(values.shape)]).round(9)
    second, best = np.argsort(degrees, axis=0, kind="stable")[-2:]
    runner_up, top = np.sort(degrees, axis=0)[-2:]
    fits = (top > least) & ~np.isnan(values)
    return np.where(fits, best, NONE), np.where(fits & (runner_up >= BETWEEN * top), second, NONE)


def told(nearest: tuple[Ints, Ints], *at: int) -> list[int]:
    """Of one value: no term, one or two, the lower first, so that the words hold as the best one changes."""
    return sorted({int(terms[at]) for terms in nearest} - {NONE})


def side(terms: Sequence[Term]) -> str:
    """Whether these terms of utility make a `good`, a `bad` or a `middling` point."""
    low, high = terms[0], terms[-1]
    centre = (low.centre + high.centre) / 2
    if abs(centre - 0.5) <= TOLERANCE or (
        low is high and low.top_start < 0.5 < low.top_end and abs(centre - 0.5) < 0.15
    ):
        return "middling"
    return "good" if centre > 0.5 else "bad"
