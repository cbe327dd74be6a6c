"""The levels that rule tables gave some alternatives, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Bools, Floats, Ints
from whyrank.spec import Outcome
from whyrank.spec.cells import Cells
from whyrank.spec.rule_tables import Entry


@dataclass(frozen=True)
class Reason:
    """Why a table gave its result. Its names are those of its concept's parts."""

    entries: tuple[Entry, ...]  # by part: the table's bands that its value may lie in
    enough: tuple[str, ...]  # their values give that result whatever the others', and none can be spared
    alone: tuple[str, ...] = ()  # each of these is enough on its own
    limiting: tuple[str, ...] = ()  # of `enough`, those that rule out a better level, the worst first
    doubtful: tuple[str, ...] = ()  # of `enough`, those whose unknown values leave several levels possible
    widened: tuple[Entry, ...] = ()  # `entries`, with each number's run of bands as long as keeps the result
    open: bool = False  # whether the table itself leaves several levels possible


@dataclass(frozen=True)
class SingleChange:
    """Another value for one criterion, with the grades that would then be possible."""

    column: int
    value: float  # the nearest that has this effect
    grades: Entry


@dataclass(frozen=True, eq=False)
class SingleChanges:
    """What an outcome's grade would be, were one cell to have another value."""

    own: Bools  # rows by grades: those that are possible as it stands
    columns: Ints  # by trial
    values: Floats  # rows by trials
    grades: Bools  # rows by trials by grades
    steps: Floats  # rows by trials: the value less the row's own, as a share of the criterion's range
    numeric: Bools  # by trial

    def possible(self, row: int) -> Entry:
        return tuple(np.flatnonzero(self.own[row]).tolist())

    def of(self, row: int) -> list[SingleChange]:
        """Those that move the row's grade, the smallest first. Of a number, the nearest for each effect."""
        grades, steps = self.grades[row], self.steps[row]
        moving = np.flatnonzero((grades != self.own[row]).any(axis=1))
        found: dict[object, SingleChange] = {}
        for at in moving[np.argsort(np.abs(steps[moving]), kind="stable")].tolist():
            column, reached = int(self.columns[at]), tuple(np.flatnonzero(grades[at]).tolist())
            effect = (column, steps[at] > 0, reached) if self.numeric[at] else at
            found.setdefault(effect, SingleChange(column, float(self.values[row, at]), reached))
        return list(found.values())

    def by_effect(self, row: int, ordered: bool) -> dict[str, list[SingleChange]]:
        """`raising` and `lowering` or, of classes with no order, `altering`. The worst grade counts first."""
        own, found = self.possible(row), self.of(row)
        if not ordered:
            return {"altering": found}
        shifts = [(change.grades[0] - own[0], change.grades[-1] - own[-1]) for change in found]
        return {
            "raising": [c for c, ends in zip(found, shifts, strict=True) if ends > (0, 0)],
            "lowering": [c for c, ends in zip(found, shifts, strict=True) if ends < (0, 0)],
        }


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
class GradeGap:
    """Why two alternatives have different levels of a concept."""

    leader: int  # the one with the better level or, where the levels have no direction, the first
    decisive: tuple[str, ...]  # parts on which the other, with the leader's values, would catch up
    alone: bool  # whether there are several, of which any one would do


@dataclass(frozen=True, eq=False)
class GradeRobustness:
    """How firm the grades of the listed alternatives are."""

    outcome: Outcome
    names: Sequence[str]
    cells: Cells
    changes: SingleChanges
    exact: bool  # whether every value that can matter was tried
