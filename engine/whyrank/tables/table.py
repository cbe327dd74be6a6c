"""A table that has been read and checked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from whyrank.arrays import Floats, Ints, is_complete
from whyrank.errors import WhyrankError, either, quoted, unknown
from whyrank.spec.cells import Cells
from whyrank.tables.values.columns import Column
from whyrank.tables.values.text import fold

MOST_COMPARED = 2000  # names searched for the nearest one


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # the file's name, for messages
    names: Sequence[str]
    lines: Ints  # each row's number in its file, for messages
    rows: Floats
    # Of examples only. By outcome: its score, or its class's position; NaN where the cell is empty.
    targets: Mapping[str, Floats] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def cells(self) -> Cells:
        return Cells(self.rows)

    @cached_property
    def complete(self) -> "Table":
        """The rows that have no empty cell."""
        kept = np.flatnonzero(is_complete(np.column_stack([self.rows, *self.targets.values()])))
        if len(kept) == len(self.rows):
            return self
        names, notes = (
            [texts[row] for row in kept.tolist()] if texts else () for texts in (self.names, self.notes)
        )
        targets = {name: target[kept] for name, target in self.targets.items()}
        return Table(self.source, names, self.lines[kept], self.rows[kept], targets, notes)

    def find(self, name: str) -> int:
        """The position of the one row with this name."""
        name = str(name)
        found = [index for index, other in enumerate(self.names) if other == name]
        if not found:
            key, keys = fold(name), list(map(fold, self.names))
            found = [index for index, other in enumerate(keys) if other == key]
            if not found:
                near = [self.names[index] for index in _most_alike(key, keys)]
                raise WhyrankError(f"{self.source}: {unknown('alternative', name, near)}")
        if len(found) > 1:
            rows = either([str(self.lines[index]) for index in found], "and")
            raise WhyrankError(
                f"{self.source}: rows {rows} share the name {quoted(name)}. Give each a name of its own."
            )
        return found[0]


def _most_alike(key: str, keys: Sequence[str]) -> Sequence[int]:
    """Of very many names, those that begin or end most like `key`: one slip leaves half of it whole."""
    if len(keys) <= MOST_COMPARED:
        return range(len(keys))
    kept: list[Sequence[int]] = [range(len(keys)), range(len(keys))]
    for size in range(1, len(key) + 1):
        start, end = key[:size], key[-size:]
        if len(kept[0]) > MOST_COMPARED:
            kept[0] = [index for index in kept[0] if keys[index].startswith(start)] or kept[0][:MOST_COMPARED]
        if len(kept[1]) > MOST_COMPARED:
            kept[1] = [index for index in kept[1] if keys[index].endswith(end)] or kept[1][:MOST_COMPARED]
    return [*kept[0][:MOST_COMPARED], *kept[1][:MOST_COMPARED]]


class Names(Sequence[str]):
    """A column's texts, or else `row 2` and so on. Scoring needs none, so they are made on first use."""

    def __init__(self, column: Column | None, lines: Ints) -> None:
        self._column, self._lines = column, lines

    @cached_property
    def _texts(self) -> list[str]:
        texts = [""] * len(self) if self._column is None else self._column.texts()
        if all(texts):
            return texts
        return [text or f"row {line}" for text, line in zip(texts, self._lines.tolist(), strict=True)]

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __getitem__(self, index: Any) -> Any:
        return self._texts[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._texts == list(other)

    def __repr__(self) -> str:
        return repr(self._texts)
