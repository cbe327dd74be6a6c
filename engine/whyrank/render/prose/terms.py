"""Which of a figure's terms are told, and on which side they put it."""

from collections.abc import Sequence

from whyrank.arrays import TOLERANCE, Ints
from whyrank.spec import Term
from whyrank.spec.terms import NO_TERM


def told(nearest: tuple[Ints, Ints], *at: int) -> list[int]:
    """Of one value: no term, one or two, the lower first, so that the words hold as the best one changes."""
    return sorted({int(terms[at]) for terms in nearest} - {NO_TERM})


def side(terms: Sequence[Term]) -> str:
    """Whether these terms of utility make a `good`, a `bad` or a `middling` point."""
    low, high = terms[0], terms[-1]
    centre = (low.centre + high.centre) / 2
    if abs(centre - 0.5) <= TOLERANCE or (
        low is high and low.top_start < 0.5 < low.top_end and abs(centre - 0.5) < 0.15
    ):
        return "middling"
    return "good" if centre > 0.5 else "bad"
