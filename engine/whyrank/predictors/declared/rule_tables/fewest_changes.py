"""The fewest changes that give a concept one of some levels, as an integer linear programme.

Each band of a node has a 0/1 variable, and each combination of a table one from 0 to 1. A band's variable is
the sum of the combinations that have it. On a tree that programme has whole solutions without branching.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from whyrank.arrays import Bools, Floats, Ints
from whyrank.errors import WhyrankError
from whyrank.predictors.declared.rule_tables.graph import TableGraph

MOST_DOUBTFUL = 200  # solutions that are tried, and turn out to hang on an open result


def smallest_changes(
    graph: TableGraph,
    top: int,
    goal: Bools,
    reach: Callable[[Sequence[Floats]], Bools],
    row: Floats,
    allowed: Sequence[Floats],
) -> Iterator[Floats]:
    """Changed rows: the fewest changes first, and then those across the fewest bands.

    goal: by level of `top`, whether it will do.
    reach: whether rows are sure to have such a level. The programme takes an open result at its worst.
    allowed: by criterion, the other values that it may take, the nearest first.
    """
    own = {column: int(graph.band(column, row[column])) for column in graph.columns}
    values: dict[int, dict[int, float]] = {}  # the nearest value that is allowed in each band
    for column in graph.columns:
        farthest_first = np.append(allowed[column][::-1], row[column])
        values[column] = dict(zip(graph.band(column, farthest_first).tolist(), farthest_first, strict=True))
    costs = {column: _costs(graph, column, own[column], list(values[column])) for column in graph.columns}

    def changed(bands: dict[int, int]) -> Floats:
        other = row.copy()
        other[list(bands)] = [values[column][band] for column, band in bands.items()]
        return other

    singles = sorted((costs[c][band], c, band) for c in own for band in values[c] if band != own[c])
    trials = [changed({column: band}) for _, column, band in singles]
    spent: dict[int, int] = {}  # criteria that are enough alone, and so belong in no other way
    for (_, column, _), trial, enough in zip(singles, trials, reach(trials), strict=True):
        if enough and column not in spent:
            spent[column] = own[column]
            yield trial

    programme, doubtful = _Programme(graph, top, goal, costs), 0
    programme.require(spent, len(spent), len(spent))
    while bands := programme.solve():
        if reach([changed(bands)])[0]:
            yield changed(bands)
            programme.require({c: own[c] for c in own if bands[c] != own[c]}, 1, len(own))
        elif (doubtful := doubtful + 1) < MOST_DOUBTFUL:
            programme.require(bands, 0, len(bands) - 1)
        else:
            raise WhyrankError(
                f"the {MOST_DOUBTFUL} smallest changes that may reach this grade all hang on results "
                "that the tables leave open. Give more of their rows one result."
            )


def _costs(graph: TableGraph, column: int, own: int, allowed: list[int]) -> Floats:
    """By band: a change costs more than all the steps that a model has, and each step costs 1."""
    steps = np.abs(np.array(allowed) - own)
    costs = np.full(graph.sizes[column], np.inf)
    costs[allowed] = (steps > 0) * (graph.sizes.sum() + (steps if graph.spec.criteria[column].ordered else 1))
    return costs


class _Programme:
    """`costs` has a cost for each band of each criterion under `top`, which is infinite if it is barred."""

    def __init__(self, graph: TableGraph, top: int, goal: Bools, costs: Mapping[int, Floats]) -> None:
        from scipy.optimize import LinearConstraint  # slow to import, and one change is often enough
        from scipy.sparse import coo_array

        self._graph, self._columns = graph, list(costs)
        bands = int(graph.sizes.sum())
        size = bands + sum(lookup.worst.size for lookup in graph.lookups.values())
        self._costs, self._upper, self._whole = np.zeros(size), np.ones(size), np.arange(size) < bands
        self._upper[graph.slices[top]] = goal
        for column, own in costs.items():
            self._upper[graph.slices[column]] = np.isfinite(own)
            self._costs[graph.slices[column]] = np.where(np.isfinite(own), own, 0)
        equations, variables, factors = map(np.concatenate, zip(*self._terms(), strict=True))
        totals = np.arange(equations.max() + 1) < len(graph.sizes)
        matrix = coo_array((factors, (equations, variables)), shape=(len(totals), size))
        self._constraints = [LinearConstraint(matrix, totals, totals)]

    def _terms(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Equations, variables and factors. The first equations give each node one band."""
        graph = self._graph
        equation, variable = len(graph.sizes), int(graph.sizes.sum())
        yield np.repeat(np.arange(equation), graph.sizes), np.arange(variable), np.ones(variable)
        for lookup in graph.lookups.values():
            combinations = variable + np.arange(lookup.worst.size)
            sides = zip(
                (*lookup.parts, lookup.node),
                (*lookup.bands, np.arange(lookup.table.levels)),
                (*np.indices(lookup.table.shape), lookup.worst),
                strict=True,
            )
            for node, bands, held in sides:
                yield equation + held.ravel(), combinations, np.ones(held.size)
                yield equation + bands, graph.firsts[node] + np.arange(len(bands)), -np.ones(len(bands))
                equation += int(bands.max()) + 1
            variable += len(combinations)

    def require(self, bands: Mapping[int, int], least: int, most: int) -> None:
        """From now on, so many of these criteria must lie in these bands."""
        from scipy.optimize import LinearConstraint

        chosen = np.zeros(len(self._costs))
        chosen[[self._graph.firsts[column] + band for column, band in bands.items()]] = 1
        self._constraints.append(LinearConstraint(chosen, least, most))

    def solve(self) -> dict[int, int] | None:
        """The band of each criterion, at the least cost. None where there is no solution."""
        from scipy.optimize import Bounds, milp

        found = milp(
            self._costs,
            integrality=self._whole.astype(int),
            bounds=Bounds(0, self._upper),
            constraints=self._constraints,
            options={"mip_rel_gap": 0},
        )
        if found.x is None:
            return None
        return {column: int(found.x[self._graph.slices[column]].argmax()) for column in self._columns}
