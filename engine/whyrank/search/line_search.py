"""The best value of each criterion when it alone is varied.

`signs` is rows by searches: 1 seeks the highest score and -1 the lowest. Each way of searching gives
"peaks", rows by searches by columns by two: the best value, and its score times the sign.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.search.objective import Objective, in_pieces

FEW = 16  # values of an axis that a rough search tries
FEW_KNOWN = 96  # the same, where the predictor has said that they matter
HILLS = 3  # local peaks of a grid that are looked at more closely
ZOOMS = 4
ZOOM = np.array([-3, -2, -1, 1, 2, 3]) / 4  # each round narrows the gaps fourfold
NODES = np.array([7, 9, 13, 17, 25, 33, 49, 65, 97, 129, 193, 257, 513, 1025])
ROUGH_DEGREE = 97


def line_peaks(
    objective: Objective, rows: Floats, columns: Ints, signs: Floats, rough: bool = False
) -> Floats:
    """A `rough` search serves a climb, which needs only to be shown the right hill."""
    ways: dict[Callable[..., Floats], list[int]] = {}
    scan, interpolate = partial(_scan, rough=rough), partial(_interpolate, rough=rough)
    for place, column in enumerate(columns):
        axis = objective.axes[column]
        listed = axis.complete and not (rough and len(axis.values) > FEW)
        way: Callable[..., Floats] = scan
        if objective.sweeper and objective.known[column]:
            way = _sweep
        elif objective.surface and objective.criteria[column].ordered and not listed:
            way = interpolate
        ways.setdefault(way, []).append(place)
    peaks = np.empty((*signs.shape, len(columns), 2))
    for way, places in ways.items():
        cells = sum(len(objective.axes[column].values) for column in columns[places])
        peaks[:, :, places] = in_pieces(partial(way, objective, columns[places]), cells, rows, signs)
    return peaks


def _best(grids: Iterable[Floats], curves: Iterable[Floats], signs: Floats) -> Floats:
    """The peaks of `curves`, each of which is rows by the values of its grid."""
    peaks = []
    for grid, curve in zip(grids, curves, strict=True):
        best = np.where(signs > 0, curve.argmax(axis=1)[:, None], curve.argmin(axis=1)[:, None])
        peaks.append((grid[best], signs * curve[np.arange(len(curve))[:, None], best]))
    return np.array(peaks).transpose(2, 3, 0, 1)


def _sweep(objective: Objective, columns: Ints, rows: Floats, signs: Floats) -> Floats:
    assert objective.sweeper
    curves = objective.sweeper.sweep(rows, list(columns), objective.output)
    return _best((objective.axes[column].values for column in columns), curves, signs)


def _scan(objective: Objective, columns: Ints, rows: Floats, signs: Floats, rough: bool) -> Floats:
    """Tries the values of every axis in one batch, then looks between them where they are not complete."""
    grids = [_thinned(objective, column) if rough else objective.axes[column].values for column in columns]
    sizes = [len(grid) for grid in grids]
    # Only the predictor's own figures can make an enumeration exact.
    measure = objective.scores if objective.surface and not rough else objective.heights
    heights = objective.move(measure, rows, np.repeat(columns, sizes)[None], np.concatenate(grids)[None])
    curves = [heights[:, end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    peaks = _best(grids, curves, signs)
    gapped = [place for place, column in enumerate(columns) if not objective.axes[column].complete]
    if gapped and not rough:
        hills = np.stack([_hills(grids[place], curves[place], signs) for place in gapped], axis=2)
        peaks[:, :, gapped] = _zoom(objective, columns[gapped], rows, signs, hills)
    return peaks


def _thinned(objective: Objective, column: int) -> Floats:
    values, most = objective.axes[column].values, FEW_KNOWN if objective.known[column] else FEW
    if len(values) <= most or not objective.criteria[column].ordered:
        return values
    return values[np.arange(most + 1) * (len(values) - 1) // most]


def _hills(grid: Floats, curves: Floats, signs: Floats) -> Floats:
    """Rows by searches by the highest local peaks by four: value, height, and the gaps on each side.

    Where there are too few peaks, the rest have a height of minus infinity.
    """
    heights = signs[:, :, None] * curves[:, None]
    rises = heights[..., 1:] > heights[..., :-1]
    heights[..., 1:][~rises] = -np.inf
    heights[..., :-1][rises] = -np.inf
    gaps = np.nan_to_num(np.pad(np.diff(grid), 1), posinf=0)  # nothing lies next to MISSING
    hills = np.empty((*signs.shape, HILLS, 4))
    row, search = np.arange(len(signs))[:, None], np.arange(signs.shape[1])
    for hill in range(HILLS):
        best = heights.argmax(axis=2)
        hills[:, :, hill] = np.stack([grid[best], heights[row, search, best], gaps[best], gaps[best + 1]], -1)
        heights[row, search, best] = -np.inf
    return hills


def _zoom(objective: Objective, columns: Ints, rows: Floats, signs: Floats, hills: Floats) -> Floats:
    real = np.nonzero(hills[..., 1] > -np.inf)
    rows, sign, column = rows[real[0]], signs[real[:2]][:, None], columns[real[2], None]
    value, height, left, right = hills[real].T
    each = np.arange(len(rows))
    for _ in range(ZOOMS):
        tried = objective.snap(
            column, value[:, None] + ZOOM * np.where(ZOOM < 0, left[:, None], right[:, None])
        )
        heights = sign * objective.move(objective.heights, rows, column, tried)
        best = heights.argmax(axis=1)
        higher = heights[each, best] > height
        value, height = np.where(higher, (tried[each, best], heights[each, best]), (value, height))
        left, right = np.where(higher, np.where(ZOOM[best] < 0, left, right), (left, right)) / 4
    hills[..., 0][real], hills[..., 1][real] = value, height
    highest = hills[..., 1].argmax(axis=-1)[..., None, None]
    return np.take_along_axis(hills[..., :2], highest, axis=-2)[..., 0, :]


@cache
def _chebyshev(count: int) -> tuple[Floats, Floats, Floats]:
    """`count` nodes on 0..1, a finer grid, and the matrix that takes heights from the one to the other."""
    coarse, fine = np.linspace(np.pi, 0, count), np.linspace(np.pi, 0, max(96, 6 * (count - 1)) + 1)
    orders = np.arange(count)[:, None]
    spread = np.linalg.solve(np.cos(orders * coarse), np.cos(orders * fine))
    return (1 + np.cos(coarse)) / 2, (1 + np.cos(fine)) / 2, spread


def _interpolate(objective: Objective, columns: Ints, rows: Floats, signs: Floats, rough: bool) -> Floats:
    """A smooth curve is known all along from its heights at a few Chebyshev nodes."""
    assert objective.surface
    degrees = objective.surface.degrees(rows, columns)
    counts = NODES[NODES.searchsorted(np.minimum(degrees, ROUGH_DEGREE if rough else NODES[-1]))]
    peaks = np.empty((*signs.shape, len(columns), 2))
    for count in set(counts.ravel().tolist()):
        row, place = np.nonzero(counts == count)
        curves = partial(_curve_peaks, objective, count)
        peaks[row, :, place] = in_pieces(curves, 8 * count, rows[row], columns[place, None], signs[row])
    peaks[..., 0] = objective.snap(columns, peaks[..., 0])
    return peaks


def _curve_peaks(objective: Objective, count: int, rows: Floats, columns: Ints, signs: Floats) -> Floats:
    """Each row has a column of its own."""
    nodes, grid, spread = _chebyshev(count)
    low, high = objective.low[columns], objective.high[columns]
    heights = objective.move(objective.heights, rows, columns, low + (high - low) * nodes)
    # A product for each curve, since one for all would round differently from batch to batch.
    peaks = _best([grid], [(heights[:, None] @ spread)[:, 0]], signs)[:, :, 0]
    peaks[..., 0] = low * (1 - peaks[..., 0]) + high * peaks[..., 0]
    return peaks
