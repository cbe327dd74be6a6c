"""Names for the arrays that pass between the stages.

`rows` always means alternatives by criteria, in the order declared. A number is in its own
unit, a level or category is its position among the labels, and an empty cell is NaN.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

TOLERANCE = 1e-9  # figures closer than this share of their range are equal
