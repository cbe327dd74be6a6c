"""Going uphill along the criteria that have too many values to try, many climbers at once."""

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.search.objective import Objective

LONGEST_STEP = 0.7  # of a criterion's range
SHRINK, GROW = 0.2, 3.0  # the most that a step changes by
MOST_STEPS = 60


def ascend(
    objective: Objective,
    columns: Ints,
    climbers: Floats,
    signs: Floats,
    least: Floats,
    first_step: Floats | float,
) -> Floats:
    """Moves `climbers` in place, until each expects to gain less than its `least`, and gives their heights.

    Each criterion has its own step, aimed at where its last two slopes say that the slope will vanish.
    So a wide kernel and a narrow one, or a kink, need no common scale.
    """
    if not len(columns):
        return signs * objective.heights(climbers)
    low, high = objective.low[columns, None], objective.high[columns, None]
    heights, live = np.full(len(climbers), -np.inf), np.arange(len(climbers))
    # From here on a climber is a column of each array, which keeps numpy's inner loops long.
    places, before = climbers.T.copy(), np.zeros((len(columns), len(live)))
    steps = before + first_step
    for _ in range(MOST_STEPS):
        height, slope = _slopes(objective, columns, places.T, steps.T)
        height, slope, here = height * signs, slope.T * signs, places[columns]
        higher = height > heights[live]
        climbers[live[higher]], heights[live[higher]] = places.T[higher], height[higher]
        slope *= np.where(slope > 0, here < high, here > low)
        way, size = np.sign(slope), np.abs(slope)
        # By how much the slope has fallen, as seen from the way that the climber came.
        fall = np.maximum((before - slope) * np.sign(before), size / GROW + 1e-300)
        steps *= np.where(way * before == 0, 1, np.maximum(size / fall, SHRINK))
        np.minimum(steps, LONGEST_STEP, out=steps)
        places[columns] = objective.snap(columns[:, None], here + way * steps * (high - low))
        before, going = slope, np.flatnonzero(sum(size * steps) > least)
        if not len(going):
            break
        if len(going) < len(live):
            live, signs, least = live[going], signs[going], least[going]
            places, steps, before = (array.take(going, axis=1) for array in (places, steps, before))
    return heights


def _slopes(objective: Objective, columns: Ints, rows: Floats, steps: Floats) -> tuple[Floats, Floats]:
    if objective.surface:
        return objective.surface.slopes(rows, columns)
    # Differences over the climber's own step see past the treads of a staircase.
    reach, here = steps / 2 * (objective.high - objective.low)[columns], rows[:, columns]
    moved = np.concatenate([columns, columns, columns[:1]])
    tried = objective.snap(moved, np.concatenate([here - reach, here + reach, here[:, :1]], axis=1))
    heights = objective.move(objective.heights, rows, moved[None], tried)
    return heights[:, -1], (heights[:, len(columns) : -1] - heights[:, : len(columns)]) / steps
