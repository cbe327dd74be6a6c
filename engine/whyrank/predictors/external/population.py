"""A scale for the values of a population."""

import numpy as np

from whyrank.arrays import Floats

MISSING_WORD = "missing"
SMALLEST = 20  # values that make a population
FENCE = 1.5  # Tukey's, in interquartile ranges
TAIL = 0.025  # the most of the values that a range leaves out at each end


def quantiles(values: Floats, count: int = 101) -> tuple[float, ...]:
    """At even steps from the least to the most, in few digits; none where the values are too few."""
    values = np.sort(values[np.isfinite(values)])
    if len(values) < SMALLEST:
        return ()
    found = values[np.rint(np.linspace(0, len(values) - 1, count)).astype(np.intp)]
    if len(gaps := np.diff(np.unique(found))):  # rounding keeps any two apart
        found[1:-1] = (
            found[1:-1].round(max(0, 2 - int(np.floor(np.log10(gaps.min()))))).clip(values[0], values[-1])
        )
    return tuple(found.tolist())


def robust_range(values: Floats) -> tuple[float, float]:
    """A box plot's whiskers, which no outlier moves, widened to hold the middle 95% of the values.

    The whiskers of the distinct values count too, so that a mostly zero amount has a range.
    """
    values = np.sort(values[np.isfinite(values)])
    cut = int(np.ceil(TAIL * (len(values) - 1)))
    ends = [values[cut], values[-1 - cut]]
    for some in (values, np.unique(values)):
        lower, upper = np.interp([0.25, 0.75], np.linspace(0, 1, len(some)), some)
        inside = some[(some >= lower - FENCE * (upper - lower)) & (some <= upper + FENCE * (upper - lower))]
        ends += [inside[0], inside[-1]]
    return float(min(ends)), float(max(ends))
