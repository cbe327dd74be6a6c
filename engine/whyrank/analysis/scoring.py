"""Scores after vetoes, the ranges that empty cells leave open, classes and ranks."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from whyrank.arrays import TOLERANCE, Bools, Floats, Ints, is_complete, unique_rows
from whyrank.errors import WhyrankError, either, quoted
from whyrank.predictors.declared.breakpoints import truth_range
from whyrank.predictors.protocols import Predictor
from whyrank.search.extremes import find_extremes
from whyrank.spec import Outcome, Spec
from whyrank.spec.rules import And, Condition, Not, Or, Veto, holds

MET, OPEN, FAILED = 0, 1, 2  # a requirement is open where it hangs on an empty cell


@dataclass(frozen=True, eq=False)
class Scorer:
    """One output of a model: an outcome's score, or the degree of one of its classes."""

    spec: Spec
    outcome: Outcome
    predictor: Predictor
    output: int = 0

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
        by_name = np.argsort(self.outcome.classes)  # so that a tie does not hang on the order declared
        degrees = self.predictor.predict(imputed(self.spec, rows))[:, by_name]
        classes = by_name[np.argmax(degrees >= degrees.max(axis=1, keepdims=True) - TOLERANCE, axis=1)]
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


def sweep(scorer: Scorer, row: Floats, values: Mapping[int, Floats]) -> Floats:
    """The score before vetoes, with an axis for each criterion that goes through its values."""
    mesh = np.meshgrid(*values.values(), indexing="ij")
    rows = np.tile(row, (mesh[0].size, 1))
    rows[:, list(values)] = np.column_stack([axis.ravel() for axis in mesh])
    return scorer.before_vetoes(rows).reshape(mesh[0].shape)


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


@dataclass(frozen=True, eq=False)
class Standings:
    """Where each row stands. One with an empty cell stands at the worse end of its range."""

    ranges: Floats
    merits: Floats
    ranks: Ints  # ties share one
    tied: Bools
    vetoed: Bools
    order: Ints  # the best first; among ties, the vetoed last and otherwise as they were listed

    def places(self, rows: slice) -> list[tuple[int, int, bool]]:
        """Each row's rank, of how many, and whether it is shared."""
        ranks, tied = self.ranks[rows].tolist(), self.tied[rows].tolist()
        return [(rank, len(self.ranks), shared) for rank, shared in zip(ranks, tied, strict=True)]

    def place(self, merit: float, instead_of: int | None = None) -> tuple[int, int, bool]:
        """The place that a newcomer would have."""
        others = self.merits if instead_of is None else np.delete(self.merits, instead_of)
        tied = bool((np.abs(others - merit) <= TOLERANCE).any())
        return 1 + int((others > merit + TOLERANCE).sum()), len(others) + 1, tied


def standings(scorer: Scorer, rows: Floats) -> Standings:
    ranges = scorer.score_range(rows)
    merits = scorer.outcome.merit(ranges[:, 0 if scorer.outcome.better > 0 else 1])
    order = np.argsort(-merits)
    starts = np.flatnonzero(np.diff(merits[order], prepend=np.inf) < -TOLERANCE)
    sizes = np.diff(starts, append=len(order))
    ranks, tied = np.empty_like(order), np.empty(len(order), bool)
    ranks[order], tied[order] = np.repeat(starts + 1, sizes), np.repeat(sizes > 1, sizes)
    vetoed = (scorer.requirements(rows) == FAILED).any(axis=1)
    order = order[np.argsort((2 * ranks + vetoed)[order] * len(order) + order, kind="stable")]
    return Standings(ranges, merits, ranks, tied, vetoed, order)
