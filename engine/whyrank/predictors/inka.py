"""The Interpolating, Normalising and Kernel Allocating network of Främling and Graillot.

h_i(x) = (1 + |(x - w_i) / widths|²)^(-1/2)        o(x) = Σ b_i h_i(x) / Σ h_i(x) + x · trend

In the paper every width is √d2 and there is no trend.
"""

from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Floats
from whyrank.predictors.coding import encode
from whyrank.spec import Criterion, Outcome

CELLS = 1 << 16  # rows times neurons worked on at once, to stay in the cache


def kernel(points: Floats, centres: Floats) -> Floats:
    """Points by centres, both already divided by the widths."""
    squares = points @ (-2 * centres.T)
    squares += 1 + np.square(points).sum(axis=1)[:, None]
    squares += np.square(centres).sum(axis=1)
    return np.reciprocal(np.sqrt(squares, out=squares), out=squares)


@dataclass(frozen=True, eq=False)
class Inka:
    """All fields after `outcome` are arrays, and are what a saved model holds."""

    criteria: tuple[Criterion, ...]
    outcome: Outcome
    centroids: Floats  # neurons by features
    widths: Floats  # by feature
    weights: Floats  # neurons by outputs, for an outcome scaled to 0..1
    trend: Floats  # features by outputs, likewise

    def embed(self, rows: Floats) -> Floats:
        return encode(self.criteria, rows) / self.widths

    def outputs(self, features: Floats) -> Floats:
        """On the 0..1 scale, where a network may overshoot."""
        hidden = kernel(features / self.widths, self.centroids / self.widths)
        return hidden @ self.weights / hidden.sum(axis=1, keepdims=True) + features @ self.trend

    def predict(self, rows: Floats) -> Floats:
        chunks = np.array_split(rows, 1 + len(rows) * len(self.centroids) // CELLS)
        outputs = np.concatenate([self.outputs(encode(self.criteria, chunk)) for chunk in chunks])
        outcome = self.outcome
        return np.clip(outcome.low + outcome.span * outputs, outcome.low, outcome.high)
