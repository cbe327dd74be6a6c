"""How a network sees criteria: numbers and levels on 0..1, categories one-hot."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.spec import Criterion


def owners(criteria: Sequence[Criterion]) -> Ints:
    """For each feature, the position of the criterion that it codes."""
    return np.repeat(np.arange(len(criteria)), [1 if c.ordered else len(c.labels) for c in criteria])


def encode(criteria: Sequence[Criterion], rows: Floats) -> Floats:
    """Rows by features."""
    low, span = np.array([(c.low, c.span if c.ordered and c.span else 1) for c in criteria]).T
    scaled = (rows - low) / span
    ordered = np.array([c.ordered for c in criteria])
    if ordered.all():
        return scaled
    owner = owners(criteria)
    label = np.arange(len(owner)) - np.searchsorted(owner, owner)
    cells = scaled[..., owner]
    return np.where(ordered[owner], cells, cells == label)
