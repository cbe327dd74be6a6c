"""Scores after vetoes, the ranges that empty cells leave open, and classes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from whyrank.arrays import TOLERANCE, Bools, Floats, Ints, is_complete, unique_rows
from whyrank.errors import WhyrankError, either, quoted
from whyrank.predictors.decisions import decide
from whyrank.predictors.declared.breakpoints import truth_range
from whyrank.predictors.protocols import Predictor, Traceable
from whyrank.results.ranking import FAILED, MET, OPEN, Requirements
from whyrank.results.trace import Trace
from whyrank.search.extremes import find_extremes
from whyrank.spec import Outcome, Spec
from whyrank.spec.cells import Cells
from whyrank.spec.rules import And, Condition, Not, Or, Test, Veto, columns_read, fold, holds
from whyrank.spec.spec import pick


@dataclass(frozen=True, eq=False)
class Scorer:
    """One output of a model: an outcome's score, or the degree of one of its classes."""

    spec: Spec
    outcome: Outcome
    predictor: Predictor
    output: int = 0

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
        return replace(self, output=output)

    @property
    def vetoes(self) -> tuple[Veto, ...]:
        return self.outcome.vetoes

    def before_vetoes(self, rows: Floats) -> Floats:
        return self.predictor.predict(self.spec.clamped(rows))[:, self.output]

    def predict(self, rows: Floats) -> Floats:
        """As its predictor, but after the vetoes."""
        scores = self.predictor.predict(self.spec.clamped(rows))
        for veto in self.vetoes:
            scores = np.where(holds(veto.condition, rows)[:, None], self.outcome.worst, scores)
        return scores

    def score(self, rows: Floats) -> Floats:
        """NaN for a row with an empty cell."""
        scores, whole = np.full(len(rows), np.nan), is_complete(rows)
        if whole.any():
            scores[whole] = self.predict(rows if whole.all() else rows[whole])[:, self.output]
        return scores

    def requirements(self, rows: Floats) -> Ints:
        """Rows by vetoes: MET, OPEN or FAILED."""
        states = np.empty((len(rows), len(self.vetoes)), np.intp)
        for position, veto in enumerate(self.vetoes):
            states[:, position] = 1 + np.subtract(
                *(_may(self.spec, veto.condition, rows, be) for be in (True, False)), dtype=np.intp
            )
        return states

    def evidence(self, rows: Floats, states: Ints) -> Requirements:
        """These states of the requirements, with the cells that settle each."""
        found = (
            _evidence(veto, rows, state == FAILED) & (state != OPEN)[:, None]
            for veto, state in zip(self.vetoes, states.T, strict=True)
        )
        return Requirements(states, tuple(found))

    def trace(self, rows: Floats) -> Trace | None:
        return (
            self.predictor.trace(Cells(self.spec.clamped(rows)))
            if isinstance(self.predictor, Traceable)
            else None
        )

    def score_range(self, rows: Floats) -> Floats:
        """Rows by 2: the lowest and the highest score that filling the empty cells can give."""
        ranges = np.repeat(self.score(rows)[:, None], 2, axis=1)
        for empty, alike in missing_patterns(rows):
            state = self.requirements(rows[alike]).max(axis=1, initial=MET)
            ranges[alike[state == FAILED]] = self.outcome.worst
            # The predictor alone is quicker to search, where no veto can come between.
            for some, predictor in ((alike[state == MET], self.predictor), (alike[state == OPEN], self)):
                found = find_extremes(
                    predictor, self.output, self.spec.criteria, imputed(self.spec, rows[some]), [empty]
                )
                ranges[some] = np.column_stack([found.low, found.high])
            ranges[alike[state == OPEN], 0 if self.outcome.better > 0 else 1] = self.outcome.worst
        return ranges

    def classify(self, rows: Floats) -> tuple[Ints, Bools]:
        """Each row's class, and whether that is its class whatever its empty cells hold."""
        sure = is_complete(rows)
        if not len(rows):
            return np.empty(0, np.intp), sure
        filled = imputed(self.spec, rows)
        classes = decide(self.predictor, self.outcome, filled, self.predictor.predict(filled))
        if not sure.all():
            outputs = range(self.outcome.outputs)
            ranges = np.array([replace(self, output=output).score_range(rows[~sure]) for output in outputs])
            own = classes[~sure] == np.array(outputs)[:, None]
            least = np.where(own, ranges[..., 0], 0).max(axis=0)
            sure[~sure] = least > np.where(own, 0, ranges[..., 1]).max(axis=0)
        return classes, sure

    def certain_classes(self, rows: Floats) -> Ints:
        """-1 where empty cells leave the class open."""
        classes, sure = self.classify(rows)
        return np.where(sure, classes, -1)

    def runner_up(self, row: Floats) -> int:
        """The class that a row is nearest to after its own."""
        own = np.arange(self.outcome.outputs) == self.classify(row[None])[0]
        return int(np.where(own, -1, self.predict(row[None])[0]).argmax())


def require_known(spec: Spec, row: Floats, but: Collection[int] = ()) -> None:
    if unknown := [quoted(c.name) for i, c in enumerate(spec.criteria) if np.isnan(row[i]) and i not in but]:
        raise WhyrankError(
            f"{either(unknown, 'and')} must be known first. Give a value with --set (in Python, set=)."
        )


def missing_patterns(rows: Floats) -> Iterator[tuple[tuple[int, ...], Ints]]:
    """Each set of criteria that some rows leave empty, with the positions of those rows."""
    gappy = np.flatnonzero(~is_complete(rows))
    if len(gappy):
        empty = np.isnan(rows[gappy])
        firsts, kind = unique_rows(np.packbits(empty, axis=1))
        groups = np.split(gappy[np.argsort(kind, kind="stable")], np.bincount(kind).cumsum()[:-1])
        for first, some in zip(firsts, groups, strict=True):
            yield tuple(np.flatnonzero(empty[first]).tolist()), some


def imputed(spec: Spec, rows: Floats) -> Floats:
    """Rows of legal values, with the middle of its range in each empty cell."""
    rows = spec.clamped(rows)
    if is_complete(rows).all():
        return rows
    return np.where(np.isnan(rows), [c.snap(np.array((c.low + c.high) / 2)) for c in spec.criteria], rows)


def _evidence(veto: Veto, rows: Floats, failed: Bools) -> Bools:
    """Rows by the criteria that it reads: the known cells whose tests came out as the whole veto did."""
    columns = np.array(columns_read(veto))
    Settled = tuple[Bools, Bools]  # whether a part holds, and the cells by which it does

    def literal(test: Test, positive: bool) -> Settled:
        true = holds(test, rows) == positive
        return true, (true & ~np.isnan(rows[:, test.column]))[:, None] & (columns == test.column)

    def joined(join: np.ufunc, parts: list[Settled]) -> Settled:
        true = join.reduce([holding for holding, _ in parts])
        return true, np.logical_or.reduce([cells for _, cells in parts]) & true[:, None]

    joins = partial(joined, np.logical_and), partial(joined, np.logical_or)
    return np.where(
        failed[:, None], *(fold(veto.condition, literal, *joins, way)[1] for way in (True, False))
    )


def _may(spec: Spec, condition: Condition, rows: Floats, be: bool) -> Bools:
    """Whether the condition may come out as `be`, where an empty cell may hold any legal value."""

    def truth(condition: Condition, highest: bool) -> Floats:
        match condition:
            case Not(inner):
                return 1 - truth(inner, not highest)
            case And(parts):
                return np.min([truth(part, highest) for part in parts], axis=0)
            case Or(parts):
                return np.max([truth(part, highest) for part in parts], axis=0)
        truths = condition.truth(rows)
        if (empty := np.isnan(rows[:, condition.column])).any():
            truths[empty] = truth_range(condition, spec.criteria[condition.column])[highest]
        return truths

    return (truth(condition, be) >= 0.5 - TOLERANCE) == be
