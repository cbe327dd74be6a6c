"""The tables and the single alternatives that a user gives or names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError
from whyrank.spec import Source, Spec
from whyrank.spec.cells import Cells
from whyrank.tables.reading import read_row, read_table
from whyrank.tables.table import Table


@dataclass(frozen=True, eq=False)
class Alternative:
    name: str | None
    position: int | None  # among the listed alternatives, if it is one of them
    cells: Cells  # of one row
    original: Cells | None = None  # for a what-if: the cells before any was changed

    @classmethod
    def at(cls, table: Table, position: int) -> "Alternative":
        return cls(table.names[position], position, table.cells[position : position + 1])

    @property
    def row(self) -> Floats:
        return self.cells.values[0]

    def supposing(self, changes: Mapping[str, Any] | None, spec: Spec) -> "Alternative":
        """With these values, by criterion or column, in place of its own."""
        row = read_row(changes, spec, self.row) if changes else self.row
        if np.array_equal(row, self.row, equal_nan=True):
            return self
        return replace(self, cells=Cells(row[None]), original=self.cells)


def given_table(table: Any, spec: Spec, examples: bool = False) -> Table:
    """From a path, a Source, a frame or a mapping of columns."""
    source = Source(Path(table)) if isinstance(table, str | PathLike) else table
    return read_table(source, spec, examples=examples)


def require_listed(listed: Table | None) -> Table:
    if listed is None:
        raise WhyrankError("the model lists no alternatives. Name a table with `alternatives:`, or give one.")
    return listed


def given_alternative(given: Any, spec: Spec, listed: Table | None) -> Alternative:
    """From a listed one's name, a one-row frame, or a mapping of values by criterion or column."""
    if hasattr(given, "columns"):
        if len((frame := given_table(given, spec)).rows) != 1:
            raise WhyrankError(f"the frame has {len(frame.rows):,} rows, but an alternative is one.")
        return Alternative(None, None, frame.cells)
    if hasattr(given, "items"):
        values = dict(given.items())
        name = values.get((spec.alternatives and spec.alternatives.name) or "name")
        return Alternative(name if isinstance(name, str) else None, None, Cells(read_row(values, spec)[None]))
    table = require_listed(listed)
    return Alternative.at(table, table.find(given))
