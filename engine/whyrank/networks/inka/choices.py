"""INKA trained on choices between alternatives, with any ties, ranking and scores beside them.

This is preference learning with a Gaussian process (Chu and Ghahramani, 2005), by expectation propagation.
A choice says little, so the prior says much: the weights are about equal, each criterion has a curve of its
own, and the neurons add what the curves cannot.
"""

from dataclasses import dataclass, replace
from itertools import product
from math import comb

import numpy as np

from whyrank.arrays import Bools, Floats
from whyrank.networks.encoding import encode
from whyrank.networks.evidence import Comparisons
from whyrank.networks.inka.basis import Basis, allocate
from whyrank.networks.inka.directions import Constrained, bind
from whyrank.networks.inka.network import DRAWS, Inka, Posterior
from whyrank.networks.inka.prior import Prior
from whyrank.networks.inka.propagation import Approximation, propagate
from whyrank.networks.inka.tuned import pose
from whyrank.networks.outputs import directions_wanted, latent_wanted
from whyrank.networks.regression import Regression
from whyrank.networks.validation import FOLDS
from whyrank.search.extremes import extreme_rows
from whyrank.spec import Criterion, Learning, Outcome
from whyrank.spec.sampling import distinct, draw

DEGREE, MOST_TERMS = 5, 300  # of each curve; less where all the curves would have more terms than this
SCALE, WEIGHT, SHAPE = 0.3, 0.6, 1.5  # relative deviations: of all weights, of one, of one stretch of a curve
LENGTH = 0.35  # of the kernel, times the root of the number of criteria
NEURONS, MOST_NEURONS, SPARE = 40, 200, 30  # on what was compared, and elsewhere
CHECKED = 500  # rows from which directions are checked

# As shares of the usual deviation of scores: the neurons' signal, and the noise in a choice.
SIGNAL, NOISE, RANKING_NOISE = 0.4, 0.2, 0.02
SIGNALS, NOISES = (1, 3), (1, 2.5, 0.4)  # the multiples of those that are tried
CLEARLY = 1.0  # by how much each departure from the first must raise the held-out log likelihood
LAPSE = 0.05  # the share of answers taken to be given at random
CHOICES_A_SCORE = 4  # that teach about as much
WIDENING = 1.5  # of the posterior under a prior that was tuned, which is too sure of itself


@dataclass(frozen=True, eq=False)
class Start:
    """What is known before any comparison: a prior, and the scores."""

    basis: Basis
    mean: Floats  # of the coefficients under the prior
    level: float  # the output where they are all zero
    scores: Regression
    spread: float  # the usual deviation of scores
    widening: float = 1.0


def train_on_comparisons(
    criteria: tuple[Criterion, ...],
    outcome: Outcome,
    said: Comparisons,
    rows: Floats,
    target: Floats,
    learning: Learning,
) -> Inka:
    """`rows` and `target` are the scored examples. With none, the worst and the best are the scale's ends."""
    random = np.random.default_rng(learning.seed)
    features, wanted = encode(criteria, said.rows), latent_wanted(outcome, target)
    if len(rows) >= max(FOLDS, len(said.better) / CHOICES_A_SCORE + 2 * len(said.ranking)):
        start = _tuned_start(criteria, outcome, said, rows, wanted, learning, random)
    else:
        start = _additive_start(criteria, outcome, said, rows, wanted, learning, random)
    basis, attainable = (
        start.basis,
        _attainable(features[said.ranking], outcome.better * start.basis.prior.directions),
    )
    found = _approximate(start, outcome.better * basis.design(features), said, attainable)
    fit = Constrained(basis, found.posterior)
    if attainable.any():
        higher, lower = features[said.ranking[:-1][attainable]], features[said.ranking[1:][attainable]]
        fit.require(*(lower, higher)[:: int(outcome.better)])

    def unscaled(coefficients: Floats) -> Inka:
        return Inka(criteria, outcome, *basis.parameters(coefficients, start.level))

    def scaled(coefficients: Floats) -> Inka:
        low, high = (basis.design(ends) @ coefficients)[:, 0]
        if high <= low:
            return unscaled(coefficients)
        return Inka(criteria, outcome, *basis.parameters(coefficients / (high - low), -low / (high - low)))

    ends = _ends(unscaled(fit.coefficients))
    if not len(rows) and basis.prior.directions.any():
        fit.require(ends[:1], ends[1:])
    known = np.vstack([features, encode(criteria, rows), ends])
    network = bind(unscaled if len(rows) else scaled, fit, known[distinct(known, CHECKED, random)], random)
    deviations, offsets = start.widening * found.posterior.deviations(DRAWS, random), np.zeros(DRAWS)
    if not len(rows):
        ends = _ends(unscaled(fit.coefficients))
        network, (at_low, at_high) = scaled(fit.coefficients), basis.design(ends)
        if (span := float((at_high - at_low) @ fit.coefficients[:, 0])) > 0:  # every draw has the same ends
            deviations = (deviations - fit.coefficients * ((at_high - at_low) @ deviations) / span) / span
            offsets = -at_low @ deviations
    held_out = np.exp(found.held_out[: np.count_nonzero(~said.tie)])
    return replace(network, posterior=Posterior((basis.parameters(deviations, offsets),), held_out))


def _tuned_start(
    criteria: tuple[Criterion, ...],
    outcome: Outcome,
    said: Comparisons,
    rows: Floats,
    wanted: Floats,
    learning: Learning,
    random: np.random.Generator,
) -> Start:
    """Where the scores say more than the comparisons, they tune the prior as they would alone."""
    problem = pose(criteria, outcome, rows, wanted, random)
    spare = np.vstack([encode(criteria, said.rows), problem.spare])
    best = replace(problem, spare=spare, max_neurons=learning.max_neurons).best(random)
    mean = np.zeros(len(best.regression.eigenvalues))
    return Start(
        best.basis, mean, float(wanted.mean()), best.regression, float(wanted.std()) or 0.1, WIDENING
    )


def _additive_start(
    criteria: tuple[Criterion, ...],
    outcome: Outcome,
    said: Comparisons,
    rows: Floats,
    wanted: Floats,
    learning: Learning,
    random: np.random.Generator,
) -> Start:
    directions = directions_wanted(criteria, outcome)
    count, weight = len(directions), 1 / len(criteria)
    degree, spread = int(np.clip(MOST_TERMS // count, 1, DEGREE)), float(np.sqrt(weight / 8))
    rises = np.tile(directions * weight / degree, degree)  # of each criterion's curve over each stretch
    own = np.kron(WEIGHT**2 + SHAPE**2 * np.eye(degree), np.eye(count)) * (weight / degree) ** 2
    root = np.linalg.cholesky(SCALE**2 * np.outer(rises, rises) + own)
    signal = (SIGNAL * spread) ** 2
    prior = Prior(
        centre=np.full(count, 0.5),
        length_scales=np.full(count, LENGTH / np.sqrt(weight)),
        directions=directions,
        signal_variance=signal / 10,
        merit_variance=signal,
        trend_root=np.kron(ramps(degree), np.eye(count)) @ root,
        constant_variance=1.0,
        noise_variance=(NOISE * spread) ** 2 / 2,
    )
    features, compared = encode(criteria, rows), encode(criteria, said.rows)
    groups = [
        (compared[said.ranking], MOST_NEURONS),
        (np.vstack([compared, features]), int(np.clip(len(said.better) // 10, NEURONS, MOST_NEURONS))),
        (encode(criteria, draw(criteria, 10 * SPARE, random)), SPARE),
    ]
    basis = Basis(prior, allocate(replace(prior, noise_variance=0), groups)[: learning.max_neurons])
    mean = np.append(np.zeros(len(basis.centroids) + 1), np.linalg.solve(root, rises))
    return Start(basis, mean, 0.5, Regression.of(basis.design, features, wanted - 0.5), spread)


def ramps(degree: int) -> Floats:
    """Powers by polynomials that rise from 0 to 1, each later than the last: sums of Bernstein's."""
    orders = range(1, degree + 1)
    return np.array(
        [[(-1.0) ** (p + k) * comb(p - 1, k - 1) * comb(degree, p) for k in orders] for p in orders]
    )


def _attainable(ranked: Floats, directions: Floats) -> Bools:
    """By link of a ranking: False from each row down to any that is at least as good in every way."""
    attainable = np.ones(max(len(ranked) - 1, 0), bool)
    for position, row in enumerate(ranked):
        gains = ranked[position:] - row
        dominating = np.flatnonzero(np.where(directions, gains * directions >= 0, gains == 0).all(axis=1))
        attainable[position : position + dominating[-1]] = False
    return attainable


def _approximate(start: Start, design: Floats, said: Comparisons, attainable: Bools) -> Approximation:
    """The posterior, under the signal and the noise that best predict each choice from the others."""
    differences = design[said.better] - design[said.worse]
    ties, strict = differences[said.tie], np.count_nonzero(~said.tie)
    signs = np.vstack([differences[~said.tie], design[said.ranking[:-1]] - design[said.ranking[1:]]])
    certain = np.append(np.zeros(strict, bool), attainable)
    precision, shift = start.scores.natural(start.basis.prior.noise_variance)
    neurons = np.arange(len(shift)) < len(start.basis.centroids)
    tried: list[tuple[float, Approximation]] = []
    for signal, multiple in product(SIGNALS, NOISES):
        noise = multiple * NOISE * start.spread
        found = propagate(
            precision + np.diag(np.where(neurons, signal**-2.0, 1)) + ties.T @ ties / noise**2,
            shift + start.mean,
            signs,
            np.where(certain, RANKING_NOISE * start.spread, noise),
            np.where(certain, 0, LAPSE),
            tried[-1][1].sites if tried else None,
        )
        tried.append((found.held_out.sum() - CLEARLY * ((signal != 1) + (multiple != 1)), found))
    return max(tried, key=lambda pair: pair[0])[1]


def _ends(network: Inka) -> Floats:
    """The features of the lowest and the highest alternative that the criteria allow."""
    criteria, outcome = network.criteria, network.outcome
    signs = np.array([outcome.better * c.direction(outcome.name) * c.ordered for c in criteria])
    low, high = np.array([(c.low, c.high) for c in criteria], float).T
    ends = np.array([np.where(signs < 0, high, low), np.where(signs > 0, high, low)])
    if free := tuple(np.flatnonzero(signs == 0).tolist()):
        unclipped = replace(network, outcome=Outcome(outcome.name, open=True))
        lowest, highest = extreme_rows(unclipped, 0, criteria, ends, free)
        ends = np.array([lowest[0], highest[1]])
    return encode(criteria, ends)
