"""An INKA network as a linear model, whose coefficients are a priori independent and of variance 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats
from whyrank.networks.inka.layers import Parameters, activities, kernels
from whyrank.networks.inka.prior import Prior

NEGLIGIBLE = 0.02  # a neuron must add more than this share of the noise ...
LEAST_NOVELTY = 1e-7  # ... and of the signal variance, which keeps the weights moderate
WIDEST = 10.0  # for a directed criterion, times the root of the number of features
JITTER = 1e-10  # keeps a nearly singular covariance positive


def neuron_widths(prior: Prior) -> Floats:
    """The signal grows along each directed criterion, which very wide neurons follow only by huge weights."""
    widest = WIDEST * np.sqrt(len(prior.length_scales))
    return np.minimum(prior.length_scales, np.where(prior.directions, widest, np.inf))


@dataclass(frozen=True, eq=False)
class Basis:
    """The coefficients are one for each neuron, then those of the prior's `trend_design`."""

    prior: Prior
    centroids: Floats

    @cached_property
    def mixing(self) -> Floats:
        """Neurons' coefficients to weights, such that the outputs at the centroids follow the prior."""
        covariance = self.prior.kernel_covariance(self.centroids, self.centroids)
        root = np.linalg.cholesky(covariance + np.diag(JITTER * covariance.diagonal()))
        return np.linalg.solve(activities(self.centroids, self.centroids, neuron_widths(self.prior)), root)

    def design(self, features: Floats) -> Floats:
        """Rows by coefficients."""
        hidden = activities(features, self.centroids, neuron_widths(self.prior))
        return np.hstack([hidden @ self.mixing, self.prior.trend_design(features)])

    def effects(self) -> Floats:
        """Features by coefficients: the rise over each one's range, through the prior's centre."""
        centre = self.prior.centre
        low, high = (self.design(np.where(np.eye(len(centre)), end, centre)) for end in (0, 1))
        return high - low

    def parameters(self, coefficients: Floats, constant: Floats | float = 0.0) -> Parameters:
        """Coefficients by outputs, as a network. Constants join the weights, since activities sum to 1."""
        neurons, trend = np.split(coefficients, [len(self.centroids)])
        constant = constant + self.prior.trend_design(np.zeros((1, self.centroids.shape[1]))) @ trend
        weights = self.mixing @ neurons + constant
        return Parameters(
            self.centroids, neuron_widths(self.prior), weights, self.prior.trend_root @ trend[1:]
        )


def allocate(prior: Prior, groups: list[tuple[Floats, int]]) -> Floats:
    """Centroids: from each group of candidates in turn, up to its count of those least like the rest.

    This is a pivoted Cholesky factoring. It stops when what is left would be lost in the noise.
    """
    candidates = np.vstack([features for features, _ in groups])
    points = (candidates - 0.5) / neuron_widths(prior)
    signal = prior.signal_variance + prior.merit_variance
    least = max(NEGLIGIBLE * prior.noise_variance / signal, LEAST_NOVELTY)
    novelty, lengths = np.ones(len(points)), np.square(points).sum(axis=1)
    factor = np.empty((sum(min(len(features), most) for features, most in groups), len(points)))
    chosen: list[int] = []
    start = 0
    for features, most in groups:
        for _ in range(min(len(features), most)):
            best, size = start + int(novelty[start : start + len(features)].argmax()), len(chosen)
            if chosen and novelty[best] < least:
                break
            near = kernels(1 + lengths[best] + lengths - 2 * (points @ points[best]))
            factor[size] = (near - factor[:size, best] @ factor[:size]) / np.sqrt(novelty[best])
            novelty -= factor[size] ** 2
            chosen.append(best)
        start += len(features)
    return candidates[chosen]
