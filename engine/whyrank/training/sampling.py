"""Seeded choices among rows, and rows drawn at random."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.spec import Criterion


def kinds(rows: Floats) -> tuple[Ints, Ints]:
    """The position of the first row of each kind, and each row's kind. Equal rows are of one kind."""
    cells = np.ascontiguousarray(np.column_stack([np.zeros(len(rows)), rows + 0.0]))  # never empty, no -0
    records = cells.view(f"V{cells.itemsize * cells.shape[1]}")[:, 0]  # far quicker to sort than rows
    _, firsts, kind = np.unique(records, return_index=True, return_inverse=True)
    return firsts, kind


def distinct(rows: Floats, most: int, random: np.random.Generator) -> Ints:
    """The positions of up to `most` rows, no two equal, in a random order."""
    return random.permutation(kinds(rows)[0])[:most]


def draw(criteria: Sequence[Criterion], count: int, random: np.random.Generator) -> Floats:
    """Rows spread evenly over the legal values."""
    return np.column_stack([criterion.draw(count, random) for criterion in criteria])
