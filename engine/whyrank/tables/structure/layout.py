"""Where in a table the model's columns are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyrank.errors import WhyrankError
from whyrank.spec import Criterion, Source, Spec
from whyrank.tables.formats.frames import read_frame
from whyrank.tables.formats.opening import open_file
from whyrank.tables.structure.grid import HEAD, RawTable, check_shape
from whyrank.tables.structure.headers import Header, declared_header, titles
from whyrank.tables.structure.margins import without_units
from whyrank.tables.values.columns import ArrayColumn, Column
from whyrank.tables.values.conversion import as_criterion
from whyrank.tables.values.text import as_text, fold, numeral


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
    if source.file:
        grid = open_file(source, declared_header(wanted), data)
    else:
        grid = _inline(source, wanted) if source is table else read_frame(table)
    if source is table and not len(grid.lines) and not any(grid.header):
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
    note = header.find([source.note] if source.note else ["note", "notes"]) if examples else None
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


def _inline(source: Source, wanted: Sequence[Sequence[str]]) -> RawTable:
    """Rows written in the model file, each of which may call a column by any of its titles."""
    places = source.places or [f"the model:{number + 1}" for number in range(len(source.rows))]
    spelt: dict[str, str] = {}
    rows = []
    for place, row in zip(places, source.rows, strict=True):
        header = Header(list(row), place)
        named = {
            header.cells[at]: called[0]
            for called, at in zip(wanted, header.require(wanted, "value for"), strict=True)
        }
        rows.append(
            {
                named.get(key) or spelt.setdefault(fold(key), key): cell
                for key, cell in row.items()
                if cell not in ("null", "~")
            }
        )
    keys = list(dict.fromkeys([*(called[0] for called in wanted if rows), *spelt.values()]))
    columns = [ArrayColumn.of([row.get(key) for row in rows]) for key in keys]
    lines = np.array([int(place.rpartition(":")[2]) for place in places], np.intp)
    return RawTable(
        places[0].rpartition(":")[0] if places else "the model", keys, columns, lines, places=places
    )
