"""Reasons and importance over a whole table, a chunk of rows at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import fields, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from whyrank.analysis.chunks import in_order, slices
from whyrank.analysis.importance import PLOTTED, analyse
from whyrank.analysis.missing import missing_is_extreme
from whyrank.analysis.parts import points_of
from whyrank.analysis.scoring import Scorer
from whyrank.arrays import Bools, Floats, Ints, is_complete
from whyrank.errors import WhyrankError, either, notify, quoted
from whyrank.progress import with_progress
from whyrank.results.analysis import NO_EFFECT, Analysis
from whyrank.results.population import NO_REASON, Curves, Importance, Reasons
from whyrank.results.ranking import FAILED
from whyrank.results.trace import WeightsTrace
from whyrank.search.extremes import find_extremes
from whyrank.spec import External, Spec
from whyrank.spec.cells import Cells
from whyrank.spec.criteria import MISSING
from whyrank.spec.spec import pick
from whyrank.tables.table import Table

T = TypeVar("T")
NOISE = 1e-5  # of a score: a smaller gain may be no more than an estimator's rounding
CURVES, CURVE_VALUES = 100, 150


def _by_chunks(work: Callable[[Cells], T], cells: Cells, executor: Executor | None) -> Iterator[T]:
    chunks = list(slices(len(cells) or 1))
    return with_progress(in_order(work, (cells[some] for some in chunks), executor), len(chunks))


def goal_of(scorer: Scorer, table: Table, class_: str | None) -> Scorer:
    """What reasons are about. An estimator does not say which of its classes is the better."""
    outcome = scorer.outcome
    if (
        class_ is not None
        or outcome.ordered
        or outcome.outputs != 2
        or not isinstance(outcome.preference, External)
    ):
        return scorer.about(class_, required=not outcome.ordered)
    given = set(scorer.certain_classes(table.cells).tolist()) - {-1}
    if len(given) > 1:
        names = either([quoted(outcome.words.get(name, name)) for name in outcome.classes])
        raise WhyrankError(f"name the class that the rows should reach, with --class or class_=: {names}.")
    return replace(scorer, output=1 - min(given, default=0))


def reasons(scorer: Scorer, table: Table, top: int, executor: Executor | None = None) -> Reasons:
    pieces = _by_chunks(partial(_reasons, scorer, top), scorer.among(table), executor)
    scores, classes, criteria, gains, missing, exact = map(np.concatenate, zip(*pieces, strict=True))
    if len(unknown := np.flatnonzero(~is_complete(table.rows))):
        notify(
            f"{len(unknown):,} row(s) have a cell that is not known, and so get no reasons. "
            f"The first is {quoted(table.names[int(unknown[0])])}."
        )
    return Reasons(table, scorer.outcome, scorer.output, scores, classes, criteria, gains, missing, exact)


def _reasons(scorer: Scorer, top: int, cells: Cells) -> tuple[Floats, Ints, Ints, Floats, Bools, Bools]:
    """A criterion's gain is the best score that it alone can give, less the row's own."""
    scorer, cells = scorer.bound(cells)
    spec, outcome, whole = scorer.spec, scorer.outcome, is_complete(cells.values)
    known, count = cells[whole], len(spec.criteria)
    found, rows = scorer.evaluate(known), scorer.seen(known.with_others(known.values))
    ends = find_extremes(scorer.predictor, scorer.output, spec.criteria, rows, [(c,) for c in range(count)])
    before = found.before_vetoes[:, None]
    best = ends.high if outcome.better > 0 else ends.low
    gains = outcome.better * (best - before)
    gains = np.where(gains > NOISE * np.abs(before) + outcome.tolerance / 1000, gains, 0)
    for veto, states in zip(scorer.vetoes, found.requirements.states.T, strict=True):
        gains[np.ix_(states == FAILED, spec.criteria_read(veto))] = np.inf
    order = np.argsort(-gains, axis=1, kind="stable")[:, :top]
    told = np.zeros(gains.shape, bool)
    np.put_along_axis(told, order, True, axis=1)
    missing = missing_is_extreme(scorer, rows, best, outcome.better, told & (gains > 0))
    gains = np.take_along_axis(gains, order, axis=1)

    def spread(values: NDArray[Any], filler: float) -> NDArray[Any]:
        full = np.full((len(cells), *values.shape[1:]), filler, values.dtype)
        full[whole] = values
        return full

    return (
        spread(found.scores, np.nan),
        spread(found.classes.certain, -1) if found.classes else np.full(len(cells), -1),
        spread(np.where(gains > 0, order, NO_REASON), NO_REASON),
        spread(np.where(np.isinf(gains), np.nan, gains), 0),
        spread(np.take_along_axis(missing, order, axis=1), False),
        spread(np.logical_and.reduce(ends.exact, axis=1), False),
    )


def importance(scorer: Scorer, table: Table, executor: Executor | None = None) -> Importance:
    cells = scorer.among(table)
    if not len(cells):
        raise WhyrankError(f"{table.source}: there is no row to take the importance over.")
    stride = -(-len(cells) // PLOTTED)
    totals, highest, leading = np.zeros((3, len(scorer.spec.nodes)))
    exact, samples, done = np.ones(len(totals), bool), [], 0
    for found in _by_chunks(partial(analyse, scorer), cells, executor):
        figures = found.importance
        totals, highest = totals + figures.sum(axis=0), np.maximum(highest, figures.max(axis=0))
        levels = np.split(figures, [len(scorer.spec.criteria)], axis=1)
        greatest = np.hstack([0 * level + level.max(axis=1, keepdims=True, initial=0) for level in levels])
        leading += ((figures >= greatest - 1e-9) & (figures >= NO_EFFECT)).sum(axis=0)
        exact &= found.exact.all(axis=0)
        samples.append(_rows_of(found, slice(-done % stride, None, stride)))
        done += len(figures)
    trace, weights = scorer.trace(cells[:1]), None
    if isinstance(trace, WeightsTrace):
        weights = points_of(scorer.spec, scorer.outcome, trace, list(scorer.spec.nodes))[0]
    return Importance(
        scorer.outcome,
        scorer.output,
        done,
        totals / done,
        highest,
        leading / done,
        exact,
        weights,
        Analysis.join(samples),
        _ranks(scorer.spec, cells.values[::stride]),
    )


def _ranks(spec: Spec, rows: Floats) -> Floats:
    ranks = np.full((len(rows), len(spec.nodes)), np.nan)
    for column, criterion in enumerate(spec.criteria):
        if criterion.ordered and (known := np.isfinite(rows[:, column])).any():
            values = rows[known, column]
            middles = np.sort(values).searchsorted(values) + np.sort(values).searchsorted(values, "right")
            ranks[known, column] = (middles - middles.min()) / (np.ptp(middles) or 1)
    return ranks


def _rows_of(found: Analysis, some: slice) -> Analysis:
    arrays = {field.name: getattr(found, field.name) for field in fields(found)}
    chosen: dict[str, Any] = {k: v[some].copy() for k, v in arrays.items() if isinstance(v, np.ndarray)}
    return replace(found, **chosen)


def curves(scorer: Scorer, table: Table, along: str) -> Curves:
    """For an even sample of the rows that have no unknown cell."""
    criteria = scorer.spec.criteria
    column = pick("criterion", str(along), {criterion.name: i for i, criterion in enumerate(criteria)})
    scorer, cells = scorer.bound(scorer.among(table))
    whole, criterion = np.flatnonzero(is_complete(cells.values)), criteria[column]
    if not len(whole):
        raise WhyrankError(f"{table.source}: every row has a cell that is not known, so none can be plotted.")
    cells = cells[whole[:: -(-len(whole) // CURVES)]]
    rows = cells.with_others(cells.values)
    values = np.append([MISSING] * criterion.tries_missing, criterion.grid(CURVE_VALUES))
    trials = rows.repeat(len(values), axis=0)
    trials[:, column] = np.tile(values, len(rows))
    scores = scorer.before_vetoes(trials).reshape(len(rows), -1)
    own = np.column_stack([rows[:, column], scorer.before_vetoes(rows)])
    return Curves(scorer.outcome, scorer.output, column, values, scores, own)
