"""Why one alternative lost to the winner, with all that belongs to others left out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from whyrank.analysis.debrief.redaction import Redactor, without_counts, without_figures
from whyrank.analysis.improvement import improve
from whyrank.analysis.ranking import rank
from whyrank.analysis.scoring import Scorer
from whyrank.arrays import TOLERANCE, Floats
from whyrank.errors import WhyrankError, either, notify, quoted
from whyrank.language.values import folded
from whyrank.results.debrief import Bid, Debrief, Line
from whyrank.results.trace import WeightsTrace
from whyrank.spec import Criterion, Spec, Weights
from whyrank.spec.cells import Cells
from whyrank.spec.rules import columns_read
from whyrank.tables.alternatives import Alternative
from whyrank.tables.evaluators import is_mark
from whyrank.tables.table import Table

SMALL = 100  # numbers up to this are common in comments, as counts of other things
WAYS = 3  # the most that a letter tells


class Debriefing:
    """A decision that is settled. `disclose` lets the losers see the winner's values and comments."""

    def __init__(self, scorer: Scorer, table: Table, disclose: bool) -> None:
        self.scorer, self.table, self.disclose = scorer, table, disclose
        self.spec, self.outcome = scorer.spec, scorer.outcome
        if not isinstance(self.outcome.preference, Weights):
            raise WhyrankError(
                "a debrief tells the points earned on each criterion, so it needs declared weights. "
                "For this model, `explain` and `improve` say why one lost, and what would have been enough."
            )
        self.ranking = rank(scorer, table)
        self.merits = np.sort(self.outcome.merit(self.ranking.standings.ranges), axis=1)
        self.winner = self._settled_winner()
        self.cells = scorer.among(self.table)
        self.relative = [c.name for c in self.spec.criteria if c.formula and c.formula.statistics]
        if self.relative:
            notify(
                f"The points on {either(list(map(quoted, self.relative)), 'and')} depend on the other bids. "
                "From them, a bidder who knows the formula can estimate the values that it reads."
            )

    @property
    def losers(self) -> list[int]:
        return self.ranking.standings.order[1:].tolist()

    def of(self, position: int) -> Debrief:
        """For the alternative at this position in the table."""
        names, standings, pair = self.table.names, self.ranking.standings, [position, self.winner]
        if position == self.winner:
            raise WhyrankError(f"{quoted(names[position])} has won. A debrief is for one who lost.")
        trace, own_trace = (self.scorer.trace(self.cells[rows]) for rows in (pair, pair[:1]))
        assert isinstance(trace, WeightsTrace) and own_trace
        possible = self.outcome.span * trace.shares
        points = possible * trace.scaled
        totals, excluded = self.outcome.span * self.merits[pair], standings.vetoed[position]
        if excluded:
            totals[0] = points[0].sum()
        read = {column for rule in self.outcome.rules for column in columns_read(rule)}
        told = sorted({*range(len(self.spec.criteria)), *read, *np.flatnonzero(possible).tolist()})
        values = np.full(points.shape, np.nan)
        values[:, told] = trace.subjects[:, told]
        ranged = np.ptp(self.merits, axis=1) > TOLERANCE
        known = not (np.isnan(self.table.rows[position]).any() or ranged[pair].any())
        ways = self._ways(position) if known else {}
        rows = [np.array(way) for way in ways]
        return Debrief(
            outcome=self.outcome,
            name=names[position],
            winner=names[self.winner],
            rank=None if excluded else self._rank(position),
            own=self._bid(position, position, values[0]),
            winning=self._bid(self.winner, position, values[1]) if self.disclose else None,
            lines=list(_lines(self.spec, np.flatnonzero(possible).tolist())),
            possible=possible,
            points=points,
            totals=totals,
            requirements=self.ranking.requirements.states[position],
            trace=own_trace,
            ways=sorted(rows, key=lambda row: np.count_nonzero(row != self.table.rows[position])),
            moving=self.relative if any(ways.values()) else [],
            incomparable=self.relative if excluded else [],
        )

    def _settled_winner(self) -> int:
        standings, source = self.ranking.standings, self.table.source
        if standings.vetoed.all():
            raise WhyrankError(f"{source}: no alternative qualifies, so there is no winner to write about.")
        first = int(standings.order[0])
        level = np.flatnonzero((self.merits[:, 1] >= self.merits[first, 0] - TOLERANCE) & ~standings.vetoed)
        if len(level) > 1 or self.ranking.requirements.states[first].any():
            names = either([quoted(self.table.names[row]) for row in level.tolist()], "and")
            raise WhyrankError(
                f"{source}: first place is not settled: it hangs on a tie or an uncertain cell "
                f"of {names}. Settle it before any letter is written."
            )
        return first

    def _bid(self, position: int, reader: int, values: Floats) -> Bid:
        """What the `reader` may see of it. Evaluators go unnamed."""
        comments, given = {}, self.table.evaluations
        for column, criterion in enumerate(self.spec.criteria):
            marks = given.of(position, column) if given and criterion.comment else []
            if written := dict.fromkeys(mark.comment for mark in marks if mark.comment):
                comments[column] = [self._redacted(text, criterion.name, reader) for text in written]
        # A slice of the table's cells would carry every other row's intervals with it.
        cells = self.table.cells[position : position + 1]
        own_sets = [None, *(cells.possible(0, column) for column in range(len(self.spec.criteria)))]
        codes = np.array([[own_sets.index(possible) for possible in own_sets[1:]]], np.intp)
        return Bid(Cells(cells.values.copy(), codes, tuple(own_sets)), values.copy(), comments)

    def _redacted(self, text: str, about: str, reader: int) -> str:
        visible = np.isin(np.arange(len(self.table.rows)), [reader, self.winner] if self.disclose else reader)
        # A small number stands for a rival's value only beside its unit or its label.
        meant = [
            column
            for column, c in enumerate(self.spec.criteria)
            if not (c.labels or is_mark(c))
            and (
                max(-c.low, c.high) > SMALL
                or any(w and folded(w) in folded(text) for w in (c.unit.removesuffix("s"), c.noun.label))
            )
        ]
        facts = self._ends[:, :, meant]
        shown = without_counts(self._redactor.without_names(text, (reader, self.winner)))
        shown = without_figures(shown, facts[:, ~visible], facts[:, visible])
        notify("The letters quote the evaluators' comments. A rival that is only described is not withheld.")
        if shown != text:
            notify(
                f"In the letter to {self.table.names[reader]}, a comment on {quoted(about)} seems to give "
                f"another's name or figure, which is withheld: {quoted(shown)}"
            )
        return shown

    @cached_property
    def _redactor(self) -> Redactor:
        evaluators = dict.fromkeys(self.table.evaluations.evaluators if self.table.evaluations else ())
        return Redactor([*self.table.names, *filter(None, evaluators)])

    @cached_property
    def _ends(self) -> Floats:
        """The least and the greatest value, by rows by criteria. NaN for an empty cell."""
        cells = self.table.cells
        return np.where(cells.empty, np.nan, cells.summary(self.spec.criteria)[[0, 2]])

    def _rank(self, position: int) -> int | None:
        """None where it hangs on an uncertain cell."""
        (low, high), others = self.merits[position], np.delete(self.merits, position, axis=0)
        best, worst = (
            (ends > own + TOLERANCE).sum() for ends, own in ((others[:, 0], high), (others[:, 1], low))
        )
        return 1 + int(best) if best == worst else None

    def _ways(self, position: int) -> dict[tuple[float, ...], bool]:
        """Changed rows that are ahead of the winner, and whether each moves the winner's points too.

        They are in round figures, since an exact one could be worked back to a rival's value.
        """
        own, winner = (Alternative.at(self.table, row) for row in (position, self.winner))
        found, ways = improve(self.scorer, own, self.table, None, rival=winner, count=WAYS), {}
        for way in (found, *found.others) if found.reached else ():
            row = way.rows[1].copy()
            for at in way.changed:
                row[at] = _rounded(self.spec.criteria[at], own.row[at], row[at], self.table.rows[:, at])
            if np.isnan(row).any():
                continue
            cells = self.scorer.cells_of([replace(own, cells=Cells(row[None])), winner], self.table)
            (worst, _), (_, best) = np.sort(self.outcome.merit(self.scorer.score_range(cells)), axis=1)
            if worst > best + TOLERANCE:
                ways[tuple(row.tolist())] = bool(abs(best - self.merits[self.winner, 1]) > TOLERANCE)
        return ways


def _rounded(criterion: Criterion, start: float, needed: float, taken: Floats) -> float:
    """Onwards to about a hundredth of the range, and past any value that is `taken`. NaN beyond the range."""
    digits = -math.floor(math.log10((criterion.span or 1) / 50))
    if criterion.labels or 10.0**-digits <= (criterion.step or 0):
        return needed
    way = math.copysign(10.0**-digits, needed - start)
    count = math.ceil(needed / way - TOLERANCE)
    while criterion.low <= (value := round(count * way, digits)) <= criterion.high:
        if (legal := float(criterion.snap(np.array(value)))) not in taken or is_mark(criterion):
            return legal
        count += 1
    return math.nan


def _lines(spec: Spec, weighted: Sequence[int]) -> Iterator[Line]:
    """The view's tree, cut down to what has a weight. A part of several concepts stands under the first."""
    waiting = {spec.subjects[column].name: column for column in weighted}

    def under(name: str, depth: int) -> list[Line]:
        if name in waiting:
            return [Line(name, depth, (waiting.pop(name),))]
        lines = [line for part in spec.parts(name) for line in under(part, depth + 1)]
        columns = tuple(column for line in lines if line.depth == depth + 1 for column in line.columns)
        return [Line(name, depth, columns), *lines] if lines else []

    for name in (*spec.view, *waiting):
        yield from under(name, 0)
