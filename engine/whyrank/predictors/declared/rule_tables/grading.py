"""The predictor of an outcome that is a concept's grade."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from whyrank.arrays import Bools, Floats, is_complete
from whyrank.errors import WhyrankError
from whyrank.predictors.declared.rule_tables.fewest_changes import Programme
from whyrank.predictors.declared.rule_tables.graph import TableGraph, pieces
from whyrank.predictors.declared.rule_tables.reachability import reachable
from whyrank.predictors.declared.rule_tables.reasons import grades_of
from whyrank.predictors.declared.rule_tables.single_changes import single_changes
from whyrank.predictors.protocols import Axis, Extremes, Group
from whyrank.results.grades import SingleChanges
from whyrank.results.trace import Trace
from whyrank.spec import Criterion, Outcome, Spec
from whyrank.spec.cells import Cells

EXTREME_BRANCHES = 100  # tried for each row and group
MOST_DOUBTFUL = 200  # improvements that are tried, and turn out to hang on an open result


class Grading:
    def __init__(self, spec: Spec, outcome: Outcome, concept: str) -> None:
        self.spec, self.graph = spec, TableGraph(spec, concept)
        self.top = self.graph.nodes[concept]
        labels = spec.subjects[self.top].labels
        # Grades by levels: which level of the concept each grade is.
        self._kinds = np.array([[grade == label for label in labels] for grade in outcome.classes])
        self._grades: list[int] = self._kinds.argmax(axis=0).tolist()  # by level
        # Outputs by grades: those that count for each. Of unordered classes, only the class itself does.
        self._goals = (np.tri if outcome.ordered else np.eye)(outcome.outputs, dtype=bool).T
        self.axes = [Axis(starts, complete=True) for starts in self.graph.starts[: len(spec.criteria)]]

    def predict(self, rows: Floats) -> Floats:
        """1 for each output that a row is sure to have, and a half where that hangs on an open result."""
        possible = self.possible_classes(Cells(rows))[0]
        return (possible @ self._goals.T) / 2 + ~(possible @ ~self._goals.T) / 2

    def possible_classes(self, cells: Cells) -> tuple[Bools, Bools]:
        graph, rows = self.graph, cells.values
        possible, exact = np.empty((len(rows), len(self._kinds)), bool), np.ones(len(rows), bool)
        plain = is_complete(rows) & (not graph.open)
        others = np.flatnonzero(~plain)
        for some in pieces(len(rows) if plain.any() else 0, 8 * len(graph.sizes)):
            known = np.nan_to_num(rows[some]) if len(others) else rows[some]
            possible[some] = self._kinds.T.take(graph.look_up(known)[self.top], axis=0)
        for some in pieces(len(others), graph.sizes.sum()):
            sets = graph.propagate(graph.sets(cells[others[some]]))
            found, bound = reachable(graph, sets, self.top, self._kinds)
            possible[others[some]], exact[others[some]] = bound.T, (found == bound).all(axis=0)
        return possible, exact

    def grade_of(self, row: Sequence[float]) -> int | None:
        """Of one complete row, in plain Python: numpy's calls would take longer than the work.

        None where a table leaves a result open.
        """
        values = dict(enumerate(row))
        for node, parts, cell in self._nested:
            for part, limits in parts:
                cell = cell[bisect_right(limits, values[part])]
            if cell < 0:
                return None
            values[node] = cell
        return self._grades[cell]

    @cached_property
    def _nested(self) -> list[tuple[int, list[tuple[int, Sequence[float]]], Any]]:
        """For each table: its node, its parts with the limits of their bands, and its results as lists."""
        return [
            (
                node,
                [(part, starts[1:]) for part, starts in zip(own.parts, own.table.starts, strict=True)],
                np.where(own.table.cells.sum(axis=-1) > 1, -1, own.worst).tolist(),
            )
            for node, own in self.graph.lookups.items()
        ]

    def extremes(self, rows: Floats, groups: Sequence[Group], output: int) -> Extremes:
        graph, shape = self.graph, (len(rows), len(groups))
        if graph.open:  # what is sure to be reached is then not what may be, so these are left to the search
            return Extremes(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape, bool))
        free = np.zeros((graph.sizes.sum(), 1, len(groups)), bool)
        for place, group in enumerate(groups):
            for column in group:
                free[graph.slices[column], 0, place] = True
        kinds = np.array([~self._goals[output], self._goals[output]]) @ self._kinds
        ends = np.empty((2, 2, *shape), bool)  # found or bound; below the grade, or at least at it
        for some in pieces(len(rows), free.size):
            sets = graph.propagate((graph.sets(Cells(rows[some]))[..., None] | free).reshape(len(free), -1))
            reached = reachable(graph, sets, self.top, kinds, EXTREME_BRANCHES)
            ends[:, :, some] = np.reshape(reached, (2, 2, -1, len(groups)))
        below, reaching = ends[0]
        return Extremes(1.0 - below, 1.0 * reaching, (ends[0] == ends[1]).all(axis=0))

    def trace(self, cells: Cells) -> Trace:
        return Trace(grades=grades_of(self.graph, cells, self.single_changes(cells, in_doubt=False)))

    def single_changes(self, cells: Cells, in_doubt: bool = True) -> SingleChanges:
        """To the nearest value in each band."""
        criteria, graph = self.spec.criteria, self.graph
        trials = {c: _nearest(criteria[c], graph.starts[c], cells.values[:, c]) for c in graph.columns}
        return single_changes(criteria, lambda some: self.possible_classes(some)[0], cells, trials, in_doubt)

    def fewest_changes(self, row: Floats, output: int, allowed: Sequence[Floats], count: int) -> Floats:
        """Each is sure to reach the grade. Of equally few changes, those across fewer bands come first."""
        graph = self.graph
        own = {column: int(graph.band(column, row[column])) for column in graph.columns}
        values: dict[int, dict[int, float]] = {}  # the nearest value that is allowed in each band
        for column in graph.columns:
            farthest_first = np.append(allowed[column][::-1], row[column])
            values[column] = dict(
                zip(graph.band(column, farthest_first).tolist(), farthest_first, strict=True)
            )
        costs = {column: self._costs(column, own[column], list(values[column])) for column in graph.columns}

        def changed(bands: dict[int, int]) -> Floats:
            other = row.copy()
            other[list(bands)] = [values[column][band] for column, band in bands.items()]
            return other

        def reach(rows: Sequence[Floats]) -> Bools:
            return self.predict(np.reshape(rows, (-1, len(row))))[:, output] == 1

        if reach([row])[0]:
            return row[None]
        singles = sorted((costs[c][band], c, band) for c in own for band in values[c] if band != own[c])
        trials = [changed({column: band}) for _, column, band in singles]
        ways: dict[int, Floats] = {}
        for (_, column, _), trial, enough in zip(singles, trials, reach(trials), strict=True):
            if enough:
                ways.setdefault(column, trial)
        found = list(ways.values())[:count]
        if len(found) < count:
            programme, doubtful = Programme(graph, self.top, self._goals[output] @ self._kinds, costs), 0
            programme.require({column: own[column] for column in ways}, len(ways), len(ways))
            while len(found) < count and (bands := programme.solve()):
                if reach([changed(bands)])[0]:
                    found.append(changed(bands))
                    programme.require({c: own[c] for c in own if bands[c] != own[c]}, 1, len(own))
                elif (doubtful := doubtful + 1) < MOST_DOUBTFUL:
                    programme.require(bands, 0, len(bands) - 1)
                else:
                    raise WhyrankError(
                        f"the {MOST_DOUBTFUL} smallest changes that may reach this grade all hang on results "
                        "that the tables leave open. Give more of their rows one result."
                    )
        return np.reshape(found, (-1, len(row)))

    def _costs(self, column: int, own: int, allowed: list[int]) -> Floats:
        """By band: a change costs more than all the steps that a model has, and each step costs 1."""
        steps = np.abs(np.array(allowed) - own)
        costs = np.full(self.graph.sizes[column], np.inf)
        costs[allowed] = (steps > 0) * self.graph.sizes.sum() + (
            steps if self.spec.criteria[column].ordered else steps > 0
        )
        return costs


def _nearest(criterion: Criterion, starts: Floats, values: Floats) -> Floats:
    """Values by bands: the legal value in each band that is nearest. NaN stays NaN."""
    ends = (
        criterion.snap(starts[1:] - criterion.step) if criterion.step else np.nextafter(starts[1:], -np.inf)
    )
    return np.clip(values[:, None], starts, np.append(ends, criterion.high))
