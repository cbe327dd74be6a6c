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
from whyrank.networks.regression import Gaussian

# Falls, as shares of the outcome's range: one that a trial lets pass, one that ends the mending after a
# failed trial, and one worth a constraint.
ALLOWED, AIMED, NOTICED = 0.004, 0.003, 0.001
MARGIN = 0.003  # the slope asked for where one fell, so that the sweeps beside it rise too
PROBES = 1_500  # fresh points in each trial
SUSPECTS = 6  # of the probes, those swept in a round for each criterion
MOST_ADDED = 60  # constraints in a round
MOST_ROUNDS = 30  # of any loop here
SOFTNESS = 1e-6  # of a constraint: keeps the equations solvable when two say the same


class Constrained:
    """The most probable coefficients under a growing set of constraints.

    `revised` gives the posterior anew, from coefficients that the constraints have moved.
    """

    def __init__(
        self, basis: Basis, posterior: Gaussian, revised: Callable[[Floats], Gaussian] | None = None
    ) -> None:
        self.basis, self.posterior, self.revised = basis, posterior, revised
        self.coefficients = posterior.mean
        self.differences = np.empty((0, len(self.coefficients)))
        self.rises = self.multipliers = np.empty(0)

    def require(self, lower: Floats, higher: Floats, rises: Floats | float) -> None:
        """Fit again, with the output at each of `higher` above that at its `lower` by at least its rise."""
        differences = self.basis.design(higher) - self.basis.design(lower)
        self.differences = np.vstack([self.differences, differences])
        self.rises = np.append(self.rises, np.broadcast_to(rises, len(lower)))
        mean, root = self.posterior
        normals = self.differences @ root
        lengths = np.linalg.norm(normals, axis=1)
        normals /= lengths[:, None]
        least = (self.rises - self.differences @ mean[:, 0]) / lengths
        self.multipliers = least_distance(normals, least, np.append(self.multipliers, np.zeros(len(lower))))
        self.coefficients = mean + root @ (self.multipliers @ normals)[:, None]
        if self.revised:
            self.posterior = self.revised(self.coefficients)


def bind(
    build: Callable[[Floats], Inka],
    fit: Constrained,
    examples: Floats,
    random: np.random.Generator,
    lenient: bool = False,
) -> Inka:
    """The best fit that passes a trial: no fall from any example, nor from points that it has never met.

    If `lenient`, a sweep that fell need not rise, and may still fall by less than is noticed.
    """
    network, directions = build(fit.coefficients), fit.basis.prior.directions
    if not directions.any():
        return network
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
            distances = np.abs(feet - tops)[wrong].sum(axis=1)
            fit.require(tops[wrong], feet[wrong], -NOTICED if lenient else MARGIN * distances)
            network = build(fit.coefficients)
        if not turn:
            break
    return network


def least_distance(normals: Floats, least: Floats, multipliers: Floats) -> Floats:
    """The Lagrange multipliers, which times `normals` give the shortest v with `normals @ v >= least`.

    This is Lawson and Hanson's non-negative least squares, started from the last round's `multipliers`,
    which SciPy's cannot be. `benchmarks/learning.py solvers` times both.
    """
    short = least - normals @ (multipliers @ normals)
    for _ in range(MOST_ROUNDS):
        active = np.flatnonzero((multipliers > 0) | (short > 0))
        gram = normals[active] @ normals[active].T + SOFTNESS * np.eye(len(active))
        now, multipliers = multipliers[active], np.zeros(len(multipliers))
        while (negative := (aim := np.linalg.solve(gram, least[active])) < 0).any():
            reach = np.divide(now, now - aim, out=np.full(len(aim), np.inf), where=negative)
            kept = reach > reach.min()
            now = np.maximum(now + reach.min() * (aim - now), 0)
            active, now, gram = active[kept], now[kept], gram[kept][:, kept]
        multipliers[active] = aim
        short = least - normals @ (multipliers @ normals) - SOFTNESS * multipliers
        if short.max() < 1e-3:  # of a deviation
            break
    return multipliers
