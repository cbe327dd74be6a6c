"""The best values of several criteria varied together, where they are too many to try them all.

Climbers start from the best of a pool of points. Each ascends its own hill, then jumps to any higher
one that it can see along a criterion. No climber ever looks at another row, nor at a clock or a die.
"""

from functools import lru_cache, partial

import numpy as np

from whyrank.analysis.lines import FEW, line_peaks
from whyrank.analysis.terrain import Terrain, in_pieces
from whyrank.arrays import Floats, Ints
from whyrank.predictors.abilities import Landmarked

NEIGHBOURS = 4  # a point of the pool stands for a hill if it is higher than this many nearest to it
FIRST_STEP = 0.1  # of a criterion's range
MOST_STEPS = 60
MOST_JUMPS = 12
GAIN = 1e-4  # a climber stops when it gains less than this share of the pool's relief


def climb(terrain: Terrain, rows: Floats, group: Ints, signs: Floats, hints: Floats) -> Floats:
    """Rows by searches by group. `hints` has that shape too: each criterion's best value on its own."""
    return in_pieces(partial(_climb, terrain, group), 2 * len(group) * _starts(group), rows, signs, hints)


def _starts(group: Ints) -> int:
    return min(2 * len(group), 24)


@lru_cache(maxsize=256)
def _pool(sizes: tuple[int, ...]) -> tuple[Ints, Ints]:
    """Points by criteria, as positions on axes of these sizes; and each point's nearest neighbours."""
    random, last = np.random.default_rng(0), np.array(sizes) - 1
    count = min(24 * len(sizes), 384)
    even = (random.permuted(np.tile(np.arange(count), (len(sizes), 1)), axis=1).T + 0.5) / count
    # Extremes often lie on the faces and corners, which points spread evenly would never touch.
    stretch = np.where(last > FEW, np.resize([1, 1.5, 3, 1e9], count)[:, None], 1)
    shares = np.clip(0.5 + (even - 0.5) * stretch, 0, 1)
    points = np.unique(np.minimum(shares * sizes, last).astype(np.intp), axis=0)
    distances = sum(np.square(np.subtract.outer(share, share)) for share in (points / np.maximum(last, 1)).T)
    return points, np.argsort(distances, axis=1, kind="stable")[:, 1 : 1 + NEIGHBOURS]


def _highest(heights: Floats, count: int) -> Ints:
    return np.argsort(-heights, axis=-1, kind="stable")[..., :count]


def _set_out(
    terrain: Terrain, group: Ints, rows: Floats, signs: Floats, hints: Floats
) -> tuple[Floats, Floats]:
    """The starts (rows by searches by climbers by group), and the relief seen from each row."""
    axes, count = [terrain.axes[column].values for column in group], _starts(group)
    positions, neighbours = _pool(tuple(map(len, axes)))
    pool = np.stack([axis[position] for axis, position in zip(axes, positions.T, strict=True)], axis=1)
    seeds = [hints, rows[:, None, group]]
    if isinstance(terrain.predictor, Landmarked):
        seeds.append(terrain.predictor.landmarks(rows, group, terrain.output))
    points = np.concatenate([np.broadcast_to(p, (len(rows), *p.shape[1:])) for p in [pool[None], *seeds]], 1)
    heights = terrain.vary(terrain.heights, rows, group, points)
    relief = np.ptp(heights, axis=1)
    signed = signs[:, :, None] * heights[:, None]
    pooled, seeded = signed[..., : len(pool)], signed[..., len(pool) :]
    tops = pooled >= pooled[..., neighbours.T].max(axis=2, initial=-np.inf)
    chosen = [
        _highest(pooled + tops * relief[:, None, None], count),
        len(pool) + _highest(seeded, count // 2 + 1),
    ]
    return points[np.arange(len(rows))[:, None, None], np.concatenate(chosen, axis=2)], relief


def _climb(terrain: Terrain, group: Ints, rows: Floats, signs: Floats, hints: Floats) -> Floats:
    starts, relief = _set_out(terrain, group, rows, signs, hints)
    team = starts.shape[2]  # the climbers of one search
    climbers = np.repeat(rows, signs.shape[1] * team, axis=0)
    climbers[:, group] = starts.reshape(-1, len(group))
    sign, least = np.repeat(signs, team), np.repeat(GAIN * relief, signs.shape[1] * team)
    sloped = np.array([column for column in group if _sloped(terrain, column)], dtype=np.intp)
    heights = _ascend(terrain, sloped, climbers, sign, least)
    # Climbers that met on one hill go on as one, and where all could ascend, only the best need to.
    order = _highest(heights.reshape(-1, team), team) + np.arange(0, len(heights), team)[:, None]
    apart = np.diff(heights[order], axis=1, prepend=np.inf) < -3 * least[order]
    live = order[apart & (apart.cumsum(axis=1) <= (2 if len(sloped) == len(group) else team))]
    for _ in range(MOST_JUMPS):
        landed, reached = _jump(terrain, group, climbers[live], sign[live])
        gain = reached - heights[live]
        climbers[live[gain > 0]], heights[live[gain > 0]] = landed[gain > 0], reached[gain > 0]
        going = gain > least[live]
        live, landed = live[going], landed[going]
        if not len(live):
            break
        if len(sloped):
            heights[live] = _ascend(terrain, sloped, landed, sign[live], least[live])
            climbers[live] = landed
    best = heights.reshape(-1, team).argmax(axis=1) + np.arange(0, len(heights), team)
    return climbers[best][:, group].reshape(*signs.shape, len(group))


def _sloped(terrain: Terrain, column: int) -> bool:
    """Whether a criterion has so many values, and so little is known of them, that slopes must lead."""
    known, criterion = terrain.known[column], terrain.criteria[column]
    return criterion.ordered and criterion.count > FEW and not (known and known.complete)


def _slopes(terrain: Terrain, columns: Ints, rows: Floats, steps: Floats) -> tuple[Floats, Floats]:
    if terrain.surface:
        return terrain.surface.slopes(rows, columns)
    # Differences over the climber's own step see past the treads of a staircase.
    reach, here = steps * (terrain.high - terrain.low)[columns], rows[:, columns]
    moved = np.concatenate([columns, columns, columns[:1]])
    tried = terrain.snap(moved, np.concatenate([here - reach, here + reach, here[:, :1]], axis=1))
    heights = terrain.move(terrain.heights, rows, moved[None], tried)
    height, below, above = heights[:, -1:], heights[:, : len(columns)], heights[:, len(columns) : -1]
    return height[:, 0], (above - below) / (2 * steps)


def _ascend(terrain: Terrain, columns: Ints, climbers: Floats, signs: Floats, least: Floats) -> Floats:
    """Moves `climbers` uphill, in place, and gives their heights.

    Each criterion has its own step, which grows until its slope turns and then shrinks to the secant's,
    so that a wide kernel and a narrow one, or a kink, need no common scale.
    """
    if not len(columns):
        return signs * terrain.heights(climbers)
    low, high = terrain.low[columns], terrain.high[columns]
    heights, live, rows = np.full(len(climbers), -np.inf), np.arange(len(climbers)), climbers.copy()
    steps, before = np.full((len(rows), len(columns)), FIRST_STEP), np.zeros((len(rows), len(columns)))
    for _ in range(MOST_STEPS):
        height, slope = _slopes(terrain, columns, rows, steps)
        height, slope, here = height * signs[live], slope * signs[live, None], rows[:, columns]
        higher = height > heights[live]
        climbers[live[higher]], heights[live[higher]] = rows[higher], height[higher]
        slope *= np.where(slope > 0, here < high, here > low)
        turn, size = slope * before, np.abs(slope)
        secant = np.minimum(np.maximum(size / (np.abs(before - slope) + 1e-300), 0.25), 1.8)
        steps = np.minimum(
            steps * np.where(turn == 0, 1, np.where((turn > 0) & (size > np.abs(before)), 1.8, secant)), 0.5
        )
        rows[:, columns] = terrain.snap(columns, here + np.sign(slope) * steps * (high - low))
        going = (size * steps).sum(axis=1) > least[live]
        live, rows, steps, before = live[going], rows[going], steps[going], slope[going]
        if not len(live):
            break
    return heights


def _jump(terrain: Terrain, group: Ints, climbers: Floats, signs: Floats) -> tuple[Floats, Floats]:
    """Where each lands, and how high, on taking the best of its single moves, or the best two, or more."""
    peaks = line_peaks(terrain, climbers, group, signs[:, None], rough=True)[:, 0]
    rank = _highest(peaks[..., 1], len(group)).argsort(axis=1)
    taken = np.unique(np.geomspace(1, len(group), 6).round())
    tried = np.where(rank[:, None] < taken[:, None], peaks[:, None, :, 0], climbers[:, None, group])
    heights = signs[:, None] * terrain.vary(terrain.heights, climbers, group, tried)
    climbers[:, group] = tried[np.arange(len(tried)), heights.argmax(axis=1)]
    return climbers, heights.max(axis=1)
