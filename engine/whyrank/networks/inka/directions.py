"""Holding a network to the declared directions, so that it cannot learn that dearer is better.

Outputs are linear in the coefficients, so "no lower here than there" is a linear constraint. Each round finds
the sweeps that fall most, and fits again with those falls forbidden.
"""

from collections.abc import Callable

import numpy as np

from whyrank.arrays import Floats
from whyrank.networks.inka.basis import Basis
from whyrank.networks.inka.network import Inka
from whyrank.networks.inka.sweeps import Probes, falls, scatter, stops
from whyrank.networks.regression import Regression

# Falls, as shares of the outcome's range: one that a trial lets pass, one that ends the mending after a
# failed trial, and one worth a constraint.
ALLOWED, AIMED, NOTICED = 0.004, 0.003, 0.001
MARGIN = 0.003  # the slope asked for where one fell, so that the sweeps beside it rise too
PROBES = 1_500  # fresh points in each trial
SUSPECTS = 6  # of the probes, those swept in a round for each criterion
MOST_ADDED = 60  # constraints in a round
MOST_ROUNDS = 30  # of any loop here
SOFTNESS = 1e-6  # of a constraint: keeps the equations solvable when two say the same


def bind(
    build: Callable[[Floats], Inka],
    basis: Basis,
    regression: Regression,
    examples: Floats,
    random: np.random.Generator,
) -> Inka:
    """The best fit that passes a trial: no fall from any example, nor from points that it has never met."""
    fit = Constrained(basis, regression)
    network, directions = build(fit.coefficients), basis.process.directions
    bound, values = np.flatnonzero(directions), stops(network, directions)
    for _ in range(MOST_ROUNDS):
        probes = Probes(network, scatter(network.criteria, examples, PROBES, random))
        starts, along = np.repeat(examples, len(bound), axis=0), np.tile(bound, len(examples))
        for turn in range(MOST_ROUNDS):
            slopes = (probes.slopes(network) * directions)[:, bound]
            steepest = np.argpartition(slopes, SUSPECTS, axis=0)[:SUSPECTS]
            rank, column = np.nonzero(np.take_along_axis(slopes, steepest, axis=0) < 0)
            starts = np.vstack([starts, probes.features[steepest[rank, column]]])
            along = np.append(along, bound[column])
            drops, tops, feet = falls(network, starts, along, values)
            if drops.max(initial=0) <= (AIMED if turn else ALLOWED):
                break
            wrong = np.argsort(-drops)[: min(MOST_ADDED, np.count_nonzero(drops > NOTICED))]
            starts, along = starts[wrong], along[wrong]
            fit.forbid(tops[wrong], feet[wrong])
            network = build(fit.coefficients)
        if not turn:
            break
    return network


class Constrained:
    """The likeliest coefficients under a growing set of constraints."""

    def __init__(self, basis: Basis, regression: Regression) -> None:
        self.basis, self.regression, self.noise = basis, regression, basis.process.noise
        self.coefficients = regression.coefficients(self.noise)
        self.rises, self.pushes = np.empty((0, len(self.coefficients))), np.empty(0)

    def forbid(self, tops: Floats, feet: Floats) -> None:
        """Fit again, with the output at each foot above that at its top."""
        rises = self.basis.design(feet) - self.basis.design(tops)
        self.rises = np.vstack([self.rises, rises / np.abs(feet - tops).sum(axis=1, keepdims=True)])
        free, doubt = self.regression.coefficients(self.noise), self.regression.doubt(self.noise)
        normals = self.rises @ doubt
        lengths = np.linalg.norm(normals, axis=1)
        normals /= lengths[:, None]
        least = (MARGIN - self.rises @ free[:, 0]) / lengths
        self.pushes = multipliers(normals, least, np.append(self.pushes, np.zeros(len(tops))))
        self.coefficients = free + doubt @ (self.pushes @ normals)[:, None]
        # What the directions forbid the network to fit is noise: fitted at any cost, it would warp the rest.
        self.noise = max(self.noise, self.regression.misfit(self.coefficients))


def multipliers(normals: Floats, least: Floats, pushes: Floats) -> Floats:
    """The `pushes` >= 0 for which `pushes @ normals` is the shortest v with `normals @ v >= least`.

    This is Lawson and Hanson's method. Unlike SciPy's, it can start from the last round's answer.
    """
    short = least - normals @ (pushes @ normals)
    for _ in range(MOST_ROUNDS):
        active = np.flatnonzero((pushes > 0) | (short > 0))
        gram = normals[active] @ normals[active].T + SOFTNESS * np.eye(len(active))
        now, pushes = pushes[active], np.zeros(len(pushes))
        while (negative := (aim := np.linalg.solve(gram, least[active])) < 0).any():
            reach = np.divide(now, now - aim, out=np.full(len(aim), np.inf), where=negative)
            kept = reach > reach.min()
            now = np.maximum(now + reach.min() * (aim - now), 0)
            active, now, gram = active[kept], now[kept], gram[kept][:, kept]
        pushes[active] = aim
        short = least - normals @ (pushes @ normals) - SOFTNESS * pushes
        if short.max() < 1e-3:  # of a deviation
            break
    return pushes
