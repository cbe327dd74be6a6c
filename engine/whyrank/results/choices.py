"""What choices between alternatives show: how well they were learned, and which to ask about next."""

from collections.abc import Mapping
from dataclasses import dataclass

from whyrank.spec import Outcome
from whyrank.tables.choices import Choice
from whyrank.tables.table import Table


@dataclass(frozen=True)
class Reversal:
    """A choice that the network has the other way round, or a tie that it does not."""

    choice: Choice
    gap: float  # between the two, in the outcome's units or as a degree


@dataclass(frozen=True)
class ChoiceAssessment:
    count: int  # those of a ranking aside
    ranked: int  # alternatives in the ranking
    vetoed: tuple[Choice, ...]  # not learned from, since one of the two fails a requirement
    reversals: tuple[Reversal, ...]  # the widest first
    error: float | None  # the share that are put the wrong way round when each is held out; None of too few
    cycles: tuple[tuple[Choice, ...], ...]  # each choice's worse is the next one's better; the shortest first


@dataclass(frozen=True, eq=False)
class Pairs:
    table: Table
    found: tuple[tuple[int, int], ...]  # positions in the table, the most informative first
    gain: float  # by how much the first answer is expected to lower the share of pairs in the wrong order


@dataclass(frozen=True)
class NearestWeights:
    """The weighted mean that is closest to a network, and how well the two agree."""

    outcome: Outcome
    weights: Mapping[str, float]  # by criterion; they add up to about 100
    curves: Mapping[str, Mapping[float, float]]  # by criterion with a weight: utilities by value
    intervals: Mapping[str, tuple[float, float]]  # 90%, of the weights; none without a posterior
    agreement: float  # the share of pairs that both put in one order
    compared: int | None = None  # how many listed alternatives that is over; None for random ones
    winners: tuple[str, str] | None = None  # the network's, and its own
