"""Alternatives, the best first."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whyrank.arrays import TOLERANCE, Bools, Floats, Ints
from whyrank.spec import Outcome
from whyrank.tables.table import Table

MET, OPEN, FAILED = 0, 1, 2  # a requirement is open where it hangs on an empty cell


class Position(NamedTuple):
    """Where an alternative stands in a ranking."""

    rank: int
    among: int
    tied: bool


@dataclass(frozen=True, eq=False)
class Requirements:
    """How some alternatives fare against an outcome's vetoes."""

    states: Ints  # rows by vetoes: MET, OPEN or FAILED
    evidence: tuple[Bools, ...]  # by veto, rows by the criteria that it reads: those that settle its state


@dataclass(frozen=True, eq=False)
class Standings:
    """Where each row stands. One with an empty cell stands at the worse end of its range."""

    ranges: Floats
    merits: Floats
    ranks: Ints  # ties share one
    tied: Bools
    vetoed: Bools
    order: Ints  # the best first; among ties, the vetoed last and otherwise as they were listed

    def places(self, rows: slice) -> list[Position]:
        """Each row's rank, of how many, and whether it is shared."""
        ranks, tied = self.ranks[rows].tolist(), self.tied[rows].tolist()
        return [Position(rank, len(self.ranks), shared) for rank, shared in zip(ranks, tied, strict=True)]

    def place(self, merit: float, instead_of: int | None = None) -> Position:
        """The place that a newcomer would have."""
        others = self.merits if instead_of is None else np.delete(self.merits, instead_of)
        tied = bool((np.abs(others - merit) <= TOLERANCE).any())
        return Position(1 + int((others > merit + TOLERANCE).sum()), len(others) + 1, tied)


@dataclass(frozen=True, eq=False)
class Ranking:
    outcome: Outcome
    output: int  # the position of the class whose degree is ranked, or 0
    table: Table
    standings: Standings
    classes: Ints | None  # each row's own; -1 where empty cells leave it open
