"""How finely to print figures, so that they agree as printed."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

HALVES_UP = 1 + 1e-13  # so that 12.5 rounds the same way however it was computed
MOST_DECIMALS = 15  # beyond those that a figure usually has


def rounded(value: float, decimals: int) -> float:
    nudge = min(abs(value) * (HALVES_UP - 1), 10.0 ** -(decimals + 6))
    return round(value + math.copysign(nudge, value), decimals) + 0.0


def decimals_apart(values: Iterable[float], least: int, tolerance: float = 0) -> int:
    """The fewest decimals, from `least`, at which values that differ by over `tolerance` print differently.

    Put a limit, or 0, among the values to show on which side of it the others lie.
    """
    neighbours = [(a, b) for a, b in pairwise(sorted(filter(math.isfinite, values))) if b - a > tolerance]
    for decimals in range(least, least + MOST_DECIMALS):
        if all(rounded(a, decimals) != rounded(b, decimals) for a, b in neighbours):
            break
    return decimals


def apportioned(shares: Sequence[float], decimals: int, total: float | None = None) -> list[float]:
    """Rounded up or down so that they add up to the rounded total, by the largest remainder method.

    Equal shares stay equal, and none is moved to 0, even where the sum must then miss by a last digit.
    """
    unit, told = 10.0**-decimals, [rounded(share, decimals) for share in shares]
    missing = round((rounded(math.fsum(shares) if total is None else total, decimals) - sum(told)) / unit)
    if not missing:
        return told
    step = math.copysign(unit, missing)
    remainders = sorted(
        (round((told[i] - share) / step, 9), round(share / unit, 9), i) for i, share in enumerate(shares)
    )
    for (remainder, _), group in groupby(remainders, lambda entry: entry[:2]):
        equal = [i for *_, i in group]
        if (
            remainder < 0
            and len(equal) <= abs(missing)
            and (moved := rounded(told[equal[0]] + step, decimals))
        ):
            missing = abs(missing) - len(equal)
            for i in equal:
                told[i] = moved
    return told
