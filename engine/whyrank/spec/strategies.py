"""Strategies: what an explanation tells, in what order and how deep."""

from dataclasses import dataclass
from typing import Literal

from whyrank.spec.rules import ALWAYS, Compare, Condition

Order = Literal["importance", "best", "worst", "gain"]

# The columns that `show` reads. A term of importance reads `prominence`, as the prose does.
MEASURES = ("importance", "utility", "relative_importance", "gain", "prominence")
UTILITY, PROMINENCE = MEASURES.index("utility"), MEASURES.index("prominence")
EVERY_LEVEL = 100


@dataclass(frozen=True)
class Strategy:
    order: Order = "importance"
    depth: int = 2
    limit: int | None = 6  # parts told per level
    show: Condition = ALWAYS
    view: tuple[str, ...] | None = None
    numbers: bool = True
    similar: int = 0  # how many of the closest examples to tell
    template: str = "report"


BUILT_IN = {
    "brief": Strategy(depth=1, limit=3, numbers=False, template="brief"),
    "report": Strategy(),
    "strengths": Strategy(order="best", show=Compare(UTILITY, ">", 0.5)),
    "weaknesses": Strategy(order="worst", show=Compare(UTILITY, "<", 0.5)),
    "detailed": Strategy(depth=EVERY_LEVEL, limit=None, template="detailed"),
}
