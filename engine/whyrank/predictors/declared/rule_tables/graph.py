"""A model's rule tables as one acyclic graph, evaluated on single values or on sets of them.

A node is a position in `Spec.subjects`. Its bands are its labels or, for a number, the stretches between
the limits of all the tables that read it. `sets` always means bands by cases, with the bands of every node
one below the other: whether each is still possible.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import Bools, Floats, Ints, is_complete
from whyrank.spec import Criterion, Spec
from whyrank.spec.cells import Cells, Interval, Labels
from whyrank.spec.rule_tables import RuleTable, band_of, merits

Bands = NDArray[np.integer[Any]]  # narrow where they can be, which halves the time of a long look-up

CELLS = 1 << 21  # numbers in one working array, which bounds memory


@dataclass(frozen=True, eq=False)
class Lookup:
    """One concept's table, on the bands of the graph."""

    node: int
    scale: Criterion
    table: RuleTable
    parts: tuple[int, ...]
    subjects: tuple[Criterion, ...]  # the scales of the parts
    bands: tuple[Ints, ...]  # by part: the table's own band for each band of the graph

    @cached_property
    def worst(self) -> Ints:
        """By combination of the table's own bands: its result, or the worst one where that is open."""
        own = merits(self.scale)
        order = np.arange(self.table.levels) if own is None else np.argsort(own, kind="stable")
        return order[self.table.cells[..., order].argmax(axis=-1)]

    @cached_property
    def _results(self) -> NDArray[np.int32]:
        return self.worst.ravel().astype(np.int32)

    def level(self, parts: list[Bands]) -> Bands:
        """From the band of each part."""
        cell: Any = 0
        for bands, own, size in zip(parts, self.bands, self.table.shape, strict=True):
            cell *= size
            cell += bands if len(own) == size else own.take(bands)
        return self._results.take(cell)

    @cached_property
    def _entries(self) -> list[NDArray[np.float32]]:
        """For each part and then the result, the table's rows by bands: 1 where the entry has that band."""
        rows = [(*row.entries, row.result) for row in self.table.rows]
        return [
            np.array([[band in row[at] for band in bands.tolist()] for row in rows], np.float32)
            for at, bands in enumerate((*self.bands, np.arange(self.table.levels)))
        ]

    def levels(self, parts: list[Bools]) -> Bools:
        """From each part's set: the results of all the rows that some combination of their bands fits."""
        *entries, results = self._entries
        fitting = entries[0] @ parts[0].astype(np.float32)
        for own, sets in zip(entries[1:], parts[1:], strict=True):
            fitting *= own @ sets.astype(np.float32)
        return results.T @ fitting > 0


class TableGraph:
    """The tables under the concept `top`, or all of them."""

    def __init__(self, spec: Spec, top: str | None = None) -> None:
        self.spec = spec
        self.nodes = spec.positions
        graded = [(c, c.table) for c in spec.concepts if c.table and (not top or c.name in spec.under[top])]
        starts = [{float(subject.low)} for subject in spec.subjects]
        for concept, table in graded:
            starts[self.nodes[concept.name]].update(range(table.levels))
            for part, own in zip(concept.parts, table.starts, strict=True):
                starts[self.nodes[part]].update(own)
        self.starts = [np.array(sorted(own), float) for own in starts]  # by node
        self.lookups: dict[int, Lookup] = {}  # by node, each after its parts
        for concept, table in graded:
            node, parts = self.nodes[concept.name], tuple(self.nodes[part] for part in concept.parts)
            bands = (band_of(own, self.starts[part]) for part, own in zip(parts, table.starts, strict=True))
            subjects = tuple(spec.subjects[part] for part in parts)
            self.lookups[node] = Lookup(node, spec.subjects[node], table, parts, subjects, tuple(bands))
        read = {part for lookup in self.lookups.values() for part in lookup.parts}
        self.columns = sorted(read - self.lookups.keys())  # of the criteria that some table reads
        self.open = any(table.open for _, table in graded)
        self.sizes = np.array([len(own) for own in self.starts])
        self.firsts = self.sizes.cumsum() - self.sizes
        self.slices = [slice(a, a + size) for a, size in zip(self.firsts.tolist(), self.sizes, strict=True)]
        self._under: dict[int, tuple[list[Lookup], bool]] = {}

    def under(self, node: int) -> tuple[list[Lookup], bool]:
        """The tables that a concept rests on, with its own last; and whether they share a part."""
        if node not in self._under:
            names = self.spec.under[self.spec.subjects[node].name]
            lookups = [lookup for lookup in self.lookups.values() if lookup.scale.name in names]
            uses = Counter(part for lookup in lookups for part in lookup.parts)
            self._under[node] = lookups, max(uses.values()) > 1
        return self._under[node]

    def band(self, column: int, values: Floats) -> Bands:
        """The values must be known."""
        if self.spec.criteria[column].labels:
            return values.astype(np.int32)
        return np.searchsorted(self.starts[column][1:], values, side="right")

    def look_up(self, rows: Floats) -> dict[int, Bands]:
        """The band of each node, for rows whose cells are known. An open result counts as its worst."""
        return self.evaluate({column: self.band(column, rows[:, column]) for column in self.columns})

    def levels(self, rows: Floats) -> dict[str, Floats]:
        """By graded concept, the position of each row's level: NaN where empty cells leave it open."""
        known = is_complete(rows)
        bands = self.look_up(rows if known.all() else np.nan_to_num(rows))
        levels = {node: bands[node].astype(float) for node in self.lookups}
        if not known.all():
            sets = self.propagate(self.sets(Cells(rows[~known])))
            for node, own in levels.items():
                possible = sets[self.slices[node]]
                own[~known] = np.where(possible.sum(axis=0) > 1, np.nan, possible.argmax(axis=0))
        return {self.lookups[node].scale.name: own for node, own in levels.items()}

    def evaluate(self, bands: dict[int, Bands], top: int | None = None) -> dict[int, Bands]:
        """The bands of criteria, with those of the concepts added."""
        for lookup in self.lookups.values() if top is None else self.under(top)[0]:
            bands[lookup.node] = lookup.level([bands[part] for part in lookup.parts])
        return bands

    def sets(self, cells: Cells) -> Bools:
        """With each criterion's possible bands, and every level of each concept."""
        sets = np.ones((self.sizes.sum(), len(cells)), bool)
        for column in self.columns:
            values, own = cells.values[:, column], sets[self.slices[column]]
            unknown = np.isnan(values)
            own[:] = (np.arange(len(own))[:, None] == self.band(column, np.nan_to_num(values))) | unknown
            for code in np.unique(cells.codes[unknown, column]) if cells.codes is not None else ():
                assert cells.codes is not None
                some = unknown & (cells.codes[:, column] == code)
                own[:, some] = self._bands_in(column, cells.sets[code])[:, None]
        return sets

    def _bands_in(self, column: int, values: Interval | Labels | None) -> Bools:
        bands = np.arange(self.sizes[column])
        if isinstance(values, Interval):
            first, last = self.band(column, np.array([values.low, values.high]))
            return (first <= bands) & (bands <= last)
        return np.isin(bands, values.positions if values else bands)

    def propagate(self, sets: Bools, top: int | None = None) -> Bools:
        """Narrows each concept's set, in place, to what its table gives from the sets of its parts.

        That is exact where no part is shared. Otherwise it is an outer bound, as each use varies on its own.
        """
        for lookup in self.lookups.values() if top is None else self.under(top)[0]:
            for some in pieces(sets.shape[1], len(lookup.table.rows)):
                parts = [sets[self.slices[part], some] for part in lookup.parts]
                sets[self.slices[lookup.node], some] &= lookup.levels(parts)
        return sets


def pieces(count: int, cells: int) -> Iterator[slice]:
    """Slices of `count` cases, each of which takes `cells` numbers to work on."""
    size = max(1, CELLS // max(1, cells))
    return (slice(start, start + size) for start in range(0, count, size))
