"""From a file of any kind to the rows that are its table: no titles, empty rows, totals or footnotes."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from whyrank.arrays import Bools
from whyrank.errors import WhyrankError
from whyrank.files import as_utf8, read_bytes
from whyrank.spec import Source
from whyrank.tables.cells import Broken, as_text, numeral
from whyrank.tables.columns import Column
from whyrank.tables.delimited import read_delimited
from whyrank.tables.grid import Grid, HeaderFinder

TAIL = 1000  # totals are looked for among this many rows from the end

_FOOTNOTE = re.compile(r"[#*†] |(sources?|notes?|quelle|remarques?) ?:", re.IGNORECASE)
_SUM = re.compile(
    r"(.* )?((sub|sous)-?)?(totals?|totaux|totale|totaal|sum|summe|somme|gesamt)\b.*", re.IGNORECASE
)
_MEAN = re.compile(r"(average|avg|mean|moyenne|mittelwert|durchschnitt)\W*", re.IGNORECASE)


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # zipped, or of the older kind


def open_file(source: Source, find: HeaderFinder, data: bytes | None = None) -> Grid:
    """`data` stands for the content of the source's file."""
    assert source.file
    data = read_bytes(source.file) if data is None else data
    if is_workbook(data):
        from whyrank.tables.workbooks import read_workbook

        grid = read_workbook(data, source.file, source.sheet, find)
    else:
        data = as_utf8(data, source.file, source.encoding)
        grid = read_delimited(data, source.file, find)
    grid = grid.take(~_empty(grid))
    kept = np.arange(len(grid.lines)) < _end(grid)
    kept[kept] = ~_totals(grid.take(kept))
    footer = grid.lines[max(np.flatnonzero(kept)[-1:], default=-1) + 1 :]
    return replace(grid.take(kept), footer=int(footer[0]) if len(footer) else 0)


def _empty(grid: Grid) -> Bools:
    empty = np.ones(len(grid.lines), bool)
    for position in range(len(grid.header)):
        if empty.any():
            empty[empty] = grid.columns[position].take(empty).blank()
    return empty


def _end(grid: Grid) -> int:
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


def _totals(grid: Grid) -> Bools:
    """Rows that are called a total or an average, and whose figures are those of the rows above."""
    count = len(grid.lines)
    totals = np.zeros(count, bool)
    for index in range(max(2, count - TAIL), count):
        cells = (as_text(grid.columns[position][index]) for position in range(len(grid.header)))
        title = next(filter(None, cells), "")[:100]
        statistic = np.sum if _SUM.fullmatch(title) else np.mean if _MEAN.fullmatch(title) else None
        if statistic is None:
            continue
        above = ~totals & (np.arange(count) < index)
        since = above & (np.arange(count) > max(np.flatnonzero(totals), default=-1))
        agree = [
            isinstance(cell, Broken) or _sums_up(grid.columns[position], index, [above, since], statistic)
            for position, cell in enumerate(grid.row(index))
            if isinstance(cell, Broken) or (numeral(cell) and as_text(cell)[:100] != title)
        ]
        totals[index] = bool(agree) and all(agree)
        if not totals[index] and 2 * sum(agree) >= len(agree) > 0:
            raise WhyrankError(
                f'{grid.place(index)}: "{title}" seems to sum up the rows above it. '
                "Delete the row or, if it is an alternative, give it another name."
            )
    return totals


def _sums_up(column: Column, index: int, groups: list[Bools], statistic: Callable[..., float]) -> bool:
    if bare := column.bare():
        readings = [bare.numbers]
    else:
        cells, codes = column.distinct()
        numbers = [(number or (np.nan, np.nan))[:2] for number in map(numeral, cells)]
        readings = list(np.array(numbers)[codes].T)
    for values in readings:
        shown = float(values[index])
        rounding = 0.5001 * 10.0 ** -len(f"{shown:.10g}".partition(".")[2])
        for group in groups:
            parts = values[group & np.isfinite(values)]
            with np.errstate(over="ignore", invalid="ignore"):
                if len(parts) > 1 and abs(statistic(parts) - shown) <= max(rounding, 1e-3 * abs(shown)):
                    return True
    return False
