"""A table that has been read and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from whyrank.arrays import Floats, Ints, is_complete
from whyrank.errors import WhyrankError
from whyrank.spec.cells import Cells, ValueSet
from whyrank.tables.names import find_name
from whyrank.tables.values.text import as_text


class Mark(NamedTuple):
    """What one evaluator gave one alternative on one criterion."""

    evaluator: str  # "" in a table with comments and no evaluators
    value: float  # NaN where there is only a comment
    comment: str


@dataclass(frozen=True, eq=False)
class Evaluations:
    """The rows as they were given, before they were combined into one for each alternative."""

    owners: Ints  # for each, the position of its alternative in the table
    evaluators: Sequence[str]
    marks: Floats  # by criterion. NaN where none was given, and for a fact such as the price
    comments: Mapping[int, Sequence[str]]  # by the criterion's position

    def of(self, position: int, column: int) -> list[Mark]:
        """The marks and comments on one cell of the table."""
        comments = self.comments.get(column)
        marks = (
            Mark(self.evaluators[row], float(self.marks[row, column]), comments[row] if comments else "")
            for row in np.flatnonzero(self.owners == position).tolist()
        )
        return [mark for mark in marks if mark.comment or not np.isnan(mark.value)]


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # the file's name, for messages
    names: Sequence[str]
    lines: Ints  # each row's number in its file, for messages
    rows: Floats
    # Of examples only. By outcome: its score, or its class's position; NaN where the cell is empty.
    targets: Mapping[str, Floats] = field(default_factory=dict)
    notes: Sequence[str] = ()
    codes: Ints | None = None  # these two as in Cells
    sets: tuple[ValueSet, ...] = (None,)
    evaluations: Evaluations | None = None
    index: Any = None  # a pandas frame's own

    @property
    def cells(self) -> Cells:
        return Cells(self.rows, self.codes, self.sets)

    @property
    def keys(self) -> Any:
        """What a frame of results calls the rows."""
        return list(self.names) if self.index is None else self.index

    @cached_property
    def complete(self) -> "Table":
        """The rows in which every cell is one value."""
        kept = np.flatnonzero(is_complete(np.column_stack([self.rows, *self.targets.values()])))
        return self if len(kept) == len(self.rows) else self.take(kept)

    def take(self, positions: Ints) -> "Table":
        """These rows, without the evaluations behind them."""
        names, notes = (
            [texts[row] for row in positions.tolist()] if texts else [] for texts in (self.names, self.notes)
        )
        targets = {name: target[positions] for name, target in self.targets.items()}
        cells, index = self.cells[positions], None if self.index is None else self.index[positions]
        lines = self.lines[positions]
        return Table(
            self.source, names, lines, cells.values, targets, notes, cells.codes, cells.sets, None, index
        )

    def with_example(self, name: str, row: Floats, targets: Mapping[str, float], note: str = "") -> "Table":
        """With one more row. An outcome that `targets` lacks is left empty."""
        return replace(
            self,
            names=[*self.names, name],
            lines=np.append(self.lines, self.lines.max(initial=1) + 1),
            rows=np.vstack([self.rows, row]),
            targets={key: np.append(old, targets.get(key, np.nan)) for key, old in self.targets.items()},
            notes=[*(self.notes or [""] * len(self.rows)), note],
            codes=None if self.codes is None else np.pad(self.codes, ((0, 1), (0, 0))),
            index=None,
        )

    def find(self, name: object) -> int:
        """The position of the one row with this name, or with this value in a frame's index."""
        if self.index is not None and as_text(name) not in self.names:
            found = [position for position, key in enumerate(self.index.tolist()) if key == name]
            if len(found) == 1:
                return found[0]
        try:
            return find_name(name if isinstance(name, str) else as_text(name), self.names)
        except WhyrankError as error:
            raise WhyrankError(f"{self.source}: {error}") from None
