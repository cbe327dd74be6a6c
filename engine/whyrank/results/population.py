"""What a model does over a whole table: each row's reasons, and what matters most."""

from dataclasses import dataclass

from whyrank.arrays import Bools, Floats, Ints
from whyrank.results.analysis import Analysis
from whyrank.spec import Outcome
from whyrank.tables.table import Table

NO_REASON = -1


@dataclass(frozen=True, eq=False)
class Reasons:
    """The criteria that most hold each row back, the greatest first."""

    table: Table
    outcome: Outcome
    output: int
    scores: Floats  # NaN for a row with an unknown cell, which has no reasons
    classes: Ints  # -1 where there is none, or it is open
    criteria: Ints  # rows by reasons, padded with NO_REASON
    gains: Floats  # what each at its best would add to the score; NaN for one that fails a requirement
    missing: Bools  # whether that best is the missing value
    exact: Bools  # by row


@dataclass(frozen=True, eq=False)
class Importance:
    """Each array is by criteria and then concepts."""

    outcome: Outcome
    output: int
    count: int  # of the rows
    mean: Floats
    highest: Floats
    leading: Floats  # the share of rows in which it leads the criteria or, for a concept, its level
    exact: Bools
    weights: Floats | None  # as shares of all weight, where they are declared
    narrowed: tuple[int, ...]  # the criteria whose range keeps their importance below their weight
    ruled: tuple[int, ...]  # those whose importance a rule or a table moves from their weight
    sample: Analysis  # of some rows, for plots
    ranks: (
        Floats  # those rows by parts: where each value stands among theirs, on 0..1; NaN if it has no order
    )


@dataclass(frozen=True, eq=False)
class Curves:
    """Individual conditional expectations: the score before vetoes along one criterion, for many rows."""

    outcome: Outcome
    output: int
    column: int
    values: Floats
    scores: Floats  # rows by values
    own: Floats  # rows by 2: each one's own value and score
