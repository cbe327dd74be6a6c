"""How far the examples settle a learned network's figures."""

from dataclasses import dataclass

from whyrank.arrays import Floats

COVERAGE = 0.9  # of every interval
FIRM = 0.95  # the chance from which a lead is told as firm


@dataclass(frozen=True, eq=False)
class Intervals:
    """Central intervals under the network's posterior, each as (low, high) along the last axis.

    Each holds the figure that it belongs to, and is NaN where that figure is, or its row has an unknown cell.
    """

    score: Floats  # rows by 2, after vetoes
    importance: Floats  # rows by nodes by 2, in the order of `Analysis.nodes`
    utility: Floats  # likewise
