"""A column of cells, in the forms that let a long one be read at array speed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import Bools, Ints
from whyrank.tables.values.text import as_text


class Bare(NamedTuple):
    """A column with nothing but numbers in it, each with one meaning."""

    numbers: NDArray[np.floating[Any]]
    mark: str | None = None  # the decimal mark that they were written with


class Column(Protocol):
    def __getitem__(self, index: int) -> object: ...

    def bare(self) -> Bare | None:
        """Its numbers, where they can be had without a look at each cell."""

    def distinct(self) -> tuple[Sequence[object], Ints]:
        """Each different cell once, and for every row the position of its own."""

    def texts(self) -> list[str]: ...

    def blank(self) -> Bools: ...

    def take(self, kept: Bools) -> "Column": ...


@dataclass(frozen=True)
class ArrayColumn:
    cells: NDArray[Any]

    @classmethod
    def of(cls, cells: Sequence[object]) -> "ArrayColumn":
        return cls(np.fromiter(cells, object, len(cells)))

    def __getitem__(self, index: int) -> object:
        return self.cells.item(index)

    def bare(self) -> Bare | None:
        kind = self.cells.dtype.kind
        if kind == "f":
            return Bare(self.cells)
        if kind in "iu" or (kind == "O" and self._all_numbers()):
            return Bare(self.cells.astype(float))
        return None

    def _all_numbers(self) -> bool:
        return all(type(c) is float or c is None or (type(c) is int and abs(c) < 1e300) for c in self.cells)

    def distinct(self) -> tuple[Sequence[object], Ints]:
        if self.cells.dtype.kind in "biuf":
            numbers, codes = np.unique(self.cells, return_inverse=True)
            return numbers.tolist(), codes
        cells = self.cells.tolist()
        # Text is its own key. Of the rest, True must not pass for 1, and a list has no hash.
        keys = cells
        if not set(map(type, cells)) <= {str, type(None)}:
            keys = [cell if type(cell) is str else (type(cell), str(cell)) for cell in cells]
        found = dict(zip(keys, cells, strict=True))
        positions = {key: position for position, key in enumerate(found)}
        codes = np.fromiter(map(positions.__getitem__, keys), np.intp, len(keys))
        return [cell.item() if isinstance(cell, np.generic) else cell for cell in found.values()], codes

    def texts(self) -> list[str]:
        return list(map(as_text, self.cells.tolist()))

    def blank(self) -> Bools:
        return np.array([not text for text in self.texts()], bool)

    def take(self, kept: Bools) -> "ArrayColumn":
        return self if kept.all() else ArrayColumn(self.cells[kept])
