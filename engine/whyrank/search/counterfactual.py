"""The smallest change that reaches a goal: in the fewest criteria, and then over the least distance.

A beam search adds one change at a time, from a few values of each criterion. Once some rows reach
the goal, their changes are drawn back as far as they can be. Only round, legal values are scored.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import TOLERANCE, Floats, unique_rows
from whyrank.spec import Spec
from whyrank.spec.rules import Among, Compare, Is, tests

Margin = Callable[[Floats], Floats]  # by row: 0 or more once it reaches the goal

COARSE, FINE = 7, 129  # values tried per criterion
CELLS = 1 << 20  # scored for the second change; later ones get less
BUDGET = 32 * CELLS  # for the whole beam search
PATIENCE = 2  # further changes tried after one that gains nothing
KEPT = 200  # rows that are drawn back together
TRADED = 16  # the most changes that are weighed against each other
HALVINGS = 14  # enough for the 5,000 round values that a criterion has at most


def counterfactual(spec: Spec, margin: Margin, row: Floats, known: Floats) -> tuple[Floats, bool]:
    """The changed row and True or, where none is found, the nearest to the goal and False.

    `known` are other alternatives, whose values are tried where no single change shows the way.
    """
    search = _Search(spec, margin, row)
    if (start := margin(row[None])[0]) >= 0 or not search.free:
        return row, bool(start >= 0)
    rows, best = search.widen(start)
    if best < 0:
        borrowed = np.tile(row, (len(known[: CELLS // len(row)]), 1))
        for column in search.free:
            cells = spec.criteria[column].rounded(known[: len(borrowed), column])
            borrowed[:, column] = np.where(np.isnan(cells), row[column], cells)
        rows, best = search.climb(rows[0], best, borrowed)
    if best < 0:  # the least change that does as well as the best
        search = _Search(spec, lambda rows: margin(rows) - best + TOLERANCE, row)
    return search.least(rows), bool(best >= 0)


@dataclass(frozen=True, eq=False)
class _Search:
    spec: Spec
    margin: Margin
    origin: Floats

    @cached_property
    def free(self) -> list[int]:
        return [column for column, criterion in enumerate(self.spec.criteria) if not criterion.fixed]

    @cached_property
    def values(self) -> dict[int, list[Floats]]:
        """For each fineness and criterion: a grid, with the values at which a rule or a curve turns."""
        spec = self.spec
        turns = [[value for value, _ in criterion.curve] for criterion in spec.criteria]
        for rule in spec.rules:
            for test in tests(rule.condition):
                match test:
                    case Compare(column, _, value):
                        tick = max(10.0 ** -spec.criteria[column].decimals, spec.criteria[column].step or 0)
                        turns[column] += [value - tick, value, value + tick]
                    case Among(column, values):
                        turns[column] += values
                    case Is(column, term):
                        turns[column] += [term.start, term.top_start, term.top_end, term.end]
        fine = int(np.clip(CELLS // len(turns) ** 2, COARSE, FINE))  # less so where there are many criteria
        return {
            fineness: [
                np.union1d(c.rounded(np.append(c.grid(most), own)), [c.low, c.high])
                for c, own in zip(spec.criteria, turns, strict=True)
            ]
            for fineness, most in ((COARSE, COARSE), (FINE, fine))
        }

    def widen(self, best: float) -> tuple[Floats, float]:
        """Rows that reach the goal with the fewest changes, or else the nearest one; and the best margin."""
        beam = nearest = self.origin[None]
        idle = spent = 0
        for count in range(1, len(self.free) + 1):
            rows = self.varied(beam, FINE if count == 1 else COARSE, changed=False)
            margins, spent = self.margin(rows), spent + rows.size
            if margins.max() >= 0:
                return rows[margins >= 0], margins.max()
            beam = self.beam(rows, margins, max(2, CELLS // (count**2 * COARSE * rows.shape[1] ** 2)))
            idle = 0 if margins.max() > best + TOLERANCE else idle + 1
            if not idle:
                nearest, best = beam[:1], margins.max()
            if idle > PATIENCE or spent > BUDGET:
                break
        return nearest, best

    def climb(self, row: Floats, best: float, others: Floats) -> tuple[Floats, float]:
        """As `widen`, but through finer values, and by many changes at a time: those that gain most alone."""
        while best < 0:
            singles = self.varied(row[None], FINE)
            margins = self.margin(singles)
            together, taken = [row], set()
            for single in singles[np.argsort(-margins, kind="stable")[: (margins > best + TOLERANCE).sum()]]:
                if (column := int(np.argmax(single != row))) not in taken:
                    taken.add(column)
                    together.append(np.where(single != row, single, together[-1]))
            rows, others = np.concatenate([together, others]), others[:0]
            margins = self.margin(rows)
            if margins.max() >= 0:
                return self.cheapest(rows[margins >= 0], max(1, KEPT // len(row))), margins.max()
            if margins.max() <= best + TOLERANCE:
                break
            row, best = rows[margins.argmax()], margins.max()
        return row[None], best

    def varied(self, rows: Floats, most: int, changed: bool | None = None) -> Floats:
        """Each row with one criterion set to each of its values: any, or only those `changed` or not."""
        pieces = [rows[:0]]
        for column in self.free:
            values = self.values[most][column]
            values = values[values != self.origin[column]]
            some = rows if changed is None else rows[(rows[:, column] != self.origin[column]) == changed]
            pieces.append(np.repeat(some, len(values), axis=0))
            pieces[-1][:, column] = np.tile(values, len(some))
        return np.concatenate(pieces)

    def cost(self, rows: Floats) -> Floats:
        """The count of changes, then their sum as shares of their ranges. A category counts as 1."""
        spans, ordered = np.array([(criterion.span, criterion.ordered) for criterion in self.spec.criteria]).T
        changed = rows != self.origin
        distance = np.where(ordered, np.abs(rows - self.origin) / spans, changed).sum(axis=1)
        return changed.sum(axis=1) + distance / (1 + distance)

    def beam(self, rows: Floats, margins: Floats, width: int) -> Floats:
        """The most promising rows: the best of each set of changed criteria, before any second best."""
        rows = rows[np.lexsort((self.cost(rows), -margins.round(12)))]
        rows = rows[np.sort(unique_rows(rows)[0])]
        sets = unique_rows(np.packbits(rows != self.origin, axis=1))[1]
        order = np.argsort(sets, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(len(order)) - np.searchsorted(sets[order], sets[order])
        return rows[np.argsort(places, kind="stable")[:width]]

    def cheapest(self, rows: Floats, count: int) -> Floats:
        rows = rows[np.argsort(self.cost(rows).round(12), kind="stable")]
        return rows[np.sort(unique_rows(rows)[0])[:count]]

    def least(self, rows: Floats) -> Floats:
        """The cheapest row that still reaches the goal, starting from some that do."""
        # A row far past the goal can often be drawn back further than one that barely gets there.
        kept = int(np.clip(CELLS // (8 * rows.shape[1] * (1 + (rows[0] != self.origin).sum())), 1, KEPT))
        rows = np.concatenate([self.cheapest(rows, kept), self.beam(rows, self.margin(rows), kept)])
        cost = np.inf
        while True:
            rows = self.cheapest(np.concatenate([rows, self.drawn_back(rows)]), KEPT)
            if (lower := self.cost(rows[:1])[0]) > cost - TOLERANCE:
                return rows[0]
            changes = int((rows[0] != self.origin).sum())
            cost, rows = lower, rows[: max(1, KEPT // (1 + changes**2))]
            if 0 < changes <= TRADED:  # going further in one criterion may let another give back more
                traded = self.varied(rows[:4], COARSE, changed=True)
                rows = np.concatenate([rows, traded[self.margin(traded) >= 0]])

    def drawn_back(self, rows: Floats) -> Floats:
        """Each row with each of its changes, in turn, taken back as far as the goal allows."""
        which, columns = np.nonzero(rows != self.origin)
        if not len(which):
            return rows
        rows, cells = rows[which], (np.arange(len(which)), columns)
        ordered = np.array([criterion.ordered for criterion in self.spec.criteria])[columns]
        enough, short = rows[cells], self.origin[columns]
        tried = short
        for _ in range(HALVINGS + 1):
            rows[cells] = tried
            reaches = self.margin(rows) >= 0
            enough, short = np.where(reaches, tried, enough), np.where(reaches, short, tried)
            tried = (enough + short) / 2
            for column in np.unique(columns):
                tried[columns == column] = self.spec.criteria[column].rounded(tried[columns == column])
            between = ordered & ((tried - short) * (enough - tried) > 0)
            if not between.any():
                break
            tried = np.where(between, tried, enough)
        rows[cells] = enough
        return rows
