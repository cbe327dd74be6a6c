"""The posterior of a network that was tuned on scores or classes, calibrated by cross-validation.

A tuned prior is too sure of itself. So the posteriors under the priors that the folds tune are mixed, each
conditioned on all the examples, and widened until they cover the held-out errors.
"""

from dataclasses import replace

import numpy as np

from whyrank.arrays import Floats
from whyrank.networks.inka.basis import Basis
from whyrank.networks.inka.network import DRAWS, Posterior
from whyrank.networks.inka.tuned import Solution, pose
from whyrank.networks.outputs import latent_wanted
from whyrank.networks.validation import folds
from whyrank.spec import Criterion, Learning, Outcome

ENOUGH_HELD_OUT = 100  # examples, after which no further fold is tuned
# A share of the held-out errors, and the deviations within which it is to lie. For one normal distribution
# that would be 1.645, but the mixture adds a spread of its own.
COVERED, COVERING = 0.9, 1.9
CURVED = 0.15  # the share of those errors' variance that may be slight curves, taken for noise
MOST_CURVED = 0.35  # the deviation of a parabola's coefficient, as a share of its feature's effect
PARABOLA = 180  # one over the variance of x (1 - x), for x even on 0..1


def calibrated_posterior(
    criteria: tuple[Criterion, ...], outcome: Outcome, rows: Floats, target: Floats, learning: Learning
) -> Posterior:
    random = np.random.default_rng(learning.seed)
    problem = pose(criteria, outcome, rows, latent_wanted(outcome, target), random)
    features, wanted = problem.features, problem.wanted
    solutions, errors, variances = [], [], []
    for kept, held in folds(rows, ENOUGH_HELD_OUT, random):
        sample = kept.searchsorted(problem.sample[np.isin(problem.sample, kept)])
        found = replace(problem, features=features[kept], wanted=wanted[kept], sample=sample).best()
        (mean, root), design = found.posterior, found.basis.design(features[held])
        solutions.append(found)
        errors.append(design @ mean + wanted[kept].mean(axis=0) - wanted[held])
        variances.append(
            np.square(design @ root).sum(axis=1, keepdims=True) + found.basis.prior.noise_variance
        )
    widening, unexplained = 1.0, float(wanted.var())
    if solutions:
        standardised = np.abs(np.vstack(errors)) / np.sqrt(np.vstack(variances))
        widening = max(widening, np.quantile(standardised, COVERED, method="weibull") / COVERING)
        unexplained = float(np.square(np.vstack(errors)).mean())
    solutions, parts = solutions or [problem.best()], []
    for solution in solutions:
        basis = _curved(solution, CURVED * unexplained)
        posterior = problem.regression(basis).posterior(basis.prior.noise_variance)
        draws = posterior.mean[:, -1:] + widening * posterior.deviations(DRAWS // len(solutions), random)
        parts.append(basis.parameters(draws, wanted[:, -1].mean()))
    return Posterior(tuple(parts), np.empty(0))


def _curved(solution: Solution, variance: float) -> Basis:
    """With a parabola along each feature, in proportion to its effect. Together they have this variance.

    Without them, a criterion that was tuned to a straight line would have a utility with no doubt at all.
    """
    basis, prior = solution.basis, solution.basis.prior
    count = len(prior.centre)
    effects = basis.effects() @ solution.posterior.mean[:, -1]
    share = min(MOST_CURVED, float(np.sqrt(PARABOLA * variance / (effects @ effects + 1e-12))))
    parabolas = np.vstack([np.diag(share * effects), np.diag(-share * effects)])
    root = np.hstack([np.pad(prior.trend_root, ((0, count), (0, 0))), parabolas])
    return Basis(replace(prior, trend_root=root), basis.centroids)
