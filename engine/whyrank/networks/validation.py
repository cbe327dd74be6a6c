"""The folds of a cross-validation."""

from collections.abc import Iterator

import numpy as np

from whyrank.arrays import Floats, Ints, unique_rows

FOLDS = 5
MOST_VALIDATED = 6_000  # of a larger table, a sample of this size is cross-validated


def folds(rows: Floats, enough: int, random: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
    """The positions kept and those held out, until `enough` have been. None for too few distinct rows.

    Equal rows share a fold.
    """
    firsts, kind = unique_rows(rows)
    if len(firsts) < FOLDS:
        return
    sample = np.union1d(random.permutation(len(rows))[:MOST_VALIDATED], firsts[:FOLDS])  # no fold is empty
    present, kind = np.unique(kind[sample], return_inverse=True)
    own = random.permutation(len(present))[kind] % FOLDS
    for fold in range(FOLDS):
        if np.count_nonzero(own < fold) < enough:
            yield sample[own != fold], sample[own == fold]
