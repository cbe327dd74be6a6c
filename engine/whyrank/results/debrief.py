"""What one who lost is told. It holds no record of a third party, though a comment may describe one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.results.trace import Trace
from whyrank.spec import Outcome
from whyrank.spec.cells import Cells


class Line(NamedTuple):
    """Of the table of points: a part that has a weight, or a concept that sums up the lines under it."""

    name: str
    depth: int
    columns: tuple[int, ...]  # the weighted subjects that it sums


@dataclass(frozen=True, eq=False)
class Bid:
    """Its own values, and what the evaluators said of them."""

    cells: Cells  # of one row
    values: Floats  # the same and, after them, those of the concepts that rules read
    comments: Mapping[int, Sequence[str]]  # by criterion, without other bidders' names and figures


@dataclass(frozen=True, eq=False)
class Debrief:
    outcome: Outcome
    name: str
    winner: str
    rank: int | None  # None where it is excluded, or where uncertain cells leave the order open
    own: Bid
    winning: Bid | None  # only where the winner's values are to be disclosed
    lines: Sequence[Line]
    possible: Floats  # points, by subject
    points: Floats  # its own and the winner's, by subject; NaN where they hang on an uncertain cell
    totals: Floats  # its own and the winner's, by 2: the least and the most
    requirements: Ints  # by veto: MET, OPEN or FAILED
    trace: Trace  # its own
    ways: Sequence[Floats]  # changed rows that would be ahead of the winner
    moving: Sequence[str]  # the criteria on which some of those would move the winner's points too
    incomparable: Sequence[str]  # those on which the winner's points would differ had this bid passed

    def changed(self, way: Floats) -> list[int]:
        return np.flatnonzero(way != self.own.cells.values[0]).tolist()
