"""INKA's default training on scores or classes, which chooses its own widths, smoothing and size."""

from dataclasses import dataclass, replace

import numpy as np

from whyrank.arrays import Floats
from whyrank.networks.encoding import encode, owners
from whyrank.networks.inka.basis import Basis, allocate
from whyrank.networks.inka.directions import Constrained, bind
from whyrank.networks.inka.network import DRAWS, Inka, Posterior
from whyrank.networks.inka.prior import Prior
from whyrank.networks.inka.sweeps import scatter
from whyrank.networks.inka.tuning import BLOCK, tune
from whyrank.networks.outputs import directions_wanted, latent_wanted, places
from whyrank.networks.regression import Gaussian, Regression
from whyrank.networks.validation import folds
from whyrank.spec import Criterion, Learning, Outcome
from whyrank.spec.sampling import distinct

TUNED_ON = 6 * BLOCK  # examples, at most
CANDIDATES = 3_000  # examples that may get a neuron, and from which directions are checked
SPARE, SPARE_CANDIDATES = 120, 400  # neurons away from the examples, to keep the directions there

# For more examples than one block holds:
SIZES = (100, 200, 400, 800)
NOISES = np.logspace(-3, 3, 25)  # as multiples of the tuned noise
WORTH_DOUBLING = 0.01  # the share of the error that twice the neurons must remove
WORTH_NARROWING = 0.03  # likewise for a narrow neuron on every example,
NARROW, MOST_NARROWED = 0.5, 1_500  # whose widths are this many deviations, in tables up to this size

CALIBRATED_ON = 100  # held-out examples, after which no further fold is tuned
COVERED, COVERING = 0.9, 1.645  # a share of normal errors, and the deviations within which it lies


@dataclass(frozen=True, eq=False)
class Solution:
    basis: Basis
    regression: Regression
    error: float = np.inf  # leave-one-out

    @property
    def posterior(self) -> Gaussian:
        return self.regression.posterior(self.basis.prior.noise_variance)


@dataclass(frozen=True, eq=False)
class Problem:
    """Examples as a regression sees them, and the places where neurons may stand."""

    criteria: tuple[Criterion, ...]
    directions: Floats
    features: Floats
    wanted: Floats  # less their mean
    examples: Floats  # distinct
    spare: Floats
    max_neurons: int | None

    def solve(self, prior: Prior, size: int) -> Solution:
        basis = Basis(
            prior, allocate(prior, [(self.examples, size), (self.spare, SPARE)])[: self.max_neurons]
        )
        return Solution(basis, Regression.of(basis.design, self.features, self.wanted))

    def validated(self, prior: Prior, size: int) -> Solution:
        found = self.solve(prior, size)
        noise, error = found.regression.best_noise(prior.noise_variance * NOISES)
        return Solution(
            replace(found.basis, prior=replace(prior, noise_variance=noise)), found.regression, error
        )

    def best(self, random: np.random.Generator) -> Solution:
        """Under the tuned prior. A table of several blocks also tries other widths, noises and sizes."""
        # A repeated line would pass for proof that there is no noise.
        sample = distinct(np.hstack([self.features, self.wanted]), TUNED_ON, random)
        tuned = tune(self.features[sample], self.wanted[sample], owners(self.criteria), self.directions)
        if len(self.features) <= BLOCK:
            return self.solve(tuned, BLOCK)

        def better(size: int) -> Solution:
            priors = tuned, replace(tuned, length_scales=tuned.length_scales / 2)
            return min((self.validated(prior, size) for prior in priors), key=lambda found: found.error)

        best = better(SIZES[0])
        for size in SIZES[1:]:
            if (larger := better(size)).error >= best.error * (1 - WORTH_DOUBLING):
                break
            best = larger
        # Narrow neurons pay where near twins share their scores. Along a direction they only make bumps.
        if len(self.examples) <= MOST_NARROWED and self.wanted.var() and not self.directions.all():
            lengths = np.where(
                self.directions, tuned.length_scales, NARROW * (self.examples.std(axis=0) + 0.01)
            )
            prior = replace(tuned, length_scales=lengths, signal_variance=self.wanted.var(), merit_variance=0)
            narrow = self.validated(prior, len(self.examples))
            best = narrow if narrow.error < best.error * (1 - WORTH_NARROWING) else best
        return best


def pose(
    criteria: tuple[Criterion, ...],
    outcome: Outcome,
    rows: Floats,
    wanted: Floats,
    random: np.random.Generator,
) -> Problem:
    features = encode(criteria, rows)
    examples = features[distinct(features, CANDIDATES, random)]
    spare = scatter(criteria, examples, SPARE_CANDIDATES, random)
    directions = directions_wanted(criteria, outcome)
    return Problem(criteria, directions, features, wanted - wanted.mean(axis=0), examples, spare, None)


def train_tuned(
    criteria: tuple[Criterion, ...], outcome: Outcome, rows: Floats, target: Floats, learning: Learning
) -> Inka:
    """The posterior mean, held to the declared directions."""
    random, wanted = np.random.default_rng(learning.seed), latent_wanted(outcome, target)
    problem = replace(pose(criteria, outcome, rows, wanted, random), max_neurons=learning.max_neurons)
    best = (problem if problem.directions.any() else replace(problem, spare=problem.spare[:0])).best(random)
    noise = best.basis.prior.noise_variance

    def revised(coefficients: Floats) -> Gaussian:
        """What the directions forbid is noise: fitted at any cost, it would warp the rest."""
        nonlocal noise
        noise = max(noise, best.regression.mean_squared_error(coefficients))
        return best.regression.posterior(noise)

    def build(coefficients: Floats) -> Inka:
        return Inka(criteria, outcome, *best.basis.parameters(coefficients, wanted.mean(axis=0)))

    network = bind(build, Constrained(best.basis, best.posterior, revised), problem.examples, random)
    if outcome.ordered:
        return network
    weights, trend = network.weights, network.trend
    if outcome.outputs == 2:  # each degree is the rest of the other
        weights, trend = np.hstack([1 - weights, weights]), np.hstack([-trend, trend])
    return replace(network, weights=weights[:, places(outcome)], trend=trend[:, places(outcome)])


def calibrated_posterior(
    criteria: tuple[Criterion, ...], outcome: Outcome, rows: Floats, target: Floats, learning: Learning
) -> Posterior:
    """A mixture over the priors that the folds of a cross-validation tune, each conditioned on all examples.

    A tuned prior is too sure of itself, so the mixture is widened until it covers the held-out errors.
    """
    random = np.random.default_rng(learning.seed)
    problem = pose(criteria, outcome, rows, latent_wanted(outcome, target), random)
    features, wanted, solutions, errors = problem.features, problem.wanted, [], [np.empty(0)]
    for kept, held in folds(rows, CALIBRATED_ON, random):
        found = replace(problem, features=features[kept], wanted=wanted[kept]).best(random)
        (mean, root), design = found.posterior, found.basis.design(features[held])
        variances = np.square(design @ root).sum(axis=1, keepdims=True) + found.basis.prior.noise_variance
        errors.append((np.abs(design @ mean - wanted[held]) / np.sqrt(variances)).ravel())
        solutions.append(Solution(found.basis, Regression.of(found.basis.design, features, wanted)))
    widening = (
        max(1, np.quantile(np.concatenate(errors), COVERED, method="weibull") / COVERING) if solutions else 1
    )
    solutions = solutions or [problem.best(random)]
    parts = []
    for solution in solutions:
        posterior = solution.posterior
        # The degrees of several classes share one covariance, and so one set of draws, about no mean.
        draws = (
            posterior.deviations(DRAWS // len(solutions), random)
            + (wanted.shape[1] == 1) * posterior.mean[:, :1]
        )
        parts.append(solution.basis.parameters(widening * draws))
    return Posterior(tuple(parts), np.empty(0))
