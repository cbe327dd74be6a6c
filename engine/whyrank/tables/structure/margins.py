"""Rows that stand under a header and are no alternatives: empty rows, units, totals and footnotes."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from whyrank.arrays import Bools, Floats
from whyrank.errors import WhyrankError, quoted
from whyrank.tables.structure.grid import RawTable
from whyrank.tables.values.columns import Column
from whyrank.tables.values.conversion import same_unit
from whyrank.tables.values.text import Broken, as_text, lacks_number, numeral

TAIL = 1000  # totals and footnotes are looked for among this many rows from the end
FEW = 5

_FOOTNOTE = re.compile(r"[#*†] |(sources?|notes?|quelle|remarques?) ?:", re.IGNORECASE)
_SUM = re.compile(r"\b((sub|sous)?(totals?|totaux|totale|totaal)|sum|summe|somme|gesamt)\b", re.IGNORECASE)
_MEAN = re.compile(r"(average|avg|mean|moyenne|mittelwert|durchschnitt)\W*", re.IGNORECASE)


def trim(grid: RawTable) -> RawTable:
    """Without its empty rows, totals and footnotes."""
    grid = grid.take(~_empty(grid))
    body = grid.take(np.arange(len(grid.lines)) < _end(grid))
    body = body.take(~_totals(body))
    under = grid.lines[grid.lines > body.lines.max(initial=0)]
    return replace(body, footer=int(under[0]) if len(under) else 0)


def written_units(grid: RawTable) -> list[str]:
    """The first row's cells, were it a row of units."""
    return [as_text(cell).strip("()[]-– ") for cell in grid.row(0)]


def without_units(grid: RawTable, declared: Mapping[int, str]) -> RawTable:
    """Without a first row that only repeats the units declared for these columns."""
    written = written_units(grid) if len(grid.lines) else []
    agree = [same_unit(written[p], unit) for p, unit in declared.items() if written and written[p]]
    only_units = all(agree) if agree else written and not any(written)  # dashes stand for no unit
    return grid.take(np.arange(len(grid.lines)) > 0) if only_units else grid


def _empty(grid: RawTable) -> Bools:
    empty = np.ones(len(grid.lines), bool)
    for position in range(len(grid.header)):
        if empty.any():
            empty[empty] = grid.columns[position].take(empty).blank()
    return empty


def _end(grid: RawTable) -> int:
    """Where the footnotes start: lone texts at the end, after an empty row or marked as notes."""
    end = len(grid.lines)
    for index in range(end - 1, max(0, end - TAIL), -1):
        cells = [text for text in map(as_text, grid.row(index)) if text]
        number = numeral(cells[0]) if cells else None
        lone = len(cells) == 1 < len(grid.header) and not (number and not number.unit)
        marked = cells and _FOOTNOTE.match(cells[0]) and (lone or grid.lines[index] in grid.ragged)
        if not (lone or marked):
            break
        if marked or grid.lines[index] > grid.lines[index - 1] + 1:
            end = index
    return end


def _totals(grid: RawTable) -> Bools:
    """Rows that are called a total or an average, and whose figures are those of the rows above."""
    count, positions = len(grid.lines), range(len(grid.header))
    totals = np.zeros(count, bool)
    tallies: list[_Tally] = []
    group = 0  # the row from which a subtotal would count
    for index in range(max(2, count - TAIL), count):
        title = next(filter(None, (as_text(grid.columns[p][index]) for p in positions)), "")
        mean = bool(_MEAN.fullmatch(title))
        if not (mean or _SUM.search(title)):
            continue
        row = grid.row(index)
        worded = (
            sum(not (numeral(c) or isinstance(c, Broken) or lacks_number(c)) and c != "-" for c in row) > 1
        )
        if mean and worded:  # with categories of its own, it is a benchmark to rank against
            continue
        tallies = tallies or [_Tally(grid.columns[p], max(0, count - TAIL)) for p in positions]
        agree = [
            isinstance(cell, Broken) or tally.gives(index, 0, mean) or tally.gives(index, group, mean)
            for tally, cell in zip(tallies, row, strict=True)
            if isinstance(cell, Broken)
            or ((number := numeral(cell)) and number.point and as_text(cell) != title)
        ]
        # Right under "worst" and "best", an "average" may well be meant as one more of their kind.
        apart = index >= FEW or group == index or grid.lines[index] > grid.lines[index - 1] + 1
        if agree and all(agree) and not worded and (apart or not mean):
            totals[index], group = True, index + 1
            for tally in tallies:
                tally.forget(index)
        elif 2 * sum(agree) >= len(agree) > 0:
            raise WhyrankError(
                f"{grid.place(index)}: {quoted(title)} seems to sum up the rows above it. "
                "Delete the row or, if it is an alternative, give it another name."
            )
    return totals


class _Tally:
    """A column's figures under both decimal marks, with those before the row `start` summed up."""

    def __init__(self, column: Column, start: int) -> None:
        if bare := column.bare():
            figures = bare.numbers[:, None].astype(float)
        else:
            cells, codes = column.distinct()
            figures = np.array([(number or (np.nan, np.nan))[:2] for number in map(numeral, cells)])[codes]
            figures = np.where(np.isnan(figures), figures[:, ::-1], figures)
        figures[~(abs(figures) < 1e100)] = np.nan
        self.start, self.tail = start, figures[start:].copy()
        self.before = _sum_and_count(figures[:start])

    def forget(self, index: int) -> None:
        self.tail[index - self.start] = np.nan

    def gives(self, index: int, first: int, mean: bool) -> bool:
        """Whether the figure in a row is the sum, or the mean, of the rows from `first` to it."""
        rows = self.tail[max(0, first - self.start) : index - self.start]
        sums, counts = _sum_and_count(rows) + (0 if first else self.before)
        for shown, total, count in zip(self.tail[index - self.start], sums, counts, strict=True):
            rounding = 0.5001 * 10.0 ** -len(f"{shown:.10g}".partition(".")[2])
            if count and abs(total / (count if mean else 1) - shown) <= max(rounding, 1e-3 * abs(shown)):
                return True
        return False


def _sum_and_count(figures: Floats) -> Floats:
    return np.array([np.nansum(figures, axis=0), np.count_nonzero(~np.isnan(figures), axis=0)])
