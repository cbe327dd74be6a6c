"""A table's cells under its header, before anything is made of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from whyrank.arrays import Bools, Ints
from whyrank.errors import WhyrankError
from whyrank.tables.values.columns import Column

HEAD = 200  # the header is looked for among this many rows
MOST_LISTED = 10

Rows = Sequence[Sequence[object]]
# Of a table's first rows: how surely they hold the header (1 is certain), and which row it is.
HeaderFinder = Callable[[Rows], tuple[float, int]]


@dataclass(frozen=True, eq=False)
class RawTable:
    source: str
    header: Sequence[str]
    columns: Sequence[Column] | Mapping[int, Column]
    lines: Ints
    usual_mark: str | None = "."  # the decimal mark to assume where nothing tells; None assumes none
    separator: str = ""
    sheet: str | None = None
    places: Sequence[str] = ()  # of rows that were not read from a table's file
    ragged: Mapping[int, int] = field(default_factory=dict)  # by line: the cells in a row that does not fit
    header_line: int = 1
    footer: int = 0  # the line of the first total or footnote under the table
    index: Column | None = None  # a pandas frame's, where it names the rows

    @property
    def is_blank(self) -> bool:
        """Whether it has neither a header nor a row."""
        return not len(self.lines) and not any(self.header)

    def place(self, index: int) -> str:
        return self.places[index] if self.places else f"{self.source}, row {self.lines[index]}"

    def row(self, index: int) -> list[object]:
        return [self.columns[position][index] for position in range(len(self.header))]

    def take(self, kept: Bools) -> "RawTable":
        if kept.all():
            return self
        columns = [self.columns[position].take(kept) for position in range(len(self.header))]
        return replace(self, columns=columns, lines=self.lines[kept])


def listing(messages: Iterable[str], count: int) -> str:
    """The first several of `count` messages, one a line."""
    shown = list(islice(messages, MOST_LISTED))
    return "\n".join(shown + [f"... and {count - len(shown):,} more."] * (count > len(shown)))


def refuse(faults: Iterable[str], count: int) -> WhyrankError:
    return WhyrankError(listing(faults, count))


def check_shape(grid: RawTable) -> None:
    """A row with too few or too many cells may have any of them under the wrong heading."""

    def fault(line: int) -> str:
        found, width = grid.ragged[line], len(grid.header)
        advice = "Keep the separators around an empty cell."
        if found > width:
            advice = f'Put quotation marks around a cell that contains "{grid.separator}".'
        cells = "1 cell" if found == 1 else f"{found} cells"
        return f"{grid.source}, row {line}: found {cells}. Expected {width}, as in the header. {advice}"

    if grid.ragged and len(lines := grid.lines[np.isin(grid.lines, list(grid.ragged))]):
        raise refuse(map(fault, lines), len(lines))
