"""A table of any kind to the rows that a model scores."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyrank.errors import quoted
from whyrank.spec import Source, Spec
from whyrank.spec.cells import Cells
from whyrank.tables.evaluators import combined, comments_of
from whyrank.tables.names import Names
from whyrank.tables.structure.layout import Layout, lay_out
from whyrank.tables.table import Evaluations, Table
from whyrank.tables.values.conversion import from_dummies, read_cells


def read_table(source: Source | Any, spec: Spec, *, examples: bool = False) -> Table:
    """A file, rows written in the model, a pandas or polars frame, or a mapping of columns."""
    layout = lay_out(source, spec, examples)
    raw, size = layout.raw, len(spec.criteria)
    cells, _ = read_values(layout)
    if layout.evaluator is not None and len(cells):
        return combined(layout, cells, spec)

    names = Names(raw, layout.name)
    codes = None if cells.codes is None else cells.codes[:, :size]
    table = Table(
        raw.source, names, raw.lines, cells.values[:, :size], codes=codes, sets=cells.sets, index=raw.index
    )
    if examples:
        targets = {outcome.name: cells.values[:, size + at] for at, outcome in enumerate(spec.outcomes)}
        notes = [""] * len(cells) if layout.note is None else raw.columns[layout.note].texts()
        return replace(table, targets=targets, notes=notes)
    if layout.comments:
        no_marks = np.full(table.rows.shape, np.nan)
        given = Evaluations(np.arange(len(cells)), [""] * len(cells), no_marks, comments_of(layout))
        return replace(table, evaluations=given)
    return table


def read_values(layout: Layout) -> tuple[Cells, set[str]]:
    """Rows by subjects, and the decimal marks that were met."""
    raw = layout.raw
    pairs = [(raw.columns[p], subject) for p, subject in zip(layout.positions, layout.subjects, strict=True)]
    for at, positions in layout.dummies.items():
        pairs[at] = from_dummies([raw.columns[p] for p in positions], pairs[at][1]), pairs[at][1]

    def place(row: int, at: int) -> str:
        return f"{raw.place(row)}, column {quoted(raw.header[layout.positions[at]])}"

    return read_cells(pairs, len(raw.lines), place, layout.decimal, raw.usual_mark)
