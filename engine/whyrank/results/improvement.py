"""What would change the decision."""

from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Bools, Floats
from whyrank.spec import Outcome


@dataclass(frozen=True, eq=False)
class Improvement:
    outcome: Outcome
    output: int  # the position of the class that the figures are about, or 0
    name: str | None
    original: Floats  # the row before any value was supposed
    rows: Floats  # as it is, and as it would be; likewise the next two
    scores: Floats
    vetoed: Bools
    reached: bool
    target: float | None  # the score to reach or to beat; None for a class
    rival: str | None
    rival_complete: bool  # or else the target is its score at best
    remote: bool  # whether it would lie far from every example

    @property
    def changed(self) -> list[int]:
        return np.flatnonzero(self.rows[0] != self.rows[1]).tolist()
