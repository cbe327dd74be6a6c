"""An INKA network as a linear model, whose coefficients are believed independent and of variance 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats
from whyrank.networks.inka.network import kernel
from whyrank.networks.inka.tuning import Process

NEGLIGIBLE = 0.02  # a neuron must add more than this share of the noise ...
LEAST_NOVELTY = 1e-7  # ... and of the kernel's variance, which keeps the weights moderate
WIDEST = 10.0  # for a directed criterion, times the root of the number of features
ROUNDING = 1e-10  # keeps a nearly singular covariance positive


def neuron_widths(process: Process) -> Floats:
    """Bends grow along each directed criterion, which very wide neurons follow only by huge weights."""
    widest = WIDEST * np.sqrt(len(process.widths))
    return np.minimum(process.widths, np.where(process.directions, widest, np.inf))


@dataclass(frozen=True, eq=False)
class Basis:
    """The coefficients are one for each neuron, then one for each of the process's linear causes."""

    process: Process
    centroids: Floats

    def hidden(self, features: Floats) -> Floats:
        widths = neuron_widths(self.process)
        return kernel((features - 0.5) / widths, (self.centroids - 0.5) / widths)

    @cached_property
    def mixing(self) -> Floats:
        """Neurons' coefficients to weights, such that the outputs at the centroids follow the process."""
        near, bending = self.hidden(self.centroids), self.process.bending(self.centroids, self.centroids)
        root = np.linalg.cholesky(bending + np.diag(ROUNDING * bending.diagonal()))
        return np.linalg.solve(near, near.sum(axis=1)[:, None] * root)

    def design(self, features: Floats) -> Floats:
        """Rows by coefficients."""
        hidden = self.hidden(features)
        hidden /= hidden.sum(axis=1, keepdims=True)
        return np.hstack([hidden @ self.mixing, self.process.linear(features)])

    def layers(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The weights and the trend. The constant joins the weights, since the neurons' shares sum to 1."""
        bends, linear = np.split(coefficients, [len(self.centroids)])
        constant = self.process.linear(np.zeros((1, len(self.process.widths)))) @ linear
        return self.mixing @ bends + constant, self.process.slopes @ linear[1:]


def allocate(process: Process, groups: list[tuple[Floats, int]]) -> Floats:
    """Centroids: from each group of candidates in turn, up to its count of those least like the rest.

    This is a pivoted Cholesky factoring. It stops when what is left would be lost in the noise.
    """
    candidates = np.vstack([features for features, _ in groups])
    points = (candidates - 0.5) / neuron_widths(process)
    least = max(NEGLIGIBLE * process.noise / (process.bends + process.growing_bends), LEAST_NOVELTY)
    novelty = np.ones(len(points))
    factor = np.empty((sum(min(len(features), most) for features, most in groups), len(points)))
    chosen: list[int] = []
    start = 0
    for features, most in groups:
        for _ in range(min(len(features), most)):
            best, size = start + int(np.argmax(novelty[start : start + len(features)])), len(chosen)
            if chosen and novelty[best] < least:
                break
            near = kernel(points[best, None], points)[0]
            factor[size] = (near - factor[:size, best] @ factor[:size]) / np.sqrt(novelty[best])
            novelty -= factor[size] ** 2
            chosen.append(best)
        start += len(features)
    return candidates[chosen]
