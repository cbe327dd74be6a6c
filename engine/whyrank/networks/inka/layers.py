"""An INKA network evaluated in bulk.

Points go through every matrix product in blocks of one small shape. Each is then rounded alike in any
batch, so a row's figures are its own to the last bit, even where large weights cancel.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import Bools, Floats, Ints

BLOCKS = {4: 8, 8: 32}  # points, by the bytes in a number: OpenBLAS rounds wider blocks of singles unevenly
CELLS = 1 << 16  # points times neurons worked on at once, to stay in the cache

Real = TypeVar("Real", bound=np.floating[Any])
Reals = NDArray[np.floating[Any]]  # in the network's own precision


def kernels(squares: NDArray[Real]) -> NDArray[Real]:
    """The inverse multiquadric, in place, of 1 + the squared distances."""
    return np.divide(1, np.sqrt(squares, out=squares), out=squares)


def kernel(points: Floats, centres: Floats) -> Floats:
    """Points by centres, both already divided by the widths."""
    squares = points @ (-2 * centres.T)
    squares += 1 + np.square(points).sum(axis=1)[:, None]
    squares += np.square(centres).sum(axis=1)
    return kernels(squares)


def activities(features: Floats, centroids: Floats, widths: Floats) -> Floats:
    """Rows by neurons, normalised to sum to 1."""
    hidden = kernel((features - 0.5) / widths, (centroids - 0.5) / widths)
    return np.divide(hidden, hidden.sum(axis=1, keepdims=True), out=hidden)


def powers(features: Floats, terms: int) -> Floats:
    """The terms of a trend: the features, then their squares and so on, until there are so many."""
    found = [features]
    while len(found) * features.shape[-1] < terms:
        found.append(found[-1] * features)
    return np.concatenate(found, axis=-1)


def trend_slopes(features: Reals, trend: Reals) -> Reals:
    """Points by features, of a trend with one output. It is 1 by features if the trend is straight."""
    by_power = trend.reshape(-1, 1, features.shape[1])
    slopes = len(by_power) * by_power[-1]
    for power in range(len(by_power) - 1, 0, -1):
        slopes = slopes * features + power * by_power[power - 1]
    return slopes


class Parameters(NamedTuple):
    centroids: Floats  # neurons by features
    widths: Floats  # by feature
    weights: Floats  # neurons by outputs
    trend: Floats  # the features' `powers` by outputs

    def outputs(self, features: Floats) -> Floats:
        """By the plain formula, which is quicker than `Layers` for many outputs."""
        hidden = activities(features, self.centroids, self.widths)
        return hidden @ self.weights + powers(features, len(self.trend)) @ self.trend


class Layers:
    """A network as two matrices: one makes squared distances of a point's terms, and one sums the kernels.

    A point's terms are its offsets (its features less one half), their squared length in widths, and 1.
    """

    def __init__(self, parameters: Parameters, dtype: type) -> None:
        centroids, widths, weights, trend = parameters
        self._by_power = trend.reshape(-1, *centroids.shape[1:], weights.shape[1])
        self.dtype, self.centres, self.precisions = dtype, centroids - 0.5, widths**-2.0
        level = weights.mean(axis=0)  # activities sum to 1, so a common weight is a constant
        self.weights = weights - level
        self.distances = self.ignoring(np.zeros(len(widths), dtype=bool))
        self.sums: Reals = np.vstack([np.ones(len(weights)), self.weights.T]).astype(dtype)
        line, *curves = np.split(trend, len(trend) // len(widths))
        self._line: Reals = np.vstack([line, 0 * level, level + line.sum(axis=0) / 2]).astype(dtype)
        self._curves: list[Reals] = [curve[:, :, None].astype(dtype) for curve in reversed(curves)]
        self._scale: Reals = (1 / widths[:, None]).astype(dtype)

    def ignoring(self, ignored: Bools) -> Reals:
        """Neurons by terms: gives 1 + the squared distance, with each centre at 0 in `ignored` features."""
        centres = np.where(ignored, 0, self.centres)
        scaled = centres * self.precisions
        lengths = 1 + (centres * scaled).sum(axis=1)
        return np.column_stack([-2 * scaled, np.ones(len(centres)), lengths]).astype(self.dtype)

    def terms(self, offsets: Floats) -> Reals:
        """Terms by points, padded to whole blocks."""
        count, features = offsets.shape
        terms: Reals = np.zeros((features + 2, count + -count % BLOCKS[self.sums.itemsize]), self.dtype)
        terms[:-2, :count], terms[-1] = offsets.T, 1
        lengths = terms[:-2] * self._scale
        np.add.reduce(np.square(lengths, out=lengths), out=terms[-2])
        return terms

    def trend(self, terms: Reals) -> Reals:
        """Outputs by points, with the constant."""
        trend = np.add.reduce(self._line[:, :, None] * terms[:, None])
        if self._curves:
            features, curved = terms[:-2, None] + 0.5, self._curves[0]
            for coefficients in self._curves[1:]:  # Horner's rule
                curved = curved * features + coefficients
            trend += np.add.reduce(curved * features * features)
        return trend

    def _sum(self, squares: Reals, sums: Reals) -> None:
        np.matmul(self.sums, kernels(squares), out=sums)

    def outputs(self, offsets: Floats) -> Floats:
        terms = self.terms(offsets)
        sums = blockwise(self.distances, terms, self._sum, len(self.sums))
        return (sums[1:] / sums[0] + self.trend(terms)).T[: len(offsets)].astype(float)

    def moved(self, offsets: Floats, row: Ints, features: Ints, after: Floats) -> Floats:
        """Curves by points: the first output, where each curve sets a few `features` of its `row` anew.

        Only those features' shares of the squared distances are worked out again. `features` is changes by
        curves, and `after`, their new offsets, is changes by curves by points.
        """
        terms, before = self.terms(offsets), offsets[row, features, None]
        squares = blockwise(
            self.distances, terms, lambda found, out: np.copyto(out, found), len(self.centres)
        )
        outputs = np.zeros(after.shape[1:]) + self.trend(terms)[0, row, None]
        for power, coefficients in enumerate(self._by_power, 1):
            if coefficients.any():
                change = (after + 0.5) ** power - (before + 0.5) ** power
                outputs += (coefficients[features, :1] * change).sum(axis=0)
        # A curve's squared distances are a combination of its row's, of ones, and of the centres' offsets.
        bases: Reals = np.vstack([squares.T, np.ones(len(self.centres)), self.centres.T]).astype(
            self.dtype, order="C"
        )
        ones = np.full(len(row), squares.shape[1])
        chosen = np.column_stack([row, ones, *(ones + 1 + features)])
        slopes = 2 * (before - after) * self.precisions[features, None]
        factors: Reals = np.ones((len(row), len(features) + 2, after.shape[2]), self.dtype)
        factors[:, 1], factors[:, 2:] = (slopes * (before + after) / -2).sum(axis=0), slopes.swapaxes(0, 1)
        size = max(1, CELLS // (len(self.centres) * after.shape[2]))
        for some in (slice(at, at + size) for at in range(0, len(row), size)):
            hidden = kernels(factors[some].swapaxes(1, 2) @ bases.take(chosen[some], axis=0))
            sums = hidden @ self.sums[:2].T
            outputs[some] += sums[..., 1] / sums[..., 0]
        return outputs


def blockwise(matrix: Reals, terms: Reals, reduce: Callable[[Reals, Reals], object], count: int) -> Reals:
    """`count` quantities by points, which `reduce` writes from a few blocks of `matrix @ terms` at a time."""
    block = BLOCKS[terms.itemsize]
    found, size = np.empty((count, terms.shape[1]), terms.dtype), max(1, CELLS // (block * len(matrix)))
    given = terms.reshape(len(terms), -1, block).swapaxes(0, 1)
    written = found.reshape(count, -1, block).swapaxes(0, 1)
    for at in range(0, len(given), size):
        reduce(matrix @ given[at : at + size], written[at : at + size])
    return found
