"""CSV and TSV files. The standard library decides what they mean, and Arrow hurries the long ones."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from whyrank.arrays import Ints
from whyrank.errors import WhyrankError
from whyrank.tables.structure.grid import HEAD, HeaderFinder, RawTable
from whyrank.tables.values.columns import ArrayColumn, Column
from whyrank.tables.values.text import as_text

SEPARATORS = ",;\t|"
LONG = 2_000_000  # bytes from which Arrow repays the time that it takes to import


class Records:
    """The rows of UTF-8 text, numbered as a spreadsheet would show them."""

    def __init__(self, data: bytes, separator: str, path: Path, count: int = 0) -> None:
        self.separator, self.path = separator, path
        self.count, self.offset = count, 0  # rows and bytes read
        self._lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        self._taken: list[str] = []
        self._reader = csv.reader(self._feed(), delimiter=separator, skipinitialspace=True, strict=True)

    def _feed(self) -> Iterator[str]:
        for line in self._lines:
            self._taken.append(line)
            self.offset += len(line.encode())
            yield line

    @property
    def text(self) -> str:
        """The last row, as it stands in the file."""
        return "".join(self._taken)

    def __iter__(self) -> Iterator[list[str]]:
        return self

    def __next__(self) -> list[str]:
        self._taken.clear()
        self.count += 1
        try:
            return next(self._reader)
        except csv.Error:
            # A stray quotation mark is harmless within a line, but across lines it swallows rows.
            if len(self._taken) == 1 and len(self._taken[0]) < csv.field_size_limit():
                return next(csv.reader(self._taken, delimiter=self.separator, skipinitialspace=True))
            raise WhyrankError(
                f"{self.path}, row {self.count}: a quotation mark is never closed, or a cell is longer "
                f'than {csv.field_size_limit():,} characters. Inside quotation marks, write " as "".'
            ) from None


def read_delimited(data: bytes, path: Path, find: HeaderFinder) -> RawTable:
    """The cells of UTF-8 text, split by whichever separator shows the header best."""
    if b"\0" in data[:1000]:
        raise WhyrankError(
            f"{path}: this is no xlsx workbook, and it has NUL bytes, which text has not. "
            "If it is UTF-16 with no byte order mark, add `encoding: utf-16-le` in the model."
        )
    found = {}
    for separator in SEPARATORS:
        found[separator] = find(_head(Records(data, separator, path)))
        if found[separator][0] == 1:
            break
    separator = max(found, key=lambda separator: found[separator][0])
    start = found[separator][1]
    records = Records(data, separator, path)
    header = [as_text(cell) for cell in next(islice(records, start, None), [])]
    usual_mark = "." if separator == "," else None
    if len(header) == 1:  # with nothing to separate, a comma belongs to its cell
        separator = "\t"
        records = Records(data, separator, path)
        next(islice(records, start, None))
    rows = _Rows(header)
    if len(data) > LONG:
        from whyrank.tables.formats import arrow

        rows.pack, rows.join = arrow.pack, arrow.join
        end = data.rfind(b"\n", 0, len(data) - LONG // 100) + 1  # the last rows are the likeliest to be odd
        if regular := arrow.read_regular(memoryview(data)[records.offset : end], separator, len(header)):
            rows.parts = [column.cells.chunks for column in regular]
            rows.lines = np.arange(len(regular[0].cells)) + records.count + 1
            records = Records(data[end:], separator, path, int(rows.lines[-1]))
    ragged = rows.gather(records)
    columns = list(map(rows.join, rows.parts))
    return RawTable(
        str(path), header, columns, rows.lines, usual_mark, separator, ragged=ragged, header_line=start + 1
    )


def _head(records: Records) -> list[list[str]]:
    rows = []
    try:
        for row in islice(records, HEAD):
            rows.append(row)  # one by one, to keep those before a fault
    except WhyrankError:
        pass  # the wrong separator, or a fault that is reported once the header is known
    return rows


class _Rows:
    """The rows under a header, gathered as columns in parts."""

    def __init__(self, header: Sequence[str]) -> None:
        self.header = header
        self.parts: list[list[Any]] = [[] for _ in header]
        self.lines: Ints = np.empty(0, np.intp)
        self.pack: Callable[[Sequence[str]], Any] = tuple
        self.join: Callable[[list[Any]], Column] = lambda parts: ArrayColumn.of(list(chain(*parts)))

    def gather(self, records: Records) -> dict[int, int]:
        """Takes the remaining rows, and gives the lengths of those that do not fit, by line."""
        width = len(self.header)
        named = max((position + 1 for position, title in enumerate(self.header) if title), default=0)
        lines: list[int] = []
        ragged: dict[int, int] = {}
        padded: dict[int, int] = {}  # rows that differ from the header only in empty cells at their end
        numbered = ((records.count, row) for row in records if any(row))
        while batch := list(islice(numbered, 1 + 50_000 // (width + 1))):
            for line, row in batch:
                lines.append(line)
                if len(row) != width:
                    fits = len(row) >= named and not any(map(str.strip, row[width:]))
                    (padded if fits else ragged)[line] = len(row)
                    row[:] = [*row, *[""] * width][:width]
            for part, cells in zip(self.parts, zip(*(row for _, row in batch), strict=True), strict=True):
                part.append(self.pack(cells))
        self.lines = np.concatenate([self.lines, np.array(lines, np.intp)])
        # Where most rows end so, it is their writer's habit. In a few, it may be cells that slid sideways.
        habits = {length for length, count in Counter(padded.values()).items() if 2 * count > len(self.lines)}
        return ragged | {line: length for line, length in padded.items() if length not in habits}
