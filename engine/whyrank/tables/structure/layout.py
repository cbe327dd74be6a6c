"""Where in a table the model's columns are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from whyrank.errors import WhyrankError
from whyrank.spec import Criterion, Source, Spec
from whyrank.tables.formats.frames import read_frame
from whyrank.tables.formats.opening import open_table
from whyrank.tables.structure.grid import HEAD, RawTable, check_shape
from whyrank.tables.structure.headers import Header, titles
from whyrank.tables.structure.margins import without_units
from whyrank.tables.values.columns import ArrayColumn, Column
from whyrank.tables.values.conversion import as_criterion
from whyrank.tables.values.text import as_text, numeral


@dataclass(frozen=True, eq=False)
class Layout:
    grid: RawTable
    subjects: Sequence[Criterion]  # the criteria and, of examples, the outcomes
    positions: Sequence[int]  # of their columns
    name: int | None = None
    note: int | None = None
    decimal: str | None = None


def subjects_of(spec: Spec, examples: bool) -> list[Criterion]:
    return [*spec.criteria, *map(as_criterion, spec.outcomes if examples else ())]


def name_title(source: Source, spec: Spec) -> str:
    return source.name or (spec.alternatives and spec.alternatives.name) or "name"


def lay_out(table: Source | Any, spec: Spec, examples: bool, data: bytes | None = None) -> Layout:
    """`data` stands for the content of the source's file."""
    subjects = subjects_of(spec, examples)
    wanted = [titles(subject) for subject in subjects]
    source = table if isinstance(table, Source) else Source()
    grid = open_table(source, wanted, data) if source is table else read_frame(table)
    if source is table and grid.is_blank:
        if source.file and not examples:
            raise WhyrankError(f"{grid.source}: the file is empty. Expected a header and rows under it.")
        return Layout(
            RawTable(grid.source, [""], [ArrayColumn.of([])], grid.lines), subjects, [0] * len(subjects)
        )

    header = Header(grid.header, grid.source)
    # The name column declared for this very file must be there, but examples may go unnamed.
    also = [[source.name]] if source.name and source.file and not examples else []
    positions = header.require(wanted + also, "column")[: len(subjects)]
    if source.file:
        grid = without_units(grid, {p: subject.unit for p, subject in zip(positions, subjects, strict=True)})
    check_shape(grid)
    note = header.note(source) if examples else None
    name = header.find([name_title(source, spec), "name"])
    if name is None and grid.index is None:
        others = (p for p in range(len(grid.header)) if p not in positions and p != note)
        name = next((p for p in others if _is_text(grid.columns[p], len(grid.lines))), None)
    return Layout(grid, subjects, positions, name, note, source.decimal)


def _is_text(column: Column, length: int) -> bool:
    sample = [column[index] for index in range(min(length, HEAD))]
    numbers = (numeral(cell) for cell in sample if isinstance(cell, str) and as_text(cell))
    # Beside a number, a sign or a unit leaves it one, but a word before it makes a name: Site 4.
    return 2 * sum(number is None or number.named for number in numbers) > len(sample)
