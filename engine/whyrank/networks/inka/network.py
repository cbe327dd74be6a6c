"""The Interpolating, Normalising and Kernel Allocating network of Främling and Graillot.

h_i(x) = (1 + |(x - w_i) / widths|²)^(-1/2)        o(x) = Σ b_i h_i(x) / Σ h_i(x) + x · trend

In the paper every width is √d2 and there is no trend.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.networks.encoding import encode, owners
from whyrank.networks.inka.layers import Layers, kernels
from whyrank.networks.inka.surface import InkaSurface
from whyrank.spec import Criterion, Outcome

ROWS = 1 << 12  # encoded at once


def kernel(points: Floats, centres: Floats) -> Floats:
    """Points by centres, both already divided by the widths."""
    squares = points @ (-2 * centres.T)
    squares += 1 + np.square(points).sum(axis=1)[:, None]
    squares += np.square(centres).sum(axis=1)
    return kernels(squares)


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

    @cached_property
    def _layers(self) -> Layers:
        return Layers(self.centroids, self.widths, self.weights, self.trend, np.float64)

    def outputs(self, features: Floats) -> Floats:
        """On the 0..1 scale, where a network may overshoot."""
        return self._layers.outputs(features - 0.5)

    def predict(self, rows: Floats) -> Floats:
        chunks = (rows[at : at + ROWS] for at in range(0, max(1, len(rows)), ROWS))
        outputs = np.concatenate([self.outputs(encode(self.criteria, chunk)) for chunk in chunks])
        outcome = self.outcome
        return np.clip(outcome.low + outcome.span * outputs, outcome.low, outcome.high)

    @cached_property
    def _surfaces(self) -> dict[int, InkaSurface]:
        return {}

    def surface(self, output: int) -> InkaSurface:
        if output not in self._surfaces:
            weights, trend = self.weights[:, [output]], self.trend[:, [output]]
            self._surfaces[output] = InkaSurface(self.criteria, self.centroids, self.widths, weights, trend)
        return self._surfaces[output]

    @cached_property
    def centroid_rows(self) -> Floats:
        parts = np.hsplit(self.centroids, np.flatnonzero(np.diff(owners(self.criteria))) + 1)
        columns = [
            c.snap(c.low + c.span * part[:, 0]) if c.ordered else part.argmax(axis=1)
            for c, part in zip(self.criteria, parts, strict=True)
        ]
        return np.column_stack(columns).astype(float)

    def starting_points(self, rows: Floats, group: Ints, output: int, count: int) -> Floats:
        return self.centroid_rows[:, group][self.surface(output).promising(rows, group, count)]
