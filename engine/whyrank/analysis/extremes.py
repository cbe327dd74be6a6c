"""The lowest and highest score that a group of criteria can give, with the others held fixed.

Each method only proposes values: rows by two (for the lowest, for the highest) by the group's criteria.
The figures are then the predictor's own scores for them, so a range is never wider than the truth.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np

from whyrank.analysis.climbing import climb
from whyrank.analysis.lines import line_peaks
from whyrank.analysis.terrain import SIGNS, Terrain, copies, in_pieces, measured
from whyrank.arrays import Bools, Floats, Ints
from whyrank.errors import WhyrankError
from whyrank.predictors.abilities import Centred, Predictor
from whyrank.spec import Criterion
from whyrank.spec.spec import pick
from whyrank.training.sampling import draw

MOST_ENUMERATED = 4096  # combinations of values
MOST_LINES = 64  # combinations from each of which a smooth predictor is followed along one more criterion
SAMPLES = 1000  # of the Monte-Carlo method

Group = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Extremes:
    """Each is rows by groups."""

    low: Floats
    high: Floats
    exact: Bools  # enumerated or in closed form, rather than the best that a search found


def find_extremes(
    predictor: Predictor,
    output: int,
    criteria: tuple[Criterion, ...],
    rows: Floats,
    groups: Sequence[Group],
    method: str = "search",
) -> Extremes:
    """A range holds the row's own score, and the range of every other group that lies within its group."""
    propose = pick("method", method, METHODS)
    terrain = Terrain(predictor, output, criteria)
    ordered = [tuple(sorted(set(group))) for group in groups]
    distinct = {group: place for place, group in enumerate(dict.fromkeys(ordered))}
    sets = [set(group) for group in distinct]
    within = [[place for place, part in enumerate(sets) if part <= whole] for whole in sets]

    def piece(rows: Floats) -> Floats:
        scores = measured(
            terrain.scores, _trials(rows, list(distinct), propose(terrain, rows, list(distinct)))
        ).T
        ends = np.array([np.minimum(scores[1::2], scores[0]), np.maximum(scores[2::2], scores[0])])
        for whole, parts in enumerate(within):
            if len(parts) > 1:
                ends[:, whole] = ends[0, parts].min(axis=0), ends[1, parts].max(axis=0)
        return ends[:, [distinct[group] for group in ordered]].transpose(2, 0, 1)

    cells = (1 + 2 * len(distinct)) * len(criteria)
    ends = in_pieces(piece, cells, rows) if len(rows) and groups else np.empty((len(rows), 2, len(groups)))
    exact = [propose is _search and _is_exact(terrain, group) for group in ordered]
    return Extremes(ends[:, 0], ends[:, 1], np.tile(np.array(exact, dtype=bool), (len(rows), 1)))


def extreme_rows(
    predictor: Predictor, output: int, criteria: tuple[Criterion, ...], rows: Floats, group: Group
) -> tuple[Floats, Floats]:
    """`rows` with the values of `group` that give the lowest score, and with those that give the highest."""
    terrain, groups = Terrain(predictor, output, criteria), [tuple(sorted(set(group)))]

    def piece(rows: Floats) -> Floats:
        trials = _trials(rows, groups, _search(terrain, rows, groups))
        scores = measured(terrain.scores, trials)
        best = np.stack([scores.argmin(axis=1), scores.argmax(axis=1)], axis=1)
        return trials.transpose(1, 2, 0)[np.arange(len(rows))[:, None], best]

    ends = in_pieces(piece, 32 * len(criteria), rows) if len(rows) else np.empty((0, 2, len(criteria)))
    return ends[:, 0], ends[:, 1]


def _trials(rows: Floats, groups: Sequence[Group], proposals: Sequence[Floats]) -> Floats:
    """Each row as it is, then with each group's two proposals."""
    trials = copies(rows, 1 + 2 * len(groups))
    for place, (group, values) in enumerate(zip(groups, proposals, strict=True)):
        trials[list(group), :, 1 + 2 * place : 3 + 2 * place] = values.transpose(2, 0, 1)
    return trials


def _unsettled(terrain: Terrain, group: Group) -> list[int]:
    """The criteria whose best values depend on the row."""
    return [column for column in group if not terrain.axes[column].ends]


def _is_exact(terrain: Terrain, group: Group) -> bool:
    free = _unsettled(terrain, group)
    few = len(free) == 1 or _size(terrain, free) <= MOST_ENUMERATED
    return few and all(terrain.axes[column].complete for column in free)


def _search(terrain: Terrain, rows: Floats, groups: Sequence[Group]) -> list[Floats]:
    signs = np.tile(SIGNS, (len(rows), 1))
    alone = np.empty((len(rows), 2, rows.shape[1]))  # each criterion's best values on its own
    alone[:] = np.transpose([axis.ends or (0, 0) for axis in terrain.axes])
    if used := _unsettled(terrain, tuple(sorted(set().union(*groups)))):
        alone[:, :, used] = line_peaks(terrain, rows, np.array(used), signs)[..., 0]
    proposals = []
    for group in groups:
        free, ends = _unsettled(terrain, group), alone
        if free and len(group) > 1:
            ends = np.repeat(rows[:, None], 2, axis=1)
            ends[:, :, group] = alone[:, :, group]
            if len(free) == len(group):
                ends[:, :, free] = _together(terrain, rows, free, signs, alone[:, :, free])
            else:  # the settled criteria stand at one end for the lowest, and at the other for the highest
                both, hints = ends.reshape(2 * len(rows), -1), alone[:, :, free].reshape(-1, 1, len(free))
                found = _together(terrain, both, free, signs.reshape(-1, 1), hints)
                ends[:, :, free] = found.reshape(len(rows), 2, -1)
        proposals.append(ends[:, :, group])
    return proposals


def _together(terrain: Terrain, rows: Floats, free: list[int], signs: Floats, hints: Floats) -> Floats:
    group, exact = np.array(free), _is_exact(terrain, tuple(free))
    if len(group) == 1:
        return line_peaks(terrain, rows, group, signs)[..., 0]
    if exact or (all(terrain.known[column] for column in free) and _size(terrain, free) <= MOST_ENUMERATED):
        hints = _best_of(terrain, rows, group, _lattice(terrain, free), signs)
    if exact:
        return hints
    *others, longest = sorted(free, key=lambda column: terrain.criteria[column].count)
    listed = all(terrain.axes[column].complete for column in others)
    if terrain.surface and listed and _size(terrain, others) <= MOST_LINES:
        return _best_line(terrain, rows, others, longest, signs)[..., group]
    return climb(terrain, rows, group, signs, hints)


def _size(terrain: Terrain, columns: list[int]) -> int:
    return prod(len(terrain.axes[column].values) for column in columns)


def _lattice(terrain: Terrain, columns: list[int]) -> Floats:
    """Every combination of the axes' values, by columns."""
    grids = np.meshgrid(*(terrain.axes[column].values for column in columns), indexing="ij")
    return np.reshape(grids, (len(columns), -1)).T


def _best_line(terrain: Terrain, rows: Floats, others: list[int], column: int, signs: Floats) -> Floats:
    """Rows by searches by criteria: the best along `column`, from every combination of the `others`."""
    lattice = _lattice(terrain, others)

    def piece(rows: Floats, signs: Floats) -> Floats:
        starts, sign = rows.repeat(len(lattice), axis=0), signs.repeat(len(lattice), axis=0)
        starts[:, others] = np.tile(lattice, (len(rows), 1))
        ends = starts[:, None].repeat(signs.shape[1], axis=1)
        ends[..., column] = line_peaks(terrain, starts, np.array([column]), sign)[..., 0, 0]
        heights = sign * terrain.heights(ends.reshape(sign.size, -1)).reshape(sign.shape)
        best = heights.reshape(len(rows), len(lattice), -1).argmax(axis=1)
        return ends[best + np.arange(0, len(starts), len(lattice))[:, None], np.arange(signs.shape[1])]

    return in_pieces(piece, 8 * len(lattice) * rows.shape[1], rows, signs)


def _best_of(terrain: Terrain, rows: Floats, group: Ints, points: Floats, signs: Floats) -> Floats:
    def piece(rows: Floats, signs: Floats) -> Floats:
        scores = terrain.vary(terrain.scores, rows, group, points[None])
        return points[(signs[:, :, None] * scores[:, None]).argmax(axis=2)]

    return in_pieces(piece, len(points), rows, signs)


def _sample(
    source: Callable[[Terrain], Floats], terrain: Terrain, rows: Floats, groups: Sequence[Group]
) -> list[Floats]:
    """The paper's methods: the best of one set of alternatives, which lend their values to every group."""
    points = source(terrain)
    columns = [np.array(group, dtype=np.intp) for group in groups]
    return [_best_of(terrain, rows, group, points[:, group], SIGNS[None]) for group in columns]


def _centroids(terrain: Terrain) -> Floats:
    if not isinstance(terrain.predictor, Centred):
        raise WhyrankError(
            'the method "centroids" needs an INKA network, and this model is not one. '
            'Expected "search" or "monte-carlo".'
        )
    return terrain.predictor.centroid_rows


def _random(terrain: Terrain) -> Floats:
    return draw(terrain.criteria, SAMPLES, np.random.default_rng(0))


METHODS: dict[str, Callable[[Terrain, Floats, Sequence[Group]], list[Floats]]] = {
    "search": _search,
    "centroids": partial(_sample, _centroids),
    "monte-carlo": partial(_sample, _random),
}
