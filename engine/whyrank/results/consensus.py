"""The same alternatives under several outcomes, such as one for each stakeholder."""

from dataclasses import dataclass

from whyrank.arrays import Floats, Ints
from whyrank.results.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Disagreement:
    """The first outcome puts the first alternative ahead of the second, and the other outcome does not."""

    outcomes: tuple[int, int]  # positions among the rankings
    rows: tuple[int, int]  # the highest pair on which they differ
    shares: (
        Floats | None
    )  # outcomes by criteria: each one's share of the first's lead in merit; None for grades


@dataclass(frozen=True, eq=False)
class Consensus:
    rankings: tuple[Ranking, ...]
    ranks: Ints  # alternatives by outcomes
    order: Ints  # by worst rank, then by the next worst and so on; those that an outcome excludes come last
    compromises: tuple[
        int, ...
    ]  # the first of that order, and any with the same ranks; none if it is excluded
    disagreements: tuple[Disagreement, ...]
