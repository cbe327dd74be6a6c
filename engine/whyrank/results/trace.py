"""The steps by which a declared preference reached its results."""

from dataclasses import dataclass, field

from whyrank.arrays import Floats, Ints
from whyrank.results.grades import Grades


@dataclass(frozen=True, eq=False)
class Trace:
    grades: Grades | None = field(default=None, kw_only=True)  # of the concepts that have tables


@dataclass(frozen=True, eq=False)
class WeightsTrace(Trace):
    """A figure that depends on a cell that is not known is NaN."""

    shares: Floats  # by subject: its own share of all weight. Only criteria and graded concepts have one
    utilities: Floats  # rows by subjects, before any rule; 0 where there is no share
    factors: Floats  # rows by rules: the share of its target's utility that each leaves
    scaled: Floats  # the utilities after the rules
    subjects: Floats  # as rules read them: the criteria and, if a rule reads any, the concepts' values


@dataclass(frozen=True, eq=False)
class RuleListTrace(Trace):
    deciding: Ints  # by row: the first rule that holds; -1 where that depends on a cell that is not known
    subjects: Floats  # as in WeightsTrace
