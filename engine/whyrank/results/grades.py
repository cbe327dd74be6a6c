"""The levels that rule tables gave some alternatives, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Bools, Floats, Ints
from whyrank.spec import Outcome
from whyrank.spec.cells import Cells


@dataclass(frozen=True)
class Reason:
    """Why a table gave its result. Each sequence names parts of its concept."""

    enough: tuple[str, ...]  # their values give that result whatever the others', and none can be spared
    alone: tuple[str, ...] = ()  # each of these is enough on its own
    limiting: tuple[str, ...] = ()  # of `enough`, those that rule out a better level, the worst first
    doubtful: tuple[str, ...] = ()  # of `enough`, those whose unknown values leave several levels possible
    open: bool = False  # whether the table itself leaves several levels possible


@dataclass(frozen=True)
class SingleChange:
    """Another value for one criterion, with the worst and the best grade that would then be possible."""

    column: int
    value: float  # the nearest that has this effect
    worst: int
    best: int


@dataclass(frozen=True, eq=False)
class SingleChanges:
    """What an outcome's grade would be, were one known cell to lie in another band of its values."""

    own: Ints  # rows by 2: the worst and the best grade that are possible as it stands
    columns: Ints  # by band
    values: Floats  # rows by bands: the value in each that is nearest to the row's own
    grades: Ints  # rows by bands by 2. The row's own, for its own band and for a cell that is not known

    def of(self, row: int, cells: Floats) -> list[SingleChange]:
        """Those that move the grade of a row with these cells: by criterion, and the nearest first."""
        moving = np.flatnonzero((self.grades[row] != self.own[row]).any(axis=1))
        columns, values = self.columns[moving], self.values[row, moving]
        return [
            SingleChange(int(columns[at]), float(values[at]), *self.grades[row, moving[at]].tolist())
            for at in np.lexsort((np.abs(values - cells[columns]), columns))
        ]


@dataclass(frozen=True, eq=False)
class Grades:
    """Each mapping is by graded concept."""

    levels: Mapping[str, Bools]  # rows by its levels: those still possible
    reasons: Mapping[str, Sequence[Reason]]  # by row
    changes: SingleChanges | None = None  # where the outcome is a concept's grade

    def possible(self, concept: str, row: int) -> list[int]:
        return np.flatnonzero(self.levels[concept][row]).tolist()

    def level(self, concept: str, row: int) -> int | None:
        """None where several are possible."""
        first, *others = self.possible(concept, row)
        return None if others else first


@dataclass(frozen=True)
class Parting:
    """Why one alternative has another level of a concept than a second has."""

    concept: str
    decisive: tuple[str, ...]  # parts whose values would give the second the level of the first, or better
    contrary: tuple[str, ...]  # other parts, on which the one with the worse level is the better


@dataclass(frozen=True, eq=False)
class GradeRobustness:
    """How firm the grades of the listed alternatives are."""

    outcome: Outcome
    names: Sequence[str]
    cells: Cells
    changes: SingleChanges
