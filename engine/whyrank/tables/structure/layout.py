"""Where in a table the model's columns are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from whyrank.arrays import Bools
from whyrank.errors import WhyrankError
from whyrank.spec import Criterion, External, Outcome, Source, Spec
from whyrank.tables.formats.frames import read_frame
from whyrank.tables.formats.opening import open_table
from whyrank.tables.structure.headers import Header, titles
from whyrank.tables.structure.margins import without_totals, without_units
from whyrank.tables.structure.raw import HEADER_ROWS, RawTable, check_currencies, check_shape
from whyrank.tables.values.columns import ArrayColumn
from whyrank.tables.values.text import as_text, numeral


@dataclass(frozen=True, eq=False)
class Layout:
    raw: RawTable
    subjects: Sequence[Criterion]  # the criteria and, of examples, the outcomes
    positions: Sequence[int]  # of their columns
    name: int | None = None
    note: int | None = None
    decimal: str | None = None
    dummies: Mapping[int, Sequence[int]] = field(default_factory=dict)  # by subject, all its columns
    evaluator: int | None = None
    comments: Mapping[int, int] = field(default_factory=dict)  # by criterion


def subjects_of(spec: Spec, examples: bool) -> list[Criterion]:
    return [*spec.criteria, *map(_as_criterion, spec.outcomes if examples else ())]


def name_title(source: Source, spec: Spec) -> str:
    return source.name or (spec.alternatives and spec.alternatives.name) or "name"


def lay_out(table: Source | Any, spec: Spec, examples: bool, data: bytes | None = None) -> Layout:
    """`data` stands for the content of the source's file."""
    subjects = subjects_of(spec, examples)
    source = table if isinstance(table, Source) else Source()
    wanted = [[*titles(subject), *filter(None, subject.dummies)] for subject in subjects]
    labels = [label for subject in subjects for label in subject.labels]
    raw = open_table(source, wanted, data, labels) if source is table else read_frame(table)
    if source is table and raw.is_blank:
        if source.file and not examples:
            raise WhyrankError(f"{raw.source}: the file is empty. Expected a header and rows under it.")
        return Layout(
            RawTable(raw.source, [""], [ArrayColumn.of([])], raw.lines), subjects, [0] * len(subjects)
        )

    header = Header(raw.header, raw.source)
    positions, dummies = header.locate(subjects, list(map(titles, subjects)), "column")
    layout = Layout(raw, subjects, positions, decimal=source.decimal, dummies=dummies)
    if examples:  # they may go unnamed
        layout = replace(layout, note=header.note(source))
    else:
        layout = _with_evaluations(layout, header, source, spec)
        header.require([[source.name]] if source.name and source.file else [], "column")
    if source.file:
        units = {at: subject.unit for at, subject in zip(positions, subjects, strict=True)}
        check_currencies(raw, units)
        raw = without_units(raw, units)
    name = header.find([name_title(source, spec), "name"])
    layout, fitted = replace(layout, raw=raw), isinstance(spec.outcomes[0].preference, External)
    layout = replace(layout, name=_first_text_column(layout, fitted) if name is None else name)
    if source.file:
        layout = replace(layout, raw=without_totals(raw, _title_cells(layout)))
    check_shape(layout.raw)
    return layout


def _as_criterion(outcome: Outcome) -> Criterion:
    """An outcome's column is read as a criterion's is."""
    return Criterion(
        outcome.name,
        outcome.low,
        outcome.high,
        labels=outcome.classes,
        column=outcome.column,
        unit=outcome.unit,
        words=outcome.words,
        open=outcome.open,
    )


def _with_evaluations(layout: Layout, header: Header, source: Source, spec: Spec) -> Layout:
    """The model's own file must have the columns of evaluators and comments. Another table may."""
    evaluator = source.evaluator or (spec.alternatives and spec.alternatives.evaluator)
    comments = {column: c.comment for column, c in enumerate(spec.criteria) if c.comment}
    if source.file and source == spec.alternatives:
        header.require([[title] for title in (evaluator, *comments.values()) if title], "column")
    found = {column: at for column, title in comments.items() if (at := header.find([title])) is not None}
    return replace(layout, evaluator=header.find([evaluator]) if evaluator else None, comments=found)


def _first_text_column(layout: Layout, fitted: bool) -> int | None:
    """Of those that the model has no other use for. A frame's named or text index comes before it."""
    raw = layout.raw
    if raw.index is not None and (raw.index.name is not None or raw.index.dtype.kind == "O"):
        return None
    used = {*layout.positions, layout.note, layout.evaluator, *layout.comments.values()}
    used.update(*layout.dummies.values())
    others = (position for position in range(len(raw.header)) if position not in used)
    return next((position for position in others if _could_name(raw, position, fitted)), None)


def _could_name(raw: RawTable, position: int, fitted: bool) -> bool:
    """Whether it is mostly text. For a `fitted` model, it must tell most of a frame's rows apart too."""
    column = raw.columns[position]
    sample = [column[index] for index in range(min(len(raw.lines), HEADER_ROWS))]
    if fitted and raw.index is not None and len(set(map(as_text, sample))) < 0.75 * len(sample):
        return False
    numbers = (numeral(cell) for cell in sample if isinstance(cell, str) and as_text(cell))
    # Beside a number, a sign or a unit leaves it one, but a word before it makes a name: Site 4.
    return 2 * sum(number is None or number.named for number in numbers) > len(sample)


def _title_cells(layout: Layout) -> dict[int, Bools]:
    """A total's title stands for a name or an evaluator or, in a row with no name, ahead of the figures."""
    raw, every = layout.raw, np.ones(len(layout.raw.lines), bool)
    unnamed = every if layout.name is None else raw.columns[layout.name].blank()
    labelled = {p for p, subject in zip(layout.positions, layout.subjects, strict=True) if subject.labels}
    ahead = {position: unnamed for position in range(min(layout.positions) + 1) if position not in labelled}
    return ahead | {position: every for position in (layout.name, layout.evaluator) if position is not None}
