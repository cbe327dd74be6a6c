"""An INKA network evaluated in bulk.

Points go through every matrix product in blocks of one small shape. Each is then rounded alike in any
batch, so a row's figures are its own to the last bit, even where large weights cancel.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import Bools, Floats

BLOCKS = {4: 8, 8: 32}  # points, by the bytes in a number: OpenBLAS rounds wider blocks of singles unevenly
CELLS = 1 << 16  # points times neurons worked on at once, to stay in the cache

Real = TypeVar("Real", bound=np.floating[Any])
Reals = NDArray[np.floating[Any]]  # in the network's own precision


class Layers:
    """A network as two matrices: one makes squared distances of a point's terms, and one sums the kernels.

    A point's terms are its offsets (its features less one half), their squared length in widths, and 1.
    """

    def __init__(
        self, centroids: Floats, widths: Floats, weights: Floats, trend: Floats, dtype: type
    ) -> None:
        self.dtype, self.centres, self.sharpness = dtype, centroids - 0.5, widths**-2.0
        level = weights.mean(axis=0)  # the neurons' shares sum to 1, so a common weight is a constant
        self.weights = weights - level
        self.distances = self.ignoring(np.zeros(len(widths), dtype=bool))
        self.sums: Reals = np.vstack([np.ones(len(weights)), self.weights.T]).astype(dtype)
        self.trend: Reals = np.vstack([trend, 0 * level, level + trend.sum(axis=0) / 2]).astype(dtype)
        self._scale: Reals = (1 / widths[:, None]).astype(dtype)

    def ignoring(self, ignored: Bools) -> Reals:
        """Neurons by terms: gives 1 + the squared distance, with each centre at 0 in `ignored` features."""
        centres = np.where(ignored, 0, self.centres)
        pulls = centres * self.sharpness
        lengths = 1 + (centres * pulls).sum(axis=1)
        return np.column_stack([-2 * pulls, np.ones(len(centres)), lengths]).astype(self.dtype)

    def terms(self, offsets: Floats) -> Reals:
        """Terms by points, padded to whole blocks."""
        count, features = offsets.shape
        terms: Reals = np.zeros((features + 2, count + -count % BLOCKS[self.sums.itemsize]), self.dtype)
        terms[:-2, :count], terms[-1] = offsets.T, 1
        lengths = terms[:-2] * self._scale
        np.add.reduce(np.square(lengths, out=lengths), out=terms[-2])
        return terms

    def linear(self, terms: Reals) -> Reals:
        """Outputs by points: the trend and the constant."""
        return np.add.reduce(self.trend[:, :, None] * terms[:, None])

    def _sum(self, squares: Reals, sums: Reals) -> None:
        np.matmul(self.sums, kernels(squares), out=sums)

    def outputs(self, offsets: Floats) -> Floats:
        terms = self.terms(offsets)
        sums = blockwise(self.distances, terms, self._sum, len(self.sums))
        return (sums[1:] / sums[0] + self.linear(terms)).T[: len(offsets)].astype(float)


def kernels(squares: NDArray[Real]) -> NDArray[Real]:
    """The inverse multiquadric, in place, of 1 + the squared distances."""
    return np.divide(1, np.sqrt(squares, out=squares), out=squares)


def blockwise(matrix: Reals, terms: Reals, digest: Callable[[Reals, Reals], object], count: int) -> Reals:
    """`count` quantities by points, which `digest` writes from a few blocks of `matrix @ terms` at a time."""
    block = BLOCKS[terms.itemsize]
    found, size = np.empty((count, terms.shape[1]), terms.dtype), max(1, CELLS // (block * len(matrix)))
    given = terms.reshape(len(terms), -1, block).swapaxes(0, 1)
    written = found.reshape(count, -1, block).swapaxes(0, 1)
    for at in range(0, len(given), size):
        digest(matrix @ given[at : at + size], written[at : at + size])
    return found
