"""The arrays that pass between the stages, and two questions that many ask of them.

`rows` always means alternatives by criteria, in the order declared. A number is in its own
unit, a level or category is its position among the labels, and an empty cell is NaN.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

TOLERANCE = 1e-9  # figures closer than this share of their range are equal


def is_complete(rows: Floats) -> Bools:
    """Which rows have no empty cell."""
    empty = np.isnan(rows)
    return np.asarray(~empty.any(axis=1)) if empty.any() else np.ones(len(rows), bool)


def unique_rows(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """The position of the first row of each kind, and each row's kind. Equal rows are of one kind."""
    cells = np.ascontiguousarray(np.column_stack([np.zeros(len(rows)), rows + 0.0]))  # never empty, no -0
    records = cells.view(f"V{cells.itemsize * cells.shape[1]}")[:, 0]  # far quicker to sort than rows
    _, firsts, kind = np.unique(records, return_index=True, return_inverse=True)
    return firsts, kind


def all_or_nothing(*degrees: Floats) -> bool:
    """Whether each that is known is 0 or 1, as from a classifier that gives no probabilities."""
    return all(bool(((each == 0) | (each == 1) | np.isnan(each)).all()) for each in degrees)
