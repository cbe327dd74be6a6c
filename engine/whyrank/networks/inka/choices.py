"""INKA trained on choices between alternatives, with any ties, ranking and scores beside them.

This is preference learning with a Gaussian process (Chu and Ghahramani, 2005), by expectation propagation.
A choice says little, so the prior says much: the weights are about equal, each criterion has a curve of its
own, and the neurons add what the curves cannot.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import comb

import numpy as np

from whyrank.arrays import Bools, Floats
from whyrank.networks.encoding import encode, owners
from whyrank.networks.evidence import MOST_RANKS, Comparisons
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
NEURONS, MOST_NEURONS = 40, 200  # on what was compared
SPARE = {False: 30, True: 200}  # neurons elsewhere, by whether the network is flexible
GAPS = {False: 0.004, True: 0.0003}  # likewise: the least between neighbours in a ranking, on 0..1
LEAST_SPAN, FLAT = 0.5, 1e-6  # from the worst to the best, before scaling: with a direction, and with none
CHECKED = 500  # rows from which directions are checked

# As shares of the usual deviation of scores: the neurons' signal, and the noise in a choice.
SIGNAL, NOISE, RANKING_NOISE = 0.4, 0.2, 0.02
SIGNALS, NOISES = (1, 3), (1, 2.5, 0.4)  # the multiples of those that are tried
CLEARLY = 1.0  # by how much each departure from the first must raise the held-out log likelihood
AGAINST = 2.0  # deviations by which an effect must go against its direction, and the prior's pull
LAPSE = 0.05  # the share of answers taken to be given at random
CHOICES_A_SCORE = 4  # that teach about as much
WIDENING = 1.3  # of the posterior, since no one prior allows for every preference


@dataclass(frozen=True, eq=False)
class Start:
    """What is known before any comparison: a prior, and the scores."""

    basis: Basis
    mean: Floats  # of the coefficients under the prior
    level: float  # the output where they are all zero
    scores: Regression
    spread: float  # the usual deviation of scores


def train_on_comparisons(
    criteria: tuple[Criterion, ...],
    outcome: Outcome,
    said: Comparisons,
    rows: Floats,
    target: Floats,
    learning: Learning,
) -> Inka:
    """`rows` and `target` are the scored examples. With none, the worst and the best are the scale's ends."""
    problem = PreferenceProblem(criteria, outcome, said, rows, latent_wanted(outcome, target), learning)
    network = problem.solve(flexible=False)
    lower, higher = (network.outputs(side).clip(0, 1) for side in problem.links)
    return network if (higher - lower > GAPS[True]).all() else problem.solve(flexible=True)


@dataclass(frozen=True, eq=False)
class PreferenceProblem:
    criteria: tuple[Criterion, ...]
    outcome: Outcome
    said: Comparisons
    rows: Floats  # of the scored examples
    wanted: Floats
    learning: Learning

    @cached_property
    def compared(self) -> Floats:
        return encode(self.criteria, self.said.rows)

    @cached_property
    def attainable(self) -> Bools:
        """By link of the ranking: False from each row down to any that is at least as good in every way.

        A long ranking is bound to hold slips, and none of its links is enforced.
        """
        ranked = self.compared[self.said.ranking]
        directions = self.outcome.better * directions_wanted(self.criteria, self.outcome)
        attainable = np.full(len(ranked[1:]), len(ranked) <= MOST_RANKS)
        for position, row in enumerate(ranked if attainable.any() else ()):
            gains = ranked[position:] - row
            dominating = np.where(directions, gains * directions >= 0, gains == 0).all(axis=1)
            attainable[position : position + np.flatnonzero(dominating)[-1]] = False
        return attainable

    @property
    def links(self) -> tuple[Floats, Floats]:
        """Of each attainable link: the features that must get the lower output, and the higher."""
        better, worse = (
            self.compared[some[self.attainable]] for some in (self.said.ranking[:-1], self.said.ranking[1:])
        )
        return (worse, better) if self.outcome.better > 0 else (better, worse)

    def solve(self, flexible: bool) -> Inka:
        """A `flexible` network has more neurons and narrower margins, for a ranking that is hard to keep."""
        random, anchored = np.random.default_rng(self.learning.seed), not len(self.rows)
        worth = len(self.said.better) / CHOICES_A_SCORE + 2 * len(self.said.ranking)
        start = (
            self._tuned(random)
            if len(self.rows) >= max(FOLDS, worth) and not flexible
            else self._additive(SPARE[flexible], random)
        )
        basis, found = start.basis, self._approximate(start)
        fit = Constrained(basis, found.posterior)

        def unscaled(coefficients: Floats) -> Inka:
            return Inka(self.criteria, self.outcome, *basis.parameters(coefficients, start.level))

        def scaled(coefficients: Floats) -> Inka:
            low, high = (basis.design(ends) @ coefficients)[:, 0]
            if not anchored or high - low < FLAT:
                return unscaled(coefficients)
            return Inka(
                self.criteria,
                self.outcome,
                *basis.parameters(coefficients / (high - low), low / (low - high)),
            )

        ends = _ends(unscaled(fit.coefficients))
        if self.attainable.any():
            fit.require(*self.links, GAPS[flexible])
        if anchored and basis.prior.directions.any():
            fit.require(ends[:1], ends[1:], LEAST_SPAN)
        known = np.vstack([self.compared, encode(self.criteria, self.rows), ends])
        bind(scaled, fit, known[distinct(known, CHECKED, random)], random, lenient=flexible)
        ends = _ends(unscaled(fit.coefficients))

        deviations, offsets = (
            WIDENING * found.posterior.deviations(DRAWS, random),
            np.full(DRAWS, start.level),
        )
        draws, (low, high) = fit.coefficients + deviations, basis.design(ends)
        if anchored and (span := (high - low) @ fit.coefficients[:, 0]) >= FLAT:  # each draw has those ends
            draws = (draws - fit.coefficients * ((high - low) @ deviations) / span) / span
            offsets = -low @ draws
        # A choice that the others foretell is still missed if the directions forbid it.
        said, network = self.said, scaled(fit.coefficients)
        outputs = self.outcome.better * network.outputs(self.compared)[:, 0]
        kept = (outputs[said.better] > outputs[said.worse])[~said.tie]
        held_out = np.exp(found.held_out[: len(kept)])
        held_out = np.where(kept, held_out, np.minimum(held_out, 1 - held_out))
        return replace(network, posterior=Posterior((basis.parameters(draws, offsets),), held_out))

    def contradicted(self) -> list[str]:
        """The criteria whose whole effect clearly goes the wrong way, before any direction is enforced."""
        start = self._additive(SPARE[False], np.random.default_rng(self.learning.seed))
        effects, (mean, root) = start.basis.effects(), self._approximate(start).posterior
        rises = start.basis.prior.directions * (effects @ mean[:, 0])
        wrong = rises < -AGAINST * np.linalg.norm(effects @ root, axis=1)
        return [self.criteria[owner].name for owner in owners(self.criteria)[wrong]]

    def _tuned(self, random: np.random.Generator) -> Start:
        """Where the scores say more than the comparisons, they tune the prior as they would alone."""
        scores = pose(self.criteria, self.outcome, self.rows, self.wanted, random)
        spare = np.vstack([self.compared, scores.spare])
        best = replace(scores, spare=spare, max_neurons=self.learning.max_neurons).best()
        mean, spread = np.zeros(len(best.regression.eigenvalues)), float(self.wanted.std()) or 0.1
        return Start(best.basis, mean, float(self.wanted.mean()), best.regression, spread)

    def _additive(self, spare: int, random: np.random.Generator) -> Start:
        directions = directions_wanted(self.criteria, self.outcome)
        count, weight = len(directions), 1 / len(self.criteria)
        degree, spread = int(np.clip(MOST_TERMS // count, 1, DEGREE)), float(np.sqrt(weight / 8))
        rises = np.tile(directions * weight / degree, degree)  # of each criterion's curve over each stretch
        own = np.kron(WEIGHT**2 + SHAPE**2 * np.eye(degree), np.eye(count)) * (weight / degree) ** 2
        root = np.linalg.cholesky(SCALE**2 * np.outer(rises, rises) + own)
        prior = Prior(
            centre=np.full(count, 0.5),
            length_scales=np.full(count, LENGTH / np.sqrt(weight)),
            directions=directions,
            signal_variance=(SIGNAL * spread) ** 2 / 10,
            merit_variance=(SIGNAL * spread) ** 2,
            trend_root=np.kron(ramps(degree), np.eye(count)) @ root,
            constant_variance=1.0,
            noise_variance=(NOISE * spread) ** 2 / 2,
        )
        scored = encode(self.criteria, self.rows)
        groups = [
            (self.compared[self.said.ranking], MOST_NEURONS),
            (
                np.vstack([self.compared, scored]),
                int(np.clip(len(self.said.better) // 10, NEURONS, MOST_NEURONS)),
            ),
            (encode(self.criteria, draw(self.criteria, 5 * spare, random)), spare),
        ]
        basis = Basis(prior, allocate(replace(prior, noise_variance=0), groups)[: self.learning.max_neurons])
        mean = np.append(np.zeros(len(basis.centroids) + 1), np.linalg.solve(root, rises))
        return Start(basis, mean, 0.5, Regression.of(basis.design, scored, self.wanted - 0.5), spread)

    def _approximate(self, start: Start) -> Approximation:
        """The posterior, under the signal and the noise that best predict each choice from the others."""
        said, design = self.said, self.outcome.better * start.basis.design(self.compared)
        differences = design[said.better] - design[said.worse]
        # Links that may be slips say little of the whole order, so longer ones then join them.
        ranked = design[said.ranking]
        strides = [1] if self.attainable.all() else 2 ** np.arange((len(ranked) - 1).bit_length())
        signs = np.vstack(
            [differences[~said.tie], *(ranked[:-stride] - ranked[stride:] for stride in strides)]
        )
        certain = np.zeros(len(signs), bool)
        certain[np.count_nonzero(~said.tie) + np.flatnonzero(self.attainable)] = True
        precision, shift = start.scores.natural(start.basis.prior.noise_variance)
        neurons, ties = np.arange(len(shift)) < len(start.basis.centroids), differences[said.tie]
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


def ramps(degree: int) -> Floats:
    """Powers by polynomials that rise from 0 to 1, each later than the last: sums of Bernstein's."""
    orders = range(1, degree + 1)
    return np.array(
        [[(-1.0) ** (p + k) * comb(p - 1, k - 1) * comb(degree, p) for k in orders] for p in orders]
    )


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
