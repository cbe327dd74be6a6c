"""INKA's default training, which chooses its own widths, smoothing and size."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from whyrank.arrays import Floats
from whyrank.networks.encoding import encode, owners
from whyrank.networks.inka.basis import Basis, allocate, neuron_widths
from whyrank.networks.inka.directions import bind
from whyrank.networks.inka.network import Inka
from whyrank.networks.inka.sweeps import scatter
from whyrank.networks.inka.tuning import BLOCK, Process, tune
from whyrank.networks.outputs import directions_wanted, outputs_wanted, places
from whyrank.networks.regression import Regression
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
    # A repeated line would pass for proof that there is no noise.
    sample = distinct(np.hstack([features, wanted]), TUNED_ON, random)
    tuned = tune(features[sample], wanted[sample], owners(criteria), directions)
    examples = features[distinct(features, CANDIDATES, random)]
    spare = scatter(criteria, examples, SPARE_CANDIDATES if directions.any() else 0, random)

    def fit(process: Process, size: int) -> Fit:
        basis = Basis(process, allocate(process, [(examples, size), (spare, SPARE)])[: learning.max_neurons])
        return Fit(basis, Regression.of(basis.design, features, wanted - level))

    best = fit(tuned, BLOCK) if len(rows) <= BLOCK else best_fit(fit, tuned, examples, float(wanted.var()))

    def build(coefficients: Floats) -> Inka:
        weights, trend = best.basis.layers(coefficients)
        return Inka(
            criteria, outcome, best.basis.centroids, neuron_widths(best.basis.process), weights + level, trend
        )

    if directions.any():
        network = bind(build, best.basis, best.regression, examples, random)
    else:
        network = build(best.regression.coefficients(best.basis.process.noise))
    weights, trend = network.weights, network.trend
    if outcome.outputs == 2:
        weights, trend = np.hstack([1 - weights, weights]), np.hstack([-trend, trend])
    return replace(network, weights=weights[:, places(outcome)], trend=trend[:, places(outcome)])


def best_fit(fit: Callable[[Process, int], Fit], tuned: Process, examples: Floats, variance: float) -> Fit:
    """A whole table can show more than its blocks did, so other widths, noises and sizes are tried."""

    def tried(process: Process, size: int) -> Fit:
        found = fit(process, size)
        noise, error = found.regression.best_noise(process.noise * NOISES)
        return Fit(replace(found.basis, process=replace(process, noise=noise)), found.regression, error)

    def better(size: int) -> Fit:
        fits = tried(tuned, size), tried(replace(tuned, widths=tuned.widths / 2), size)
        return min(fits, key=lambda found: found.error)

    best = better(SIZES[0])
    for size in SIZES[1:]:
        if (larger := better(size)).error >= best.error * (1 - WORTH_DOUBLING):
            break
        best = larger
    # Narrow neurons pay where near twins share their scores. Along a direction they could only make bumps.
    if len(examples) <= MOST_NARROWED and variance and not tuned.directions.all():
        widths = np.where(tuned.directions, tuned.widths, NARROW * (examples.std(axis=0) + 0.01))
        narrow = tried(replace(tuned, widths=widths, bends=variance, growing_bends=0), len(examples))
        best = narrow if narrow.error < best.error * (1 - WORTH_NARROWING) else best
    return best
