"""Rule tables: the level of a concept for each combination of its parts' values.

A table tells the values of a part apart by bands. Each label is a band, and a number's bands lie between
the limits that the table's entries name.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from whyrank.arrays import Bools, Floats, Ints
from whyrank.spec.criteria import Criterion

MOST_COMBINATIONS = 100_000  # of one table's parts
MOST_PARTS = 20

Entry = tuple[int, ...]  # rising positions among a part's bands or, as a result, among the concept's levels


@dataclass(frozen=True)
class TableRow:
    entries: tuple[Entry, ...]  # by part
    result: Entry  # several levels, where the table leaves it open


@dataclass(frozen=True)
class RuleTable:
    """Its rows cover every combination, and agree wherever they overlap."""

    starts: tuple[tuple[float, ...], ...]  # by part, the least legal value of each band
    rows: tuple[TableRow, ...]
    levels: int

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.starts))

    @property
    def open(self) -> bool:
        """Whether some row leaves the result open."""
        return any(len(row.result) > 1 for row in self.rows)

    @cached_property
    def cells(self) -> Bools:
        """With an axis for each part, and a last one for the levels: whether that is a result."""
        cells = np.zeros((*self.shape, self.levels), bool)
        for row in self.rows:
            cells[covered((*row.entries, row.result))] = True
        return cells

    def results(self, entries: Sequence[Entry | None]) -> Entry:
        """All that it gives where each part lies in these bands, or anywhere for None."""
        cells = self.cells
        for axis, entry in enumerate(entries):
            cells = cells if entry is None else cells.take(entry, axis)
        return tuple(np.flatnonzero(cells.reshape(-1, self.levels).any(axis=0)).tolist())


def covered(entries: Sequence[Entry]) -> tuple[Ints, ...]:
    """The index of the combinations that a row with these entries covers: `np.ix_`, in far less time."""
    return tuple(_along(entry, len(entries) - 1 - axis) for axis, entry in enumerate(entries))


@lru_cache(maxsize=4096)
def _along(entry: Entry, later_axes: int) -> Ints:
    return np.array(entry, np.intp).reshape(-1, *[1] * later_axes)


def band_of(starts: Sequence[float], values: Floats) -> Ints:
    """The band of each value. The first and the last also hold what lies beyond the range."""
    return np.searchsorted(starts[1:], values, side="right")


def as_typed(limit: float) -> float:
    """The number that a band's end was typed as: "above 3" starts at the next float past 3."""
    beside = (limit, math.nextafter(limit, -math.inf), math.nextafter(limit, math.inf))
    return min(beside, key=lambda number: len(repr(number))) + 0.0


def widest_entries(region: Bools, combination: Sequence[int]) -> tuple[Entry, ...]:
    """Entries for a row that covers this combination, and as much else of the region as it can.

    Parts that can take any value are widened first, since those read best.
    """
    entries: list[Entry] = [(int(band),) for band in combination]
    for wholly in (True, False):
        for axis, size in enumerate(region.shape):
            if len(entries[axis]) == size:
                continue
            box = region[covered((*entries[:axis], tuple(range(size)), *entries[axis + 1 :]))]
            fits = box.all(axis=tuple(other for other in range(region.ndim) if other != axis))
            fitting = tuple(np.nonzero(fits)[0].tolist())
            if len(fitting) == size or not wholly:
                entries[axis] = fitting
    return tuple(entries)


def merged_rows(results: Ints) -> list[tuple[tuple[Entry, ...], int]]:
    """A few rows that give each combination its result, by greedy covering. They are sorted by result."""
    rows, covers = [], np.zeros(results.shape, np.intp)
    for result in np.unique(results).tolist():
        region = results == result
        for combination in np.argwhere(region).tolist():
            if not covers[tuple(combination)]:
                rows.append((widest_entries(region, combination), result))
                covers[covered(rows[-1][0])] += 1
    needed = []
    for entries, result in rows:
        if covers[covered(entries)].min() > 1:
            covers[covered(entries)] -= 1
        else:
            needed.append((entries, result))
    return needed


def merits(scale: Criterion, values: Sequence[float] | None = None) -> Floats | None:
    """How good each value is, by default each label. None where the scale has no direction."""
    if scale.formula or not (scale.curve or scale.better):
        return None
    return scale.utility(np.array(range(len(scale.labels)) if values is None else values, float), "")
