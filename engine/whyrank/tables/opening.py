"""From a file of any kind to the rows that are its table: no titles, empty rows, totals or footnotes."""

import re
from collections.abc import Callable

import numpy as np

from whyrank.arrays import Bools
from whyrank.errors import WhyrankError
from whyrank.files import decode, read_bytes
from whyrank.spec import Source
from whyrank.tables.cells import as_text, numeral
from whyrank.tables.columns import Column
from whyrank.tables.delimited import read_delimited
from whyrank.tables.grid import Grid, HeaderFinder, refuse

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how zipped and older workbooks begin
TAIL = 1000  # totals are looked for among this many rows from the end

_FOOTNOTE = re.compile(r"[#*†] |(sources?|notes?|quelle|remarques?) ?:", re.IGNORECASE)
_SUM = re.compile(
    r"(.* )?((sub|sous)-?)?(totals?|totaux|totale|totaal|sum|summe|somme|gesamt)\b.*", re.IGNORECASE
)
_MEAN = re.compile(r"(average|avg|mean|moyenne|mittelwert|durchschnitt)\W*", re.IGNORECASE)


def open_file(source: Source, find: HeaderFinder) -> Grid:
    assert source.file
    data = read_bytes(source.file)
    if data.startswith(WORKBOOKS):
        from whyrank.tables.workbooks import read_workbook

        grid = read_workbook(data, source.file, source.sheet, find)
    else:
        data = decode(data, source.file, source.encoding)[0].encode(errors="replace")
        grid = read_delimited(data, source.file, find)
    grid = grid.take(~_empty(grid))
    grid = grid.take(np.arange(len(grid.lines)) < _end(grid))
    return grid.take(~_totals(grid))


def check_shape(grid: Grid) -> None:
    """A row with too few or too many cells may have any of them under the wrong heading."""
    lines = grid.lines[np.isin(grid.lines, list(grid.ragged))] if grid.ragged else []
    if len(lines):
        faults = (
            f"{grid.source}, row {line}: found {grid.ragged[line]} cell{'s' * (grid.ragged[line] != 1)}. "
            f"Expected {len(grid.header)}, as in the header"
            + (
                f'. Put quotation marks around a cell that contains "{grid.separator}".'
                if grid.ragged[line] > len(grid.header)
                else ", with the empty ones marked by their separators."
            )
            for line in lines
        )
        raise refuse(faults, len(lines))


def _empty(grid: Grid) -> Bools:
    empty = np.ones(len(grid.lines), bool)
    for position in range(len(grid.header)):
        if empty.any():
            empty[empty] = (
                grid.columns[position] if empty.all() else grid.columns[position].take(empty)
            ).blank()
    return empty


def _filled(grid: Grid, index: int) -> list[str]:
    return [text for text in map(as_text, grid.row(index)) if text]


def _end(grid: Grid) -> int:
    """Where the footnotes start: lone texts at the end, after an empty row or marked as notes."""
    end = len(grid.lines)
    for index in range(end - 1, max(0, end - TAIL), -1):
        first, *rest = _filled(grid, index)
        lone = not rest and len(grid.header) > 1 and numeral(first) is None or not rest and " " in first
        marked = _FOOTNOTE.match(first) and (not rest or grid.lines[index] in grid.ragged)
        if not (marked or (lone and len(grid.header) > 1)):
            break
        if marked or grid.lines[index] > grid.lines[index - 1] + 1:
            end = index
    return end


def _totals(grid: Grid) -> Bools:
    """Rows that are called a total or an average, and whose figures are those of the rows above."""
    count = len(grid.lines)
    totals = np.zeros(count, bool)
    for index in range(max(2, count - TAIL), count):
        title = next(filter(None, (as_text(grid.columns[p][index]) for p in range(len(grid.header)))))[:100]
        statistic = np.sum if _SUM.fullmatch(title) else np.mean if _MEAN.fullmatch(title) else None
        if statistic is None:
            continue
        above = ~totals & (np.arange(count) < index)
        since = above & (np.arange(count) > max(np.flatnonzero(totals), default=-1))
        agree = [
            _sums_up(grid.columns[position], index, [above, since], statistic)
            for position, cell in enumerate(grid.row(index))
            if numeral(cell) and as_text(cell)[:100] != title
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
