"""What is known of alternatives: each cell is a set of possible values."""

from dataclasses import dataclass
from typing import Any

from whyrank.arrays import Floats, Ints


@dataclass(frozen=True)
class Interval:
    """The legal values of a number from `low` to `high`, both included."""

    low: float
    high: float


@dataclass(frozen=True)
class Labels:
    """Two or more of a criterion's labels."""

    positions: tuple[int, ...]  # rising


ValueSet = Interval | Labels | None  # None is every legal value, as for an empty cell


@dataclass(frozen=True, eq=False)
class Cells:
    """Alternatives by criteria. Where a cell is not one value, it is NaN, and `possible` gives its set."""

    values: Floats
    codes: Ints | None = None  # shaped like the values: positions in `sets`. None where all would be 0
    sets: tuple[ValueSet, ...] = (None,)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Cells":
        """Some of the rows, by a slice, a mask or positions."""
        return Cells(self.values[rows], None if self.codes is None else self.codes[rows], self.sets)

    def possible(self, row: int, column: int) -> ValueSet:
        """The set of a cell that is not one value."""
        return None if self.codes is None else self.sets[self.codes[row, column]]
