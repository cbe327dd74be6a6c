"""Tables that are in memory already: frames, mappings of columns, and rows written in a model file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from whyrank.errors import WhyrankError, quoted
from whyrank.tables.columns import ArrayColumn, Column
from whyrank.tables.grid import Grid

SOURCE = "the table"


class _Columns(Mapping[int, Column]):
    """A frame's columns by position, converted only where they are used."""

    def __init__(self, frame: Any, keys: Sequence[object]) -> None:
        self.frame, self.titles = frame, keys
        self.length: int | None = None if isinstance(frame, Mapping) else len(frame)

    def __getitem__(self, position: int) -> Column:
        key = self.titles[position]
        given = self.frame[key]
        column = ArrayColumn.of(given) if isinstance(given, list | tuple) else ArrayColumn(np.asarray(given))
        if column.cells.ndim != 1:
            raise WhyrankError(
                f"{SOURCE}, column {quoted(key)}: found {quoted(given)}. Expected a list or a "
                "one-dimensional array, with one value for each row."
            )
        if column.cells.dtype.kind in "mM":  # as objects, some dates would turn into integers
            column = ArrayColumn(column.cells.astype(str))
        if self.length is None:
            self.length = len(column.cells)
        if len(column.cells) != self.length:
            raise WhyrankError(
                f"{SOURCE}, column {quoted(key)}: its length is {len(column.cells):,}. "
                f"Expected {self.length:,}, like the other columns."
            )
        return column

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.titles)


def read_frame(frame: Any) -> Grid:
    if type(frame).__name__ == "LazyFrame":
        frame = frame.collect()
    if not isinstance(frame, Mapping) and not hasattr(frame, "columns"):
        raise WhyrankError(
            f"a table cannot be read from {type(frame).__name__}, whose columns have no names. "
            "Expected a path, a pandas or polars frame, or a mapping of columns."
        )
    keys = list(frame if isinstance(frame, Mapping) else getattr(frame, "column_names", frame.columns))
    columns = _Columns(frame, keys)
    if columns.length is None and keys:
        columns[0]
    return Grid(SOURCE, [str(key).strip() for key in keys], columns, np.arange(1, (columns.length or 0) + 1))


def frame_index(frame: Any) -> tuple[str, Column] | None:
    """A pandas frame's index and its title, unless it only counts the rows."""
    index = getattr(frame, "index", None)
    if not hasattr(index, "dtype") or index is None or (index.name is None and index.dtype.kind != "O"):
        return None
    return str(index.name or ""), ArrayColumn(np.asarray(index))
