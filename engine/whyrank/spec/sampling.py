"""Seeded choices among rows, and rows drawn at random."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats, Ints, unique_rows
from whyrank.spec import Criterion


def distinct(rows: Floats, most: int, random: np.random.Generator) -> Ints:
    """The positions of up to `most` rows, no two equal, in a random order."""
    return random.permutation(unique_rows(rows)[0])[:most]


def draw(criteria: Sequence[Criterion], count: int, random: np.random.Generator) -> Floats:
    """Rows spread evenly over the legal values."""
    return np.column_stack([criterion.draw(count, random) for criterion in criteria])
