"""Why one alternative is ahead of another."""

from dataclasses import dataclass

from whyrank.arrays import Floats
from whyrank.results.ranking import Requirements
from whyrank.results.trace import Trace
from whyrank.spec import Outcome


@dataclass(frozen=True, eq=False)
class Comparison:
    """Of A and B, who are positions 0 and 1."""

    outcome: Outcome
    output: int  # the position of the class that the figures are about, or 0
    names: tuple[str, str]
    rows: Floats
    view: tuple[str, ...]  # it covers every criterion
    scores: Floats
    ranges: Floats
    requirements: Requirements
    trace: Trace | None
    start: float  # B's score before vetoes, which the shares lead to A's
    shares: Floats  # by criterion; none for one that is unknown of either
    exact: bool
    ahead: int | None  # whatever the empty cells hold
    dominant: int | None  # at least as good on every criterion, and better on some
    error: float | None  # of a learned score, cross-validated
