"""Holding a network to the declared directions, so that it cannot learn that dearer is better.

A slope is linear in the coefficients, so a direction at a point is a linear constraint. Each round looks for
the points where the network goes most against a direction, and fits again with those forbidden.
"""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats
from whyrank.predictors.coding import encode, owners
from whyrank.spec import Criterion
from whyrank.training.basis import Basis
from whyrank.training.regression import Regression

ALLOWED = 0.003  # the slope against a direction that is let pass, in outcome ranges per criterion range
PROBES = 600  # points tried in a round
SUSPECTS = 4  # constraints added for each criterion in a round
CALM_ROUNDS = 2  # in a row that must find nothing
MOST_ROUNDS = 40
SOFTNESS = 1e-6  # of a constraint: keeps the equations solvable when two say the same


def scatter(
    criteria: Sequence[Criterion], features: Floats, count: int, random: np.random.Generator
) -> Floats:
    """Some of `features` with one criterion, several or all drawn afresh, often at an end of the range."""
    low, high, ordered = np.array([(c.low, c.high, c.ordered) for c in criteria]).T
    draws = random.random((count, len(criteria)))
    numbers = np.clip(1.4 * draws - 0.2, 0, 1) * (high - low) + low
    fresh = encode(criteria, np.where(ordered, numbers, np.floor(draws * (high + 1))))
    turns = random.random(draws.shape)
    redrawn = turns <= np.maximum(random.random((count, 1)) ** 2, turns.min(axis=1, keepdims=True))
    return np.where(redrawn[:, owners(criteria)], fresh, features[random.integers(len(features), size=count)])


def bind(
    criteria: Sequence[Criterion],
    basis: Basis,
    regression: Regression,
    examples: Floats,
    level: float,
    directions: Floats,
    random: np.random.Generator,
) -> Floats:
    """The coefficients that fit best among those that keep the directions. `level` is added to the output."""
    noise = basis.process.noise
    coefficients = regression.coefficients(noise)
    constraints = np.empty((0, len(coefficients)))
    bound = np.flatnonzero(directions)
    suspects, calm = examples[:PROBES], 0
    for _ in range(MOST_ROUNDS):
        probes = np.vstack(
            [
                suspects,
                scatter(criteria, examples, PROBES, random),
                scatter(criteria, suspects, PROBES, random),
            ]
        )
        outputs, slopes = basis.outputs_and_slopes(probes, coefficients[:, 0])
        slopes = (slopes * directions)[:, bound]
        slopes[np.abs(outputs + level - 0.5) > 0.52] = np.inf  # scores are clipped there
        worst = np.argpartition(slopes, SUSPECTS, axis=0)[:SUSPECTS]
        suspects = probes[worst.ravel()]
        lowest = np.take_along_axis(slopes, worst, axis=0).ravel()
        calm = calm + 1 if lowest.min() > -ALLOWED else 0
        if calm == CALM_ROUNDS:
            break
        if calm:
            continue
        along = np.tile(bound, SUSPECTS)[lowest < 0]
        new = basis.slope_design(suspects[lowest < 0], along) * directions[along, None]
        constraints = np.vstack([constraints, new])
        coefficients = constrained(regression, noise, constraints, coefficients)
        # What the directions forbid the network to fit is noise: fitted at any cost, it would warp the rest.
        noise = max(noise, regression.misfit(coefficients))
    return coefficients


def constrained(regression: Regression, noise: float, constraints: Floats, start: Floats) -> Floats:
    """The likeliest coefficients for which no row of `constraints` gives less than zero."""
    free, doubt = regression.coefficients(noise), regression.doubt(noise)
    normals = constraints @ doubt
    lengths = np.linalg.norm(normals, axis=1)
    guess = doubt.T @ (start - free)[:, 0] / np.square(doubt).sum(axis=0)
    step = shortest(normals / lengths[:, None], -constraints @ free[:, 0] / lengths, guess)
    return free + doubt @ step[:, None]


def shortest(normals: Floats, least: Floats, point: Floats) -> Floats:
    """The shortest vector with `normals @ vector >= least`, by Newton's method on the squared shortfalls."""
    fractions = 0.5 ** np.arange(0, 24, 0.5)
    for _ in range(100):
        short = least - normals @ point
        active = normals[short > 0]
        pushes = np.linalg.solve(active @ active.T + SOFTNESS * np.eye(len(active)), least[short > 0])
        step = pushes @ active - point
        gains = normals @ step
        if np.array_equal(short > gains, short > 0):
            return point + step
        costs = np.square(np.maximum(short - fractions[:, None] * gains, 0)).sum(axis=1) / SOFTNESS
        costs += fractions * (2 * point @ step + fractions * (step @ step))
        point = point + fractions[np.argmin(costs)] * step
    return point
