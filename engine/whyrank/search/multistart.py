"""The best values of several criteria varied together, where they are too many to try them all.

Climbers start from the best of a pool of points. Each ascends its own hill, then jumps to any higher
one that it can see along a criterion. Where they end on many different hills, others may be unfound,
and a larger party sets out. No row's search depends on another's.
"""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.protocols import HasStartingPoints
from whyrank.search.ascent import ascend
from whyrank.search.line_search import FEW, line_peaks
from whyrank.search.objective import Objective, in_pieces

NEIGHBOURS = 4  # a point of the pool stands for a hill if it is higher than this many nearest to it
MOST_JUMPS = 12
# Shares of the relief, which is the range of the scores in the pool.
GAIN = 2e-4  # a climber stops when it gains less
APART = 5e-3  # hills differ in height by more
# Ruggedness is the count of hills past the first, times the squared relief as a share of the range.
RUGGED = 0.5  # calls for the larger party
USUAL_RELIEF = 0.5  # where the predictor does not tell its range
SHORT_STEP = 0.04  # of a criterion's range: a first step that stays on a narrow hill


@dataclass(frozen=True)
class Party:
    pool: int  # points for each criterion
    starts: int  # from the pool, for each criterion; half as many again come from landmarks
    first_step: float  # of a criterion's range

    def sizes(self, group: Ints) -> tuple[int, int]:
        return self.pool * min(len(group), 12), self.starts * min(len(group), 12)


SCOUTS, LARGER = Party(24, 2, 0.2), Party(160, 10, SHORT_STEP)


def climb(objective: Objective, rows: Floats, group: Ints, signs: Floats, hints: Floats) -> Floats:
    """Rows by searches by group. `hints` has that shape too, and holds a good guess for each search."""

    def send(party: Party, *arrays: Floats) -> Floats:
        cells = party.sizes(group)[1] * 3 * max(rows.shape[1], 4 * len(group))
        return in_pieces(partial(_climb, objective, group, party), cells, *arrays)

    found = send(SCOUTS, rows, signs, hints)
    if (rugged := found[..., -1] >= RUGGED).any():
        again = send(LARGER, rows[rugged.nonzero()[0]], signs[rugged, None], found[rugged, None, :-1])
        found[rugged] = again[:, 0]
    return found[..., :-1]


@lru_cache(maxsize=256)
def _pool(sizes: tuple[int, ...], count: int) -> tuple[Ints, Ints]:
    """Criteria by points, as positions on axes of these sizes; and the points' nearest neighbours."""
    random, last = np.random.default_rng(0), np.array(sizes)[:, None] - 1
    even = (random.permuted(np.tile(np.arange(count), (len(sizes), 1)), axis=1) + 0.5) / count
    # Extremes often lie on the faces and corners, which points spread evenly would never touch.
    stretch = np.where(last > FEW, np.resize([1, 1.5, 3, 1e9], count), 1)
    shares = np.clip(0.5 + (even - 0.5) * stretch, 0, 1)
    points = np.unique(np.minimum(shares * (last + 1), last).astype(np.intp), axis=1)
    spots = np.rint(points * 1000 / np.maximum(last, 1))  # whole, so that distances have no rounding
    distances = np.square(spots).sum(axis=0)[:, None] - 2 * spots.T @ spots
    nearest = np.empty((1 + NEIGHBOURS, len(distances)), dtype=np.intp)
    for neighbour in nearest:
        neighbour[:] = distances.argmin(axis=0)
        distances[neighbour, np.arange(len(distances))] = np.inf
    return points, nearest[1:]


def _highest(heights: Floats, count: int) -> Ints:
    return np.argsort(-heights, axis=-1)[..., :count]


def _set_out(
    objective: Objective, group: Ints, party: Party, rows: Floats, signs: Floats, hints: Floats
) -> tuple[Floats, Floats]:
    """The starts (rows by searches by climbers by group), and the relief seen from each row."""
    axes, (size, count) = [objective.axes[column].values for column in group], party.sizes(group)
    positions, neighbours = _pool(tuple(map(len, axes)), size)
    seeds = [hints, rows[:, None, group]]
    if isinstance(objective.predictor, HasStartingPoints):
        seeds.append(objective.predictor.starting_points(rows, group, objective.output, 2 * count))
    start = pooled = positions.shape[1]
    points = np.empty((len(group), len(rows), pooled + sum(seed.shape[1] for seed in seeds)))
    points[:, :, :pooled] = np.array([axis[at] for axis, at in zip(axes, positions, strict=True)])[:, None]
    points = points.transpose(1, 2, 0)
    for seed in seeds:
        points[:, start : start + seed.shape[1]], start = seed, start + seed.shape[1]
    heights = objective.vary(objective.heights, rows, group, points)
    relief = heights.max(axis=1) - heights.min(axis=1)
    signed = signs[:, :, None] * heights[:, None]
    pool = signed[..., :pooled]
    pool += (pool >= pool[..., neighbours].max(axis=2)) * relief[:, None, None]
    chosen = [_highest(pool, count), pooled + _highest(signed[..., pooled:], count // 2 + 1)]
    return points[np.arange(len(rows))[:, None, None], np.concatenate(chosen, axis=2)], relief


def _places(heights: Floats, gap: Floats) -> Ints:
    """Each climber's place in its team, from 1. One within `gap` of a higher has met it, and gets 0."""
    order = _highest(heights.reshape(len(gap), -1), len(heights))
    order += np.arange(0, len(heights), order.shape[1])[:, None]
    apart, ranked, places = np.ones(order.shape, dtype=bool), heights[order], np.empty(len(heights), np.intp)
    apart[:, 1:] = ranked[:, 1:] < ranked[:, :-1] - gap[:, None]
    places[order] = apart.cumsum(axis=1) * (apart & (ranked > -np.inf))
    return places


def _climb(
    objective: Objective, group: Ints, party: Party, rows: Floats, signs: Floats, hints: Floats
) -> Floats:
    """Rows by searches by the group's best values, followed by the ruggedness."""
    starts, relief = _set_out(objective, group, party, rows, signs, hints)
    team, relief = starts.shape[2], relief.repeat(signs.shape[1])  # a team makes one search
    climbers = rows.repeat(signs.shape[1] * team, axis=0)
    climbers[:, group] = starts.reshape(-1, len(group))
    sign, least = signs.repeat(team), (GAIN * relief).repeat(team)
    sloped = np.array([column for column in group if _sloped(objective, column)], dtype=np.intp)
    steps = np.where(np.arange(len(sign)) % team < party.sizes(group)[1], party.first_step, SHORT_STEP)
    heights = ascend(objective, sloped, climbers, sign, least, steps)

    places = _places(heights, 3 * GAIN * relief)
    jumping = (places > 0) & (places <= party.starts * (1 + len(group) - len(sloped)))
    if len(sloped) < len(group):
        heights[~jumping] = -np.inf  # they stand on no top, since some of their criteria never moved
    elif objective.surface:
        jumping &= (places.reshape(-1, team).max(axis=1) > 1).repeat(team)  # all agree: there is one hill
    live = np.flatnonzero(jumping)
    for _ in range(MOST_JUMPS):
        if not len(live):
            break
        peaks = line_peaks(objective, climbers[live], group, sign[live, None], rough=True)[:, 0]
        tempted = peaks[..., 1].max(axis=1) > (heights + 2 * least)[live]
        if not len(live := live[tempted]):
            break
        landed = _jump(objective, group, climbers[live], sign[live], peaks[tempted])
        reached = ascend(objective, sloped, landed, sign[live], least[live], SHORT_STEP)
        higher = reached > heights[live]
        live = live[higher]
        climbers[live], heights[live] = landed[higher], reached[higher]
        met = _places(heights, GAIN * relief)[live] == 0
        heights[live[met]], live = -np.inf, live[~met]

    hills = _places(heights, APART * relief).reshape(-1, team).max(axis=1)
    best = heights.reshape(-1, team).argmax(axis=1) + np.arange(0, len(heights), team)
    ruggedness = (hills - 1) * (relief if objective.surface else USUAL_RELIEF) ** 2
    return np.column_stack([climbers[best[:, None], group], ruggedness]).reshape(*signs.shape, -1)


def _sloped(objective: Objective, column: int) -> bool:
    """Whether a criterion has so many values, and so little is known of them, that slopes must lead."""
    known, criterion = objective.known[column], objective.criteria[column]
    return criterion.ordered and criterion.count > FEW and not (known and known.complete)


def _jump(objective: Objective, group: Ints, climbers: Floats, signs: Floats, peaks: Floats) -> Floats:
    """Each climber takes its best single move, or its best few, or all: whichever lands it highest."""
    rank = _highest(peaks[..., 1], len(group)).argsort(axis=1)
    taken = 2 ** np.arange((len(group) - 1).bit_length() + 1)
    tried = np.where(rank[:, None] < taken[:, None], peaks[:, None, :, 0], climbers[:, None, group])
    heights = signs[:, None] * objective.vary(objective.heights, climbers, group, tried)
    climbers[:, group] = tried[np.arange(len(tried)), heights.argmax(axis=1)]
    return climbers
