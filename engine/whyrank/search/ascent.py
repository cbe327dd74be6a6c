"""Projected gradient ascent from many points at once, with a secant step size for each coordinate."""

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.search.objective import Objective

LONGEST_STEP = 0.7  # of a criterion's range
SHRINK, GROW = 0.2, 3.0  # the most that a step changes by
MOST_STEPS = 60


def ascend(
    objective: Objective,
    columns: Ints,
    points: Floats,
    signs: Floats,
    least: Floats,
    first_step: Floats | float,
) -> Floats:
    """Moves `points` in place until each expects to gain less than its `least`, and gives their values.

    Each criterion's step is aimed at the zero of the secant through its last two derivatives, so a wide
    kernel and a narrow one, or a kink, need no common scale.
    """
    if not len(columns):
        return signs * objective.values(points)
    low, high = objective.low[columns, None], objective.high[columns, None]
    values, live = np.full(len(points), -np.inf), np.arange(len(points))
    # From here on a point is a column of each array, which keeps numpy's inner loops long.
    current, before = points.T.copy(), np.zeros((len(columns), len(live)))
    steps = before + first_step
    for _ in range(MOST_STEPS):
        value, gradient = _value_and_gradient(objective, columns, current.T, steps.T)
        value, gradient, here = value * signs, gradient.T * signs, current[columns]
        higher = value > values[live]
        points[live[higher]], values[live[higher]] = current.T[higher], value[higher]
        gradient *= np.where(gradient > 0, here < high, here > low)
        way, size = np.sign(gradient), np.abs(gradient)
        # By how much the gradient has fallen, in the direction of the last step.
        fall = np.maximum((before - gradient) * np.sign(before), size / GROW + 1e-300)
        steps *= np.where(way * before == 0, 1, np.maximum(size / fall, SHRINK))
        np.minimum(steps, LONGEST_STEP, out=steps)
        current[columns] = objective.snap(columns[:, None], here + way * steps * (high - low))
        before, going = gradient, np.flatnonzero(sum(size * steps) > least)
        if not len(going):
            break
        if len(going) < len(live):
            live, signs, least = live[going], signs[going], least[going]
            current, steps, before = (array.take(going, axis=1) for array in (current, steps, before))
    return values


def _value_and_gradient(
    objective: Objective, columns: Ints, rows: Floats, steps: Floats
) -> tuple[Floats, Floats]:
    if objective.surface:
        return objective.surface.value_and_gradient(rows, columns)
    # Central differences over the point's own step, so that a step function does not look flat.
    reach, here = steps / 2 * (objective.high - objective.low)[columns], rows[:, columns]
    moved = np.concatenate([columns, columns, columns[:1]])
    tried = objective.snap(moved, np.concatenate([here - reach, here + reach, here[:, :1]], axis=1))
    values = objective.values_along(rows, moved[None], tried)
    return values[:, -1], (values[:, len(columns) : -1] - values[:, : len(columns)]) / steps
