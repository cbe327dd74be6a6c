"""A table of any kind to the rows that a model scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, quoted, unknown
from whyrank.spec import Criterion, Source, Spec
from whyrank.tables.names import Names
from whyrank.tables.structure.grid import MOST_LISTED, refuse
from whyrank.tables.structure.headers import Header, titles
from whyrank.tables.structure.layout import Layout, lay_out
from whyrank.tables.table import Table
from whyrank.tables.values.columns import ArrayColumn
from whyrank.tables.values.conversion import read_columns
from whyrank.tables.values.text import fold


def read_table(source: Source | Any, spec: Spec, *, examples: bool = False) -> Table:
    """A file, rows written in the model, a pandas or polars frame, or a mapping of columns."""
    layout = lay_out(source, spec, examples)
    grid, size = layout.grid, len(spec.criteria)
    values, _ = read_values(layout)
    names = Names(grid.index if layout.name is None else grid.columns[layout.name], grid.lines, grid.source)
    if not examples:
        return Table(grid.source, names, grid.lines, values)
    targets = {outcome.name: values[:, size + index] for index, outcome in enumerate(spec.outcomes)}
    notes = [""] * len(values) if layout.note is None else grid.columns[layout.note].texts()
    return Table(grid.source, names, grid.lines, values[:, :size], targets, notes)


def read_values(layout: Layout) -> tuple[Floats, set[str]]:
    """Rows by subjects, and the decimal marks that were met."""
    grid = layout.grid
    pairs = [(grid.columns[p], subject) for p, subject in zip(layout.positions, layout.subjects, strict=True)]
    values = np.empty((len(grid.lines), len(pairs)), order="F")  # each column lies in one piece
    faults: list[tuple[int, int, str]] = []
    count, marks = 0, set()
    for index, reading in read_columns(pairs, layout.decimal, grid.usual_mark):
        values[:, index] = reading.values
        marks.add(reading.mark or "")
        count += len(reading.faulty)
        faults += [
            (row, layout.positions[index], reading.fault(row))
            for row in reading.faulty[:MOST_LISTED].tolist()
        ]
    if faults:
        told = (
            f"{grid.place(row)}, column {quoted(grid.header[p])}: {why}" for row, p, why in sorted(faults)
        )
        raise refuse(told, count)
    return values, marks - {""}


def read_row(values: Mapping[str, object], spec: Spec, base: Floats | None = None) -> Floats:
    """One alternative, by criterion or column: whole, or as changes to `base`."""
    if not hasattr(values, "items"):
        raise WhyrankError(f"found {quoted(values)}, but expected a mapping of values by criterion.")
    cells = list(values.values())
    header = Header([str(key) for key in values], "the alternative")
    wanted = [[criterion.name, *titles(criterion)] for criterion in spec.criteria]
    found = header.require(wanted, "value for") if base is None else header.match(wanted)
    for position, key in enumerate(header.cells if base is not None else ()):
        if position not in found:
            if twice := [called[0] for called in wanted if fold(key) in map(fold, called)]:
                raise WhyrankError(f"{quoted(twice[0])} is given twice. Expected one value.")
            raise WhyrankError(unknown("criterion", key, [called[0] for called in wanted]))
    row = np.full(len(found), np.nan) if base is None else np.array(base, float)
    unsure = []
    for index, at in enumerate(found):
        if at is not None:
            if (value := _evident(cells[at], spec.criteria[index])) is None:
                unsure.append((index, at))
            else:
                row[index] = value
    faults = []
    pairs = [(ArrayColumn.of([cells[at]]), spec.criteria[index]) for index, at in unsure]
    for pair, reading in read_columns(pairs, None, "."):
        index, at = unsure[pair]
        row[index] = reading.values[0]
        faults += [f"{header.cells[at]}: {reading.fault(0)}" for _ in reading.faulty]
    if faults:
        raise refuse(faults, len(faults))
    return row


def _evident(cell: object, criterion: Criterion) -> float | None:
    """A label as declared or a plainly legal number, for which arrays would only cost time."""
    if criterion.labels:
        return criterion.labels.index(cell) if isinstance(cell, str) and cell in criterion.labels else None
    if isinstance(cell, bool) or not isinstance(cell, int | float | np.integer):
        return None
    if not criterion.low <= cell <= criterion.high:
        return None
    on_step = not criterion.step or (criterion.step == 1 and cell % 1 == criterion.low % 1 == 0)
    return float(cell) if on_step else None
