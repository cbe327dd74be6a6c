"""The steps by which a declared preference reached its results."""

from dataclasses import dataclass

from whyrank.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class WeightsTrace:
    shares: Floats  # by criterion: its share of all weight
    utilities: Floats  # rows by criteria, before any rule; 0 where a criterion has no weight
    factors: Floats  # rows by rules: the share of its target's utility that each leaves
    scaled: Floats  # the utilities after the rules


@dataclass(frozen=True, eq=False)
class RuleListTrace:
    deciding: (
        Ints  # by row: the position of the first rule that holds; -1 where an empty cell comes before it
    )


Trace = WeightsTrace | RuleListTrace
