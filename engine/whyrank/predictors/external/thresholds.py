"""A tree ensemble along one criterion: the cells between its thresholds, and a forest's score in each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.external.trees import Averaged, Splits
from whyrank.predictors.protocols import Axis
from whyrank.spec import Criterion

PROBES = 513  # values of a criterion that show what a pipeline makes of it
WALKERS = 1 << 14  # rows times trees walked at once


@dataclass(frozen=True, eq=False)
class Cells:
    axes: list[Axis | None]  # by criterion: a value in each cell
    column: Ints  # by node: the criterion that it splits, if that has an axis
    cut: Ints  # by node: how many of the axis's values lie on its lower side
    lower: Ints  # by node: which child is on that side


def map_cells(splits: Splits, features: Callable[[Floats], Floats], criteria: Sequence[Criterion]) -> Cells:
    """Finds by trial which feature each number becomes, so it needs to know no transformer.

    A criterion gets an axis if the trees see it only as one feature that rises or falls with it alone.
    """
    random = np.random.default_rng(0)
    grids = [criterion.snap(np.linspace(criterion.low, criterion.high, PROBES)) for criterion in criteria]
    mixed = np.column_stack([random.permutation(grid) for grid in grids])
    used = np.unique(splits.feature[splits.feature >= 0])
    before = features(mixed)[:, used]

    def along(column: int, values: Floats) -> Floats:
        rows = np.resize(mixed, (len(values), len(criteria)))
        rows[:, column] = values
        return features(rows)

    cells = Cells([None] * len(criteria), *np.full((3, len(splits.feature)), -1))
    for column, (criterion, grid) in enumerate(zip(criteria, grids, strict=True)):
        if criterion.labels:
            continue
        after = along(column, grid)[:, used]
        touched = np.flatnonzero((after != before).any(axis=0))
        if not len(touched):
            cells.axes[column] = Axis(grid[:1], complete=True)
            continue
        feature, curve = used[touched[0]], after[:, touched[0]]
        nodes, way = np.flatnonzero(splits.feature == feature), 1 if curve[-1] > curve[0] else -1
        thresholds = splits.threshold[nodes]
        if len(touched) > 1 or not (way * np.diff(curve) >= 0).all() or np.isnan(thresholds).any():
            continue
        limits = np.unique(thresholds)
        values = _one_in_each(criterion, grid[::way], curve[::way], limits.astype(float))
        met = np.searchsorted(limits, along(column, values)[:, feature].astype(limits.dtype))
        fresh = np.diff(met, prepend=-1) != 0
        values, met = values[fresh], met[fresh]
        complete = len(met) == np.ptp(met) + 1 or _straight(grid, curve) or criterion.count <= PROBES
        cells.axes[column] = Axis(values, bool(complete))
        left = np.searchsorted(met[::way], np.searchsorted(limits, thresholds), side="right")
        cells.column[nodes], cells.lower[nodes] = column, way < 0
        cells.cut[nodes] = left if way > 0 else len(values) - left
    return cells


def _straight(grid: Floats, curve: Floats) -> bool:
    line = np.interp(grid, grid[[0, -1]], curve[[0, -1]])
    return bool(np.abs(curve - line).max() <= 1e-12 * np.abs(curve).max())


def _one_in_each(criterion: Criterion, grid: Floats, curve: Floats, limits: Floats) -> Floats:
    """Legal values whose features lie between each two `limits`; `curve` is the rising feature of `grid`."""
    edges = np.unique(np.concatenate([curve[[0, -1]], limits]).clip(curve[0], curve[-1]))
    # A cell holds its upper edge, so in single precision even the thinnest is met from that side.
    inside, half = np.interp(edges[1:] - np.diff(edges) / 4, curve, grid), (criterion.step or 0) / 2
    return np.unique(criterion.snap(np.concatenate([inside - half, inside + half, grid])))


def sweep(trees: Averaged, cells: Cells, leaves: Floats, features: Floats, column: int) -> Floats:
    """Rows by cells. Each row goes down every tree once, taking both sides of any split on `column`."""
    axis, size = cells.axes[column], max(1, WALKERS // len(trees.roots))
    assert axis
    if len(features) > size:
        pieces = np.array_split(features, -(-len(features) // size))
        return np.concatenate([sweep(trees, cells, leaves, piece, column) for piece in pieces])
    width, flat = len(axis.values) + 1, features.astype(trees.threshold.dtype).ravel()
    row, node = np.repeat(np.arange(len(features)), len(trees.roots)), np.tile(trees.roots, len(features))
    # A walker covers the cells from `start` to before `end`, numbered through all the rows.
    offset, start, end = row * features.shape[1], row * width, (row + 1) * width - 1
    children, arrived = trees.children.ravel(), []
    while len(node):
        feature = trees.feature[node]
        if (leaf := feature < 0).any():
            done, inner = np.flatnonzero(leaf), np.flatnonzero(~leaf)
            arrived.append((node[done], start[done], end[done]))
            node, feature, offset, start, end = (a[inner] for a in (node, feature, offset, start, end))
        side = flat[offset + feature] > trees.threshold[node]
        fork = np.flatnonzero(cells.column[node] == column)
        forked = node[fork]
        cut = np.minimum(np.maximum(start[fork] // width * width + cells.cut[forked], start[fork]), end[fork])
        side[fork] = lower = cells.lower[forked]
        node = children[np.concatenate([2 * node + side, 2 * forked + 1 - lower])]
        offset, start, end = (
            np.concatenate(a) for a in ((offset, offset[fork]), (start, cut), (end, end[fork]))
        )
        end[fork] = cut
    node, start, end = (np.concatenate(a) for a in zip(*arrived, strict=True))
    rises, falls = (np.bincount(at, leaves[node], len(features) * width) for at in (start, end))
    return (rises - falls).reshape(-1, width)[:, :-1].cumsum(axis=1) / len(trees.roots)
