"""The best values of several criteria varied together, where they are too many to try them all.

Climbers start from the best of a pool of points. Each ascends its own hill, then jumps to any higher
one that it can see along a criterion. No climber ever looks at another row, nor at a clock or a die.
"""

from functools import lru_cache, partial

import numpy as np

from whyrank.analysis.ascent import ascend
from whyrank.analysis.lines import FEW, line_peaks
from whyrank.analysis.terrain import Terrain, in_pieces
from whyrank.arrays import Floats, Ints
from whyrank.predictors.abilities import Landmarked

POOL = 24  # points for each criterion
NEIGHBOURS = 4  # a point of the pool stands for a hill if it is higher than this many nearest to it
MOST_JUMPS = 12
GAIN = 2e-4  # a climber stops when it gains less than this share of the pool's relief


def climb(terrain: Terrain, rows: Floats, group: Ints, signs: Floats, hints: Floats) -> Floats:
    """Rows by searches by group. `hints` has that shape too: each criterion's best value on its own."""
    cells = 2 * _starts(group) * max(rows.shape[1], 6 * len(group))
    return in_pieces(partial(_climb, terrain, group), cells, rows, signs, hints)


def _starts(group: Ints) -> int:
    return min(2 * len(group), 24)


@lru_cache(maxsize=256)
def _pool(sizes: tuple[int, ...]) -> tuple[Ints, Ints]:
    """Criteria by points, as positions on axes of these sizes; and the points' nearest neighbours."""
    random, last = np.random.default_rng(0), np.array(sizes)[:, None] - 1
    count = POOL * min(len(sizes), 16)
    even = (random.permuted(np.tile(np.arange(count), (len(sizes), 1)), axis=1) + 0.5) / count
    # Extremes often lie on the faces and corners, which points spread evenly would never touch.
    stretch = np.where(last > FEW, np.resize([1, 1.5, 3, 1e9], count), 1)
    shares = np.clip(0.5 + (even - 0.5) * stretch, 0, 1)
    points = np.unique(np.minimum(shares * (last + 1), last).astype(np.intp), axis=1)
    distances = np.zeros((points.shape[1], points.shape[1]))
    for share in points / np.maximum(last, 1):
        distances += np.square(share - share[:, None])
    return points, np.argsort(distances, axis=0, kind="stable")[1 : 1 + NEIGHBOURS]


def _highest(heights: Floats, count: int) -> Ints:
    return np.argsort(-heights, axis=-1)[..., :count]


def _set_out(
    terrain: Terrain, group: Ints, rows: Floats, signs: Floats, hints: Floats
) -> tuple[Floats, Floats]:
    """The starts (rows by searches by climbers by group), and the relief seen from each row."""
    axes, count = [terrain.axes[column].values for column in group], _starts(group)
    positions, neighbours = _pool(tuple(map(len, axes)))
    seeds = [hints, rows[:, None, group]]
    if isinstance(terrain.predictor, Landmarked):
        seeds.append(terrain.predictor.landmarks(rows, group, terrain.output))
    start = pooled = positions.shape[1]
    points = np.empty((len(group), len(rows), pooled + sum(seed.shape[1] for seed in seeds)))
    points[:, :, :pooled] = np.array([axis[at] for axis, at in zip(axes, positions, strict=True)])[:, None]
    points = points.transpose(1, 2, 0)
    for seed in seeds:
        points[:, start : start + seed.shape[1]], start = seed, start + seed.shape[1]
    heights = terrain.vary(terrain.heights, rows, group, points)
    relief = heights.max(axis=1) - heights.min(axis=1)
    signed = signs[:, :, None] * heights[:, None]
    pool = signed[..., :pooled]
    pool += (pool >= pool[..., neighbours].max(axis=2, initial=-np.inf)) * relief[:, None, None]
    chosen = np.concatenate(
        [_highest(pool, count), pooled + _highest(signed[..., pooled:], count // 2 + 1)], 2
    )
    return points[np.arange(len(rows))[:, None, None], chosen], relief


def _climb(terrain: Terrain, group: Ints, rows: Floats, signs: Floats, hints: Floats) -> Floats:
    starts, relief = _set_out(terrain, group, rows, signs, hints)
    team = starts.shape[2]  # the climbers of one search
    climbers = rows.repeat(signs.shape[1] * team, axis=0)
    climbers[:, group] = starts.reshape(-1, len(group))
    sign, least = signs.repeat(team), (GAIN * relief).repeat(signs.shape[1] * team)
    sloped = np.array([column for column in group if _sloped(terrain, column)], dtype=np.intp)
    heights = ascend(terrain, sloped, climbers, sign, least)
    firsts = np.arange(0, len(heights), team)
    # Climbers that met on one hill go on as one, and where all could ascend, only the best two need to.
    order = _highest(heights.reshape(-1, team), team) + firsts[:, None]
    apart = np.ones(order.shape, dtype=bool)
    apart[:, 1:] = heights[order[:, 1:]] < (heights - 3 * least)[order[:, :-1]]
    live = order[apart & (apart.cumsum(axis=1) <= (2 if len(sloped) == len(group) else team))]
    for _ in range(MOST_JUMPS):
        peaks = line_peaks(terrain, climbers[live], group, sign[live, None], rough=True)[:, 0]
        tempted = peaks[..., 1].max(axis=1) > (heights + 2 * least)[live]
        if not len(live := live[tempted]):
            break
        landed = _jump(terrain, group, climbers[live], sign[live], peaks[tempted])
        reached = ascend(terrain, sloped, landed, sign[live], least[live])
        higher = reached > heights[live]
        if not len(live := live[higher]):
            break
        climbers[live], heights[live] = landed[higher], reached[higher]
    best = heights.reshape(-1, team).argmax(axis=1) + firsts
    return climbers[best][:, group].reshape(*signs.shape, len(group))


def _sloped(terrain: Terrain, column: int) -> bool:
    """Whether a criterion has so many values, and so little is known of them, that slopes must lead."""
    known, criterion = terrain.known[column], terrain.criteria[column]
    return criterion.ordered and criterion.count > FEW and not (known and known.complete)


def _jump(terrain: Terrain, group: Ints, climbers: Floats, signs: Floats, peaks: Floats) -> Floats:
    """Each climber takes its best single move, or its best few, or all: whichever lands it highest."""
    rank = _highest(peaks[..., 1], len(group)).argsort(axis=1)
    taken = 2 ** np.arange((len(group) - 1).bit_length() + 1)
    tried = np.where(rank[:, None] < taken[:, None], peaks[:, None, :, 0], climbers[:, None, group])
    heights = signs[:, None] * terrain.vary(terrain.heights, climbers, group, tried)
    climbers[:, group] = tried[np.arange(len(tried)), heights.argmax(axis=1)]
    return climbers
