"""One output of a model, after its vetoes, with the ranges that unknown cells leave open."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyrank.analysis.scoring.classes import Leads, classify
from whyrank.analysis.scoring.requirements import check_requirements, failing_fillings
from whyrank.analysis.scoring.statistics import with_statistics
from whyrank.analysis.scoring.vetoed import AfterVetoes
from whyrank.arrays import TOLERANCE, Bools, Floats, Ints, is_complete
from whyrank.errors import WhyrankError, either, quoted
from whyrank.predictors.declared.subjects import Subjects
from whyrank.predictors.protocols import Predictor, Relative, Traceable
from whyrank.results.ranking import FAILED, MET, OPEN, Classes, Requirements
from whyrank.results.trace import Trace
from whyrank.search.fillings import extreme_fillings
from whyrank.spec import Outcome, Spec
from whyrank.spec.cells import Cells
from whyrank.spec.rules import Veto, holds
from whyrank.spec.spec import pick
from whyrank.tables.alternatives import Alternative
from whyrank.tables.table import Table

Given = Cells | Floats  # without `others`, they are taken to be all the alternatives that are listed


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Of some rows. A score is NaN where a cell is not known, or where it is only a range."""

    before_vetoes: Floats
    scores: Floats
    ranges: Floats  # rows by 2: the lowest and the highest score after vetoes
    exact: Bools  # whether the range is proved to hold every filling, and to be reached
    requirements: Requirements
    classes: Classes | None
    incomplete: Ints  # the rows that have an unknown cell
    fillings: Floats  # three by those rows by criteria: the lowest and highest before vetoes, the best after


@dataclass(frozen=True, eq=False)
class Scorer:
    """An outcome's score, or the degree of one of its classes."""

    spec: Spec
    outcome: Outcome
    predictor: Predictor
    output: int = 0
    others: Floats | None = None  # of the cells that it is bound to

    def about(self, class_: str | None, required: bool = False) -> "Scorer":
        """For the class with this name. With none, the last: of more than two, unless one is `required`."""
        outcome = self.outcome
        if class_ is not None and not outcome.classes:
            raise WhyrankError(f"{quoted(outcome.name)} is a score, so there is no class {quoted(class_)}.")
        if class_ is None and len(outcome.classes) > 2 and required:
            raise WhyrankError(
                f"name the class, with --class or class_=: {either(list(map(quoted, outcome.classes)))}."
            )
        output = outcome.outputs - 1 if class_ is None else pick("class", str(class_), outcome.positions)
        return self if output == self.output else replace(self, output=output)

    @property
    def vetoes(self) -> tuple[Veto, ...]:
        return self.outcome.vetoes

    @cached_property
    def declared(self) -> bool:
        return isinstance(self.predictor, Traceable)

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(
            self.spec,
            self.outcome,
            None if self.others is None else self.others.reshape(-1, self.others.shape[-1]),
        )

    @cached_property
    def after_vetoes(self) -> AfterVetoes:
        return AfterVetoes(self.subjects, self.predictor, self.before_vetoes)

    @cached_property
    def leads(self) -> Leads:
        return Leads(self.spec.criteria, self.outcome, self.predictor)

    # Formulas that read the listed alternatives.

    @cached_property
    def has_formulas(self) -> bool:
        return isinstance(self.predictor, Relative) and any(c.formula for c in self.spec.criteria)

    def among(self, table: Table) -> Cells:
        """The table's cells, with what formulas read of the other rows. Any part of them can be scored."""
        return self.among_listed(table, ())[0]

    def among_listed(
        self, table: Table | None, alternatives: Sequence[Alternative]
    ) -> tuple[Cells, list[int]]:
        """As `among`, once each alternative has replaced its own row or been added; and their positions."""
        count = len(table.rows) if table else 0
        order, positions = np.arange(count), []
        for extra, one in enumerate(alternatives, count):
            if one.position is None or one.position in positions or not table:
                order = np.append(order, extra)
                positions.append(len(order) - 1)
            else:
                order[one.position] = extra
                positions.append(one.position)
        pieces = [*([table.cells] if table else []), *(one.cells for one in alternatives)]
        cells = Cells.join(pieces)[order] if alternatives else pieces[0]

        def place(row: int) -> str:
            if table and row not in positions:
                return f"{table.source}, row {table.lines[row]} ({quoted(table.names[row])})"
            return quoted(alternatives[positions.index(row)].name or "the alternative")

        return (with_statistics(self.subjects, cells, place) if self.has_formulas else cells), positions

    def cells_of(self, alternatives: Sequence[Alternative], table: Table | None) -> Cells:
        """Of the alternatives alone, as they stand among those of the table."""
        cells, positions = self.among_listed(table if self.has_formulas else None, alternatives)
        return cells[positions]

    def bound(self, given: Given) -> tuple["Scorer", Cells]:
        """The cells with their `others`, and a scorer whose axes hold for them."""
        cells = Cells.of(given)
        if not self.has_formulas:
            return self, cells
        if cells.others is None:
            cells = with_statistics(self.subjects, cells, lambda row: f"alternative {row + 1}")
        if cells.others is None or cells.others is self.others or not cells.others.size:
            return self, cells
        assert isinstance(self.predictor, Relative)
        predictor = self.predictor.among(cells.others.reshape(-1, cells.others.shape[-1]))
        return replace(self, predictor=predictor, others=cells.others), cells

    # Of complete rows, as `Cells.with_others` gives them.

    def seen(self, rows: Floats) -> Floats:
        """As the predictor must get them. A declared one clamps only its utilities, and its rules see all."""
        return rows if self.declared else self.spec.clamped(rows)

    def before_vetoes(self, rows: Floats) -> Floats:
        return self.predictor.predict(self.seen(rows))[:, self.output]

    def vetoed(self, rows: Floats) -> Bools:
        read = self.subjects.read(rows, self.subjects.vetoed_concepts)[0]
        return np.logical_or.reduce(
            [np.zeros(len(rows), bool), *(holds(v.condition, read) for v in self.vetoes)]
        )

    def after(self, rows: Floats) -> Floats:
        """The scores after vetoes."""
        scores = self.before_vetoes(rows)
        return np.where(self.vetoed(rows), self.outcome.worst, scores) if self.vetoes else scores

    # Of cells.

    def score(self, given: Given) -> Floats:
        """NaN for a row that has an unknown cell, or only a range of scores."""
        scorer, cells = self.bound(given)
        scores, whole = np.full(len(cells), np.nan), is_complete(cells.values)
        if whole.any():
            cells = cells if whole.all() else cells[whole]
            settled = cells.others is None or cells.others.shape[1] == 1
            scores[whole] = (
                scorer.after(cells.with_others(cells.values)) if settled else scorer.evaluate(cells).scores
            )
        return scores

    def score_range(self, given: Given) -> Floats:
        return self.evaluate(given).ranges

    def requirements(self, given: Given) -> Ints:
        """Rows by vetoes: MET, OPEN or FAILED."""
        scorer, cells = self.bound(given)
        return check_requirements(scorer.subjects, cells).states

    def classify(self, given: Given) -> Classes:
        return classify(self.leads, Cells.of(given), self.seen)

    def certain_classes(self, given: Given) -> Ints:
        """-1 where the class is open."""
        return self.classify(given).certain

    def runner_up(self, row: Floats) -> int:
        """The class that a complete row is nearest to after its own; of grades, the next up if any."""
        (own,), (degrees,) = self.leads.decided(self.seen(row[None]))
        if self.outcome.ordered:
            return int(own + 1 if own + 1 < len(degrees) else own - 1)
        return int(np.where(np.arange(len(degrees)) == own, -1, degrees).argmax())

    def trace(self, given: Given) -> Trace | None:
        return self.predictor.trace(self.bound(given)[1]) if isinstance(self.predictor, Traceable) else None

    def fillings(self, given: Given) -> tuple[Floats, Floats]:
        """Complete rows that have the worst score of each range, and the best."""
        scorer, cells = self.bound(given)
        found, worst, best = scorer.evaluate(cells), cells.values.copy(), cells.values.copy()
        worst[found.incomplete] = found.fillings[int(self.outcome.better < 0)]
        best[found.incomplete] = found.fillings[2]
        for some, failing in failing_fillings(scorer.subjects, cells, found.requirements.states):
            worst[some] = failing
        return worst, best

    def evaluate(self, given: Given, classes: Classes | None = None) -> Evaluation:
        """`classes` are those of the same rows, if they are already known."""
        scorer, cells = self.bound(given)
        found = scorer._evaluate(cells, classes or (self.classify(cells) if self.outcome.classes else None))
        if cells.others is None or cells.others.shape[1] == 1:
            return found
        # The range spans the scenarios, which proves nothing where they differ.
        each = [
            scorer._evaluate(replace(cells, others=cells.others[:, [at]]), None)
            for at in range(1, cells.others.shape[1])
        ]
        ends, states = np.array([one.ranges for one in each]), found.requirements.states
        ranges = np.column_stack([ends[..., 0].min(axis=0), ends[..., 1].max(axis=0)])
        varies = np.ptp(ranges, axis=1) > self.outcome.tolerance
        states = np.where(np.all([one.requirements.states == states for one in each], axis=0), states, OPEN)
        settled = (cells.others == cells.others[:, :1]).all(axis=(1, 2)) | (states == FAILED).any(axis=1)
        return replace(
            found,
            scores=np.where(varies, np.nan, found.scores),
            ranges=ranges,
            exact=found.exact & settled,
            requirements=replace(found.requirements, states=states),
        )

    def _evaluate(self, cells: Cells, classes: Classes | None) -> Evaluation:
        outcome, criteria = self.outcome, self.spec.criteria
        requirements = check_requirements(self.subjects, cells)
        whole = is_complete(cells.values)
        incomplete, exact = np.flatnonzero(~whole), requirements.proved.copy()
        unknown, fillings = cells[incomplete], np.empty((3, len(incomplete), len(criteria)))
        if classes and classes.degrees is None:
            above = np.arange(outcome.outputs) - self.output
            counted = above >= 0 if outcome.ordered else above == 0
            ranges = np.column_stack([~(classes.possible @ ~counted), classes.possible @ counted]).astype(
                float
            )
            scores = np.where(whole & (ranges[:, 0] == ranges[:, 1]), ranges[:, 0], np.nan)
            fillings[:] = unknown.summary(criteria)[[0, 2, 2]]
            return Evaluation(
                scores, scores, ranges, classes.exact, requirements, classes, incomplete, fillings
            )

        before = np.full(len(cells), np.nan)
        if classes and classes.degrees is not None:
            before[whole] = classes.degrees[whole, self.output]
        elif whole.any():
            known = cells[whole] if len(incomplete) else cells
            before[whole] = self.before_vetoes(known.with_others(known.values))
        ranges, state = np.column_stack([before, before]), requirements.states.max(axis=1, initial=MET)
        if len(incomplete):
            fillings[:2], proved = extreme_fillings(self.predictor, self.output, criteria, unknown, self.seen)
            ends = [self.before_vetoes(unknown.with_others(rows)) for rows in fillings[:2]]
            ranges[incomplete], best = np.sort(np.transpose(ends)), int(outcome.better > 0)
            fillings[2], open_ = fillings[best], state[incomplete] == OPEN
            # Only where the best filling is itself ruled out must the search heed the vetoes.
            if len(again := np.flatnonzero(open_ & self.vetoed(unknown.with_others(fillings[2])))):
                (_, passing), complete = extreme_fillings(self.after_vetoes, 0, criteria, unknown[again])
                scores = self.after(unknown[again].with_others(passing))
                unhurt = np.abs(scores - ranges[incomplete[again], best]) <= TOLERANCE * outcome.span
                proved[again] = complete | (proved[again] & unhurt)
                fillings[2, again], ranges[incomplete[again], best] = passing, scores
            ranges[incomplete[open_], 1 - best] = outcome.worst
            exact[incomplete] &= proved
        failed = state == FAILED
        ranges[failed], exact[failed] = outcome.worst, True
        scores = np.where(whole, ranges[:, 0], np.nan)
        return Evaluation(before, scores, ranges, exact, requirements, classes, incomplete, fillings)


def require_known(spec: Spec, row: Floats, but: Collection[int] = ()) -> None:
    if unknown := [quoted(c.name) for i, c in enumerate(spec.criteria) if np.isnan(row[i]) and i not in but]:
        raise WhyrankError(
            f"{either(unknown, 'and')} must be known first. Give a value with --set (in Python, set=)."
        )
