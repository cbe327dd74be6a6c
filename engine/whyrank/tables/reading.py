"""A table of any kind to the rows that a model scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, either, quoted, unknown
from whyrank.spec import Criterion, Source, Spec
from whyrank.tables.cells import as_text, fold, numeral
from whyrank.tables.columns import ArrayColumn, Column
from whyrank.tables.frames import frame_index, read_frame
from whyrank.tables.grid import MOST_FAULTS, Grid, refuse
from whyrank.tables.headers import Header, declared_header, titles
from whyrank.tables.opening import check_shape, open_file
from whyrank.tables.table import RowNames, Table
from whyrank.tables.values import Reading, as_criterion, read_columns


@dataclass(frozen=True, eq=False)
class Layout:
    """Where in a grid the model's columns are."""

    grid: Grid
    subjects: Sequence[Criterion]  # the criteria and, of examples, the outcomes
    positions: Sequence[int]  # of those
    name: int | None
    note: int | None


def read_table(source: Source | Any, spec: Spec, *, examples: bool = False) -> Table:
    """A file, rows written in the model, a pandas or polars frame, or a mapping of columns."""
    layout = lay_out(source, spec, examples)
    grid = layout.grid
    values = [reading.values for reading in read_values(layout, source)]
    size = len(spec.criteria)
    targets = {outcome.name: values[size + i] for i, outcome in enumerate(spec.outcomes) if examples}
    notes: Sequence[str] = ()
    if examples:
        notes = [""] * len(grid.lines) if layout.note is None else grid.columns[layout.note].texts()
    # Column by column in memory, which is how they were read and how predictors go through them.
    rows = np.array(values[:size]).T
    return Table(grid.source, _names(layout, source, spec), grid.lines, rows, targets, notes)


def read_row(values: Mapping[str, object], spec: Spec, base: Floats | None = None) -> Floats:
    """One alternative, by criterion or column: whole, or as changes to `base`."""
    cells = list(values.values())
    header = Header([str(key) for key in values], "the values")
    found = _match(header, [[criterion.name, *titles(criterion)] for criterion in spec.criteria])
    if base is None:
        _require(header, [[criterion.name] for criterion in spec.criteria], found, "value for")
    else:
        for position, key in enumerate(header.cells):
            if position not in found:
                twice = [c.name for c in spec.criteria if fold(key) in map(fold, titles(c))]
                raise WhyrankError(
                    f"{twice[0]} is given twice. Expected one value."
                    if twice
                    else unknown("criterion", key, [criterion.name for criterion in spec.criteria])
                )
    row = np.full(len(found), np.nan) if base is None else np.array(base, float)
    faults = []
    for index, (criterion, position) in enumerate(zip(spec.criteria, found, strict=True)):
        if position is None:
            continue
        cell = cells[position]
        if (value := _evident(cell, criterion)) is None:
            (reading,) = read_columns([(ArrayColumn.of([cell]), criterion)], None, ".")
            value = reading.values[0]
            if reading.faulty[0]:
                faults.append(f"{header.cells[position]}: {reading.fault(0)}")
        row[index] = value
    if faults:
        raise refuse(faults, len(faults))
    return row


def _evident(cell: object, criterion: Criterion) -> float | None:
    """A label as declared or a legal number, which need no arrays."""
    if criterion.labels:
        return criterion.labels.index(cell) if isinstance(cell, str) and cell in criterion.labels else None
    if isinstance(cell, bool) or not isinstance(cell, int | float | np.integer):
        return None
    on_step = not criterion.step or (criterion.step == 1 and cell % 1 == criterion.low % 1 == 0)
    return float(cell) if criterion.low <= cell <= criterion.high and on_step else None


def lay_out(source: Source | Any, spec: Spec, examples: bool) -> Layout:
    subjects = [*spec.criteria, *(map(as_criterion, spec.outcomes) if examples else ())]
    wanted = [titles(subject) for subject in subjects]
    settings = source if isinstance(source, Source) else Source()
    if not isinstance(source, Source):
        grid = read_frame(source)
    elif source.file:
        grid = open_file(source, declared_header(wanted))
    else:
        grid = _inline(source, wanted)
    if not len(grid.lines) and (not any(grid.header) or not settings.file) and isinstance(source, Source):
        if source.file and not examples:
            raise WhyrankError(
                f"{grid.source}: the file is empty. Expected a header and a row for each alternative."
            )
        nothing = [ArrayColumn.of([])] * len(subjects)
        return Layout(
            Grid(grid.source, [""] * len(subjects), nothing, grid.lines),
            subjects,
            range(len(subjects)),
            None,
            None,
        )
    header = Header(grid.header, grid.source)
    found = _match(header, wanted)
    name = header.find([title for title in (settings.name or _usual_name(spec), "name") if title])
    note = header.find([settings.note] if settings.note else ["note", "notes"]) if examples else None
    if settings.file and settings.name and not examples:
        wanted, found = [*wanted, [settings.name]], [*found, header.find([settings.name])]
    if settings.file and settings.note and examples:
        wanted, found = [*wanted, [settings.note]], [*found, note]
    _require(header, wanted, found, "column")
    check_shape(grid)
    positions = [position for position in found[: len(subjects)] if position is not None]
    if name is None and not (frame_index(source) and not isinstance(source, Source)):
        others = (p for p in range(len(grid.header)) if p not in positions and p != note)
        name = next((p for p in others if _is_text(grid.columns[p], len(grid.lines))), None)
    return Layout(grid, subjects, positions, name, note)


def read_values(layout: Layout, source: Source | Any) -> list[Reading]:
    grid = layout.grid
    pairs = [(grid.columns[p], subject) for p, subject in zip(layout.positions, layout.subjects, strict=True)]
    readings = read_columns(pairs, source.decimal if isinstance(source, Source) else None, grid.usual_mark)
    if count := sum(int(np.count_nonzero(reading.faulty)) for reading in readings):
        faults = sorted(
            (int(index), position, reading.fault(int(index)))
            for position, reading in zip(layout.positions, readings, strict=True)
            for index in np.flatnonzero(reading.faulty)[:MOST_FAULTS]
        )
        raise refuse(
            (f"{grid.place(i)}, column {quoted(grid.header[p])}: {why}" for i, p, why in faults), count
        )
    return readings


def _usual_name(spec: Spec) -> str | None:
    return spec.alternatives.name if spec.alternatives else None


def _match(header: Header, wanted: Sequence[Sequence[str]]) -> list[int | None]:
    """Each one's column. None takes, under its second choice of title, what is another's first."""
    first = [header.find(called[:1]) for called in wanted]
    second = [
        header.find(called[1:]) if at is None else None for called, at in zip(wanted, first, strict=True)
    ]
    return [a if a is not None or b in first else b for a, b in zip(first, second, strict=True)]


def _require(header: Header, wanted: Sequence[Sequence[str]], found: Sequence[int | None], kind: str) -> None:
    absent = [called[0] for called, position in zip(wanted, found, strict=True) if position is None]
    if not absent:
        return
    from difflib import get_close_matches

    spare = {fold(cell): cell for position, cell in enumerate(header.cells) if cell and position not in found}
    listed = f" It has {either([quoted(cell) for cell in header.cells if cell], 'and')}." * any(header.cells)
    faults = []
    for title in absent[:MOST_FAULTS]:
        near = get_close_matches(fold(title), spare, n=1)
        faults.append(
            f"{header.source}: there is no {kind} {quoted(title)}."
            + (f" Is it {quoted(spare[near[0]])}?" if near else "")
        )
    faults[-1] += listed
    raise refuse(faults, len(absent))


def _inline(source: Source, wanted: Sequence[Sequence[str]]) -> Grid:
    """Rows written in the model file, each of which may call a column by any of its titles."""
    places = source.places or [f"row {index + 1}" for index in range(len(source.rows))]
    spelt: dict[str, str] = {}
    rows = []
    for place, row in zip(places, source.rows, strict=True):
        keys = list(row)
        found = _match(Header(keys, place), wanted)
        named = {keys[at]: called[0] for called, at in zip(wanted, found, strict=True) if at is not None}
        # A key that is left out is an empty cell, but one that is misspelt must not pass for that.
        for key in keys:
            if key not in named and None in found:
                absent = [called[0] for called, at in zip(wanted, found, strict=True) if at is None]
                if get_close(key, absent):
                    raise WhyrankError(f"{place}: {unknown('column', key, absent)}")
        rows.append({named.get(key) or spelt.setdefault(fold(key), key): row[key] for key in keys})
    header = list(dict.fromkeys(key for row in rows for key in row))
    columns = [ArrayColumn.of([row.get(key) for row in rows]) for key in header]
    file = places[0].rpartition(":")[0] if source.places else "the model"
    lines = [
        int(line) if (line := place.rpartition(":")[2]).isdecimal() else i + 1
        for i, place in enumerate(places)
    ]
    return Grid(file, header, columns, np.array(lines, np.intp), places=places)


def get_close(key: str, known: Sequence[str]) -> bool:
    from difflib import get_close_matches

    return bool(get_close_matches(fold(key), map(fold, known), n=1))


def _is_text(column: Column, length: int) -> bool:
    sample = [column[index] for index in range(min(length, 200))]
    words = [
        isinstance(cell, str) and not ((n := numeral(cell)) and not n.unit)
        for cell in sample
        if as_text(cell)
    ]
    return 2 * sum(words) > len(sample)


def _names(layout: Layout, source: Source | Any, spec: Spec) -> Sequence[str]:
    grid = layout.grid
    if layout.name is not None:
        names = grid.columns[layout.name].texts()
    elif not isinstance(source, Source) and (index := frame_index(source)):
        names = index[1].texts()
    else:
        return RowNames(grid.lines)
    return (
        names if all(names) else [name or row for name, row in zip(names, RowNames(grid.lines), strict=True)]
    )
