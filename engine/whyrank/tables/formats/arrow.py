"""Long columns of text, held and converted by Arrow. Only long tables import this module.

Arrays pass to and from Arrow as buffers, since `pa.array` and `to_numpy` import pandas if they can.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from pyarrow import csv

from whyrank.arrays import Bools, Ints
from whyrank.tables.values.columns import Bare, Column
from whyrank.tables.values.text import NO_NUMBER, as_text, lacks_number, numeral

SAMPLE = 200
SIGNS = ".,'\" Nn\r\n"


@dataclass(frozen=True)
class ArrowColumn:
    cells: Any  # a chunked array of strings

    def __getitem__(self, index: int) -> object:
        return self.cells[index].as_py()

    def bare(self) -> Bare | None:
        sample = [numeral(cell) for cell in set(self.cells[:SAMPLE].to_pylist()) if not lacks_number(cell)]
        if not all(number and not number.unit for number in sample):
            return None
        marks = {number.mark for number in sample if number} - {None}
        # A mark that the first cells have not proved to be the decimal one may separate thousands.
        if len(marks) > 1 or any(mark in self.signs for mark in ".," if mark not in marks):
            return None
        cells = pc.replace_substring(self.cells, ",", ".") if "," in marks else self.cells
        if " " in self.signs:
            cells = pc.ascii_trim_whitespace(cells)
        if pc.min(pc.binary_length(cells)).as_py() == 0 or "N" in self.signs or "n" in self.signs:
            empty = pc.is_in(pc.ascii_lower(cells), pack(NO_NUMBER))
            cells = pc.if_else(empty, pack(["nan"])[0], cells)
        try:
            return Bare(_numbers(pc.cast(cells, pa.float64()), np.float64), *marks)
        except pa.ArrowInvalid:
            return None

    def distinct(self) -> tuple[Sequence[object], Ints]:
        coded = self.cells.dictionary_encode().combine_chunks()
        return coded.dictionary.to_pylist(), np.from_dlpack(coded.indices).astype(np.intp)

    def texts(self) -> list[str]:
        cells = self.cells.to_pylist()
        return list(map(as_text if "'" in self.signs else str.strip, cells))

    def blank(self) -> Bools:
        return _numbers(pc.binary_length(pc.utf8_trim_whitespace(self.cells)), np.int32) == 0

    def take(self, kept: Bools) -> "ArrowColumn":
        if kept.all():
            return self
        bits = pa.py_buffer(np.packbits(kept, bitorder="little"))
        return ArrowColumn(self.cells.filter(pa.Array.from_buffers(pa.bool_(), len(kept), [None, bits])))

    @cached_property
    def signs(self) -> set[str]:
        """Which of the characters that call for care occur in it."""
        found = set()
        for chunk in self.cells.chunks:
            text = bytes(chunk.buffers()[2] or b"")
            found |= {sign for sign in SIGNS if ord(sign) in text}
        return found


def read_regular(data: memoryview, separator: str, width: int) -> list[ArrowColumn] | None:
    """The columns, provided that every line is one row of `width` cells."""
    names = [str(position) for position in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)),
            csv.ReadOptions(column_names=names, use_threads=False),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = [ArrowColumn(cells) for cells in table.columns]
    for column in columns:
        if "\n" in column.signs or "\r" in column.signs:  # perhaps a quotation mark left open
            return None
        if '"' in column.signs and pc.any(pc.match_substring_regex(column.cells, '^ +"')).as_py():
            return None  # Arrow does not see quotation marks that follow a space
    return columns


def of_frame(texts: Any) -> Column:
    """A pandas or polars column of strings, which are in Arrow's form already."""
    return ArrowColumn(pa.chunked_array(texts).cast(pa.string()).fill_null(pack([""])[0]))


def pack(cells: Sequence[str]) -> Any:
    encoded = [cell.encode() for cell in cells]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def join(parts: list[Any]) -> Column:
    return ArrowColumn(pa.chunked_array(parts, pa.string()))


def _numbers(cells: Any, kind: type[np.generic]) -> Any:
    return np.concatenate([np.empty(0, kind), *map(np.from_dlpack, cells.chunks)])
