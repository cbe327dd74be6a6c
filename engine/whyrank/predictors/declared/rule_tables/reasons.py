"""Why each table gave its result: the entries of the row that applied, cut down to those that suffice.

Such a set of entries is a prime implicant of the result, or a sufficient reason.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

import numpy as np

from whyrank.arrays import Bools, unique_rows
from whyrank.predictors.declared.rule_tables.graph import Lookup, TableGraph
from whyrank.predictors.declared.rule_tables.reachability import possible_levels
from whyrank.results.grades import Grades, Reason, SingleChanges
from whyrank.spec.cells import Cells
from whyrank.spec.rule_tables import Entry, merits


def grades_of(graph: TableGraph, cells: Cells, changes: SingleChanges | None = None) -> Grades | None:
    """None where the graph has no table."""
    if not graph.lookups:
        return None
    levels, sets = possible_levels(graph, cells), graph.sets(cells)
    reasons = {}
    for node, lookup in graph.lookups.items():
        sets[graph.slices[node]] = levels[lookup.scale.name].T
        own = [sets[graph.slices[each]].T for each in (*lookup.parts, node)]
        firsts, kind = unique_rows(np.packbits(np.hstack(own), axis=1))
        distinct = [_reason(lookup, *_entries(lookup, [each[row] for each in own])) for row in firsts]
        reasons[lookup.scale.name] = [distinct[at] for at in kind.tolist()]
    return Grades(levels, reasons, changes)


def _entries(lookup: Lookup, sets: Sequence[Bools]) -> tuple[tuple[Entry, ...], Entry]:
    """The sets of the parts and of the result, as a row of the table would hold them."""
    parts = (dict.fromkeys(bands[own].tolist()) for bands, own in zip(lookup.bands, sets, strict=False))
    return tuple(map(tuple, parts)), tuple(np.flatnonzero(sets[-1]).tolist())


@lru_cache(maxsize=1 << 15)
def _reason(lookup: Lookup, entries: tuple[Entry, ...], result: Entry) -> Reason:
    table, everyone = lookup.table, range(len(entries))

    def given(kept: Collection[int]) -> Entry:
        return table.results([entry if at in kept else None for at, entry in enumerate(entries)])

    def named(positions: Sequence[int]) -> tuple[str, ...]:
        return tuple(lookup.subjects[at].name for at in positions)

    def varying(kept: Collection[int]) -> list[int]:
        """The parts on which the result depends, where only those `kept` are held to their entries."""
        box = table.cells[np.ix_(*(entries[at] if at in kept else range(table.shape[at]) for at in everyone))]
        return [at for at in everyone if (box != box.take([0], at)).any()]

    if len(result) > 1:
        kept = minimal(everyone, lambda kept: set(varying(kept)) <= set(kept))
        is_open = bool((table.cells[np.ix_(*entries)].sum(axis=-1) > 1).any())
        return Reason(entries, named(kept), doubtful=named(varying(everyone)), open=is_open)

    # The parts that agree least with the result are the first to be spared.
    levels = merits(lookup.scale)
    standing = [_standing(lookup, at, entries[at]) for at in everyone]
    best = levels is not None and levels[result[0]] == levels.max()
    order = sorted(everyone, key=lambda at: (standing[at] if best else -standing[at], -at))
    alone = [at for at in everyone if given([at]) == result] if given(()) != result else []
    enough = [max(alone, key=order.index)] if alone else minimal(order, lambda kept: given(kept) == result)
    limiting: list[int] = []
    if levels is not None and not best:

        def caps(kept: Collection[int]) -> bool:
            return bool(levels[list(given(kept))].max() <= levels[result[0]])

        limiting = [at for at in enough if caps([at])] or minimal(enough, caps)
    widened = _widened(lookup, entries, result, [[at] for at in alone] or [enough])
    return Reason(entries, named(sorted(enough)), named(alone), named(limiting[::-1]), widened=widened)


def _widened(
    lookup: Lookup, entries: tuple[Entry, ...], result: Entry, sufficient: Sequence[Sequence[int]]
) -> tuple[Entry, ...]:
    """Each number's entry takes in its neighbouring bands, for as long as its sufficient set stays so."""
    wide, table = list(entries), lookup.table
    for kept in sufficient:
        for at in (at for at in kept if not lookup.subjects[at].labels):
            for bands in (range(min(wide[at]) - 1, -1, -1), range(max(wide[at]) + 1, table.shape[at])):
                for band in bands:
                    trial = [*wide[:at], (band,), *wide[at + 1 :]]
                    if table.results([own if i in kept else None for i, own in enumerate(trial)]) != result:
                        break
                    wide[at] = tuple(sorted((*wide[at], band)))
    return tuple(wide)


def _standing(lookup: Lookup, at: int, entry: Entry) -> float:
    """How good a part's value is. One with no direction is judged by the results that go with it."""
    own, levels = merits(lookup.subjects[at], lookup.table.starts[at]), merits(lookup.scale)
    if own is None and levels is not None:
        means = np.moveaxis(levels[lookup.worst], at, 0).reshape(lookup.table.shape[at], -1).mean(axis=1)
        own = (means - means.min()) / (np.ptp(means) or 1)
    return 0.5 if own is None else float(own[list(entry)].mean())


def minimal(order: Sequence[int], suffices: Callable[[Sequence[int]], bool]) -> list[int]:
    """What is left once each in turn has been spared, if the rest still suffice."""
    kept = list(order)
    for each in order:
        if suffices(rest := [other for other in kept if other != each]):
            kept = rest
    return kept
