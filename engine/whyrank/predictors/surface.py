"""An INKA network evaluated in bulk, with the slopes and curvature that guide a search.

Points go through in blocks of one shape. A matrix product then rounds each alike in any batch, so a row's
figures are its own to the last bit, even where large weights cancel.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import Floats, Ints
from whyrank.predictors.coding import encode, owners
from whyrank.spec import Criterion

BLOCK = 32  # points
CELLS = 1 << 16  # points times neurons worked on at once, to stay in the cache
CURVE_ERROR = 3e-4  # of the polynomial that stands in for a curve
SINGLE_ERROR = 3e-5  # the most that single precision may cost

Blocks = NDArray[np.floating[Any]]  # blocks by quantities by points


class Layers:
    """A network as two matrices: one makes squared distances of a point's terms, and one sums the kernels.

    A point's terms are its features less one half, their squared length in widths, and 1.
    """

    def __init__(
        self, centroids: Floats, widths: Floats, weights: Floats, trend: Floats, dtype: type
    ) -> None:
        self.dtype, self.centres, self.sharpness = dtype, centroids - 0.5, widths**-2.0
        level = weights.mean(axis=0)  # the neurons' shares sum to 1, so a common weight is a constant
        self.weights = weights - level
        self.distances = self.ignoring(np.zeros(len(widths), dtype=bool))
        self.sums = np.vstack([np.ones(len(weights)), self.weights.T]).astype(dtype)
        self.trend = np.vstack([trend, 0 * level, level + trend.sum(axis=0) / 2]).T.astype(dtype)
        self._scale = (1 / widths[:, None]).astype(dtype)

    def ignoring(self, ignored: NDArray[np.bool_]) -> Blocks:
        """Neurons by terms: gives 1 + the squared distance, with each centroid at 0 in `ignored` features."""
        centres = np.where(ignored, 0, self.centres)
        pulls = centres * self.sharpness
        lengths = 1 + (centres * pulls).sum(axis=1)
        return np.column_stack([-2 * pulls, np.ones(len(centres)), lengths]).astype(self.dtype)

    def blockwise(self, function: Callable[[Blocks], Blocks], features: Floats, cells: int = 0) -> Floats:
        """Rows by what `function` makes of their terms, for which it needs `cells` numbers a row."""
        size = BLOCK * max(1, CELLS // (BLOCK * max(cells, *self.distances.shape)))
        found = []
        for at in range(0, max(1, len(features)), size):
            piece = features[at : at + size].T
            count = piece.shape[1]
            terms = np.zeros((len(piece) + 2, count + -count % BLOCK), self.dtype)
            np.subtract(piece, 0.5, out=terms[:-2, :count], casting="same_kind")
            lengths = terms[:-2] * self._scale
            np.square(lengths, out=lengths).sum(axis=0, out=terms[-2])
            terms[-1] = 1
            blocks = function(terms.reshape(len(terms), -1, BLOCK).transpose(1, 0, 2))
            found.append(blocks.transpose(0, 2, 1).reshape(-1, blocks.shape[1])[:count])
        return np.concatenate(found, dtype=float)

    def hidden(self, terms: Blocks) -> Blocks:
        squares = self.distances @ terms
        return np.divide(1, np.sqrt(squares, out=squares), out=squares)

    def outputs(self, features: Floats) -> Floats:
        def of(terms: Blocks) -> Blocks:
            sums = self.sums @ self.hidden(terms)
            return sums[:, 1:] / sums[:, :1] + self.trend @ terms

        return self.blockwise(of, features)


class InkaSurface:
    """One output, in single precision if the network can bear it."""

    def __init__(
        self, criteria: Sequence[Criterion], centroids: Floats, widths: Floats, weights: Floats, trend: Floats
    ) -> None:
        self.criteria, self.owner = criteria, owners(criteria)
        double, single = (Layers(centroids, widths, weights, trend, t) for t in (np.float64, np.float32))
        probes = np.vstack([centroids[:512], np.random.default_rng(0).random((128, len(widths))).round(1)])
        self.layers = single if _faithful(single, double, probes) else double
        self.summits = double.outputs(centroids)[:, 0] - centroids @ trend[:, 0]
        self._matrices: dict[tuple[str, bytes], Blocks] = {}

    def _matrix(self, make: Callable[[Ints], Floats], columns: Ints) -> Blocks:
        key = make.__name__, columns.tobytes()
        if (matrix := self._matrices.get(key)) is None:
            if len(self._matrices) > 256:  # a table's empty cells can make any number of groups
                self._matrices.clear()
            matrix = self._matrices[key] = make(columns).astype(self.layers.dtype)
        return matrix

    def heights(self, rows: Floats) -> Floats:
        return self.layers.outputs(encode(self.criteria, rows))[:, 0]

    def _moments(self, features: Ints) -> Floats:
        plain = np.vstack([np.ones(len(self.summits)), self.layers.centres.T[features]])
        return np.vstack([plain, plain * self.layers.weights.T])

    def slopes(self, rows: Floats, columns: Ints) -> tuple[Floats, Floats]:
        layers, features = self.layers, self.owner.searchsorted(columns)
        moments, half = self._matrix(self._moments, features), len(columns) + 1
        sharpness, trend = layers.sharpness[features, None].astype(layers.dtype), layers.trend.T[features]

        def of(terms: Blocks) -> Blocks:
            hidden = layers.hidden(terms)
            sums = layers.sums @ hidden
            total, mean = sums[:, :1], sums[:, 1:] / sums[:, :1]
            hidden *= hidden * hidden
            pulls = moments @ hidden
            found = pulls[:, half:] - mean * pulls[:, :half]  # Σ (b - o) h³ times 1, then times each centre
            found[:, 1:] = (found[:, 1:] - terms[:, features] * found[:, :1]) * sharpness / total + trend
            found[:, :1] = mean + layers.trend @ terms
            return found

        found = layers.blockwise(of, encode(self.criteria, rows))
        return found[:, 0], found[:, 1:]

    def _each_ignored(self, features: Ints) -> Floats:
        return np.vstack([self.layers.ignoring(np.arange(len(self.owner)) == one) for one in features])

    def degrees(self, rows: Floats, columns: Ints) -> Floats:
        """A kernel has poles as far off the line as its centroid, and the nearest sets the convergence."""
        layers, features = self.layers, self.owner.searchsorted(columns)
        stacked, sharpness = self._matrix(self._each_ignored, features), layers.sharpness[features]

        def of(terms: Blocks) -> Blocks:
            nearest = (stacked @ terms).reshape(len(terms), len(features), -1, BLOCK).min(axis=2)
            nearest -= np.square(terms[:, features]) * sharpness[:, None].astype(layers.dtype)
            return np.concatenate([layers.hidden(terms).sum(axis=1, keepdims=True), nearest], axis=1)

        found = layers.blockwise(of, encode(self.criteria, rows), len(stacked))
        total, distance = found[:, :1], np.sqrt(np.maximum(found[:, 1:], 1))
        size = np.abs(layers.weights).max() / (distance * total)
        return 1 + np.log(np.maximum(size / CURVE_ERROR, 20)) / np.arcsinh(
            2 * distance / np.sqrt(sharpness + 1e-30)
        )

    def _all_ignored(self, group: Ints) -> Floats:
        return self.layers.ignoring(np.isin(self.owner, group))

    def promising(self, rows: Floats, group: Ints, count: int) -> Ints:
        """Rows by the `count` neurons likeliest to make a pit when `group` meets them, and as many peaks."""
        if 2 * count >= len(self.summits):
            return np.arange(len(self.summits))[None]
        distances, features = self._matrix(self._all_ignored, group), encode(self.criteria, rows)
        features[:, np.isin(self.owner, group)] = 0.5
        squares = self.layers.blockwise(lambda terms: distances @ terms, features)
        lifts = (self.summits - self.summits.mean()) / np.sqrt(squares)
        order = np.argpartition(lifts, (count, -count), axis=1)
        return np.hstack([order[:, :count], order[:, -count:]])


def _faithful(single: Layers, double: Layers, probes: Floats) -> bool:
    """Whether single precision is close enough, and rounds a point alike wherever it stands in a block."""
    if double.sharpness.sum() > 1e5:
        return False
    outputs = single.outputs(probes)
    close = np.abs(outputs - double.outputs(probes)).max() < SINGLE_ERROR
    return bool(close) and np.array_equal(outputs[13:], single.outputs(probes[13:]))
