"""INKA's default training, which chooses its own widths, smoothing and size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyrank.arrays import Floats
from whyrank.predictors.coding import encode, owners
from whyrank.predictors.inka import Inka
from whyrank.spec import Criterion, Learning, Outcome
from whyrank.training.basis import Basis, allocate
from whyrank.training.directions import bind
from whyrank.training.outputs import directions_wanted, outputs_wanted, places
from whyrank.training.regression import Regression
from whyrank.training.sweeps import scatter
from whyrank.training.tuning import Process, tune

TUNED_ON = 1200  # examples at most, since the cost grows with the cube
POOL = 400
SIZES = (100, 200, 400, 800)
CANDIDATES = 3_000  # examples that may get a neuron
SPARE = 120  # neurons away from the examples, which let the network keep its directions there
WORTHWHILE = 0.01  # the share of the error that twice the neurons must remove
NARROWER, NARROWED_UP_TO, WORTH_NARROWING = 0.5, 1_500, 0.03
NOISES = np.logspace(-3, 3, 25)  # tried, as multiples of the tuned noise


@dataclass(frozen=True, eq=False)
class Fit:
    basis: Basis
    regression: Regression
    error: float = np.inf  # of each example predicted from the others


def train_tuned(
    criteria: tuple[Criterion, ...], outcome: Outcome, rows: Floats, target: Floats, learning: Learning
) -> Inka:
    random = np.random.default_rng(learning.seed)
    features, directions = encode(criteria, rows), directions_wanted(criteria, outcome)
    wanted = outputs_wanted(outcome, target)
    if outcome.outputs == 2:  # each degree is the rest of the other
        wanted = wanted[:, 1:]
    level = wanted.mean(axis=0)
    fit, examples = fit_freely(criteria, features, wanted - level, directions, learning.max_neurons, random)
    basis = fit.basis

    def build(coefficients: Floats) -> Inka:
        weights, trend = basis.layers(coefficients)
        return Inka(criteria, outcome, basis.centroids, basis.process.widths, weights + level, trend)

    if directions.any():
        network = bind(build, basis, fit.regression, examples, random)
    else:
        network = build(fit.regression.coefficients(basis.process.noise))
    weights, trend = network.weights, network.trend
    if outcome.outputs == 2:
        weights, trend = np.hstack([1 - weights, weights]), np.hstack([-trend, trend])
    return replace(network, weights=weights[:, places(outcome)], trend=trend[:, places(outcome)])


def fit_freely(
    criteria: Sequence[Criterion],
    features: Floats,
    wanted: Floats,
    directions: Floats,
    max_neurons: int | None,
    random: np.random.Generator,
) -> tuple[Fit, Floats]:
    """The fit before any direction binds it, and the distinct examples in a random order."""
    distinct = random.permutation(np.unique(features, axis=0, return_index=True)[1])
    examples = features[distinct[:CANDIDATES]]
    sample = random.permutation(np.unique(np.hstack([features, wanted]), axis=0, return_index=True)[1])[
        :TUNED_ON
    ]
    tuned = tune(features[sample], wanted[sample], owners(criteria), directions)
    spare = scatter(criteria, examples, POOL, random)

    def fit(process: Process, size: int) -> Fit:
        groups = [(examples, size), (spare, SPARE if directions.any() else 0)]
        basis = Basis(process, allocate(process, groups)[:max_neurons])
        regression = Regression.of(basis.design, features, wanted)
        if len(features) <= 200:
            return Fit(basis, regression)
        noise, error = regression.best_noise(process.noise * NOISES)
        return Fit(Basis(replace(process, noise=noise), basis.centroids), regression, error)

    if len(features) <= 200:
        return fit(tuned, len(examples)), examples
    best = fit(tuned, SIZES[0])
    for size in SIZES[1:]:
        larger = fit(tuned, size)
        if larger.error > best.error * (1 - WORTHWHILE):
            break
        best = larger
    if len(examples) <= NARROWED_UP_TO and not directions.all():
        narrow = fit(
            replace(
                tuned,
                widths=np.where(directions, tuned.widths, (features.std(axis=0) + 0.01) * NARROWER),
                bends=wanted.var(),
                growing_bends=0,
            ),
            len(examples),
        )
        best = narrow if narrow.error < best.error * (1 - WORTH_NARROWING) else best
    return best, examples
