"""The fewest changes that give a concept one of some levels, as an integer linear programme.

Each band of a node has a 0/1 variable, and each combination of a table one from 0 to 1. A band's variable is
the sum of the combinations that have it. On a tree that programme has whole solutions without branching.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from whyrank.arrays import Bools, Floats, Ints
from whyrank.predictors.declared.rule_tables.graph import TableGraph


class Programme:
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
