"""One output of a predictor as the ground that a search walks on."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.protocols import Axis, Piecewise, Predictor, Smooth, Sweeping
from whyrank.spec import Criterion
from whyrank.spec.criteria import MISSING

CELLS = 1 << 19  # numbers in one working array, which bounds memory
MOST_STEPS = 256  # a criterion with no more values than this has them all tried
GRID = 129  # values tried first along any other
SIGNS = np.array([-1.0, 1.0])  # every search climbs: the lowest score is the highest negated one


def in_pieces(function: Callable[..., Floats], cells: int, *arrays: Floats | Ints) -> Floats:
    """`function` of a few rows of `arrays` at a time, where each row takes `cells` numbers to work on.

    An array of one row serves all.
    """
    size, count = max(1, CELLS // cells), len(arrays[0])
    if count <= size:
        return function(*arrays)
    pieces = ([a[at : at + size] if len(a) > 1 else a for a in arrays] for at in range(0, count, size))
    return np.concatenate([function(*piece) for piece in pieces])


@lru_cache(maxsize=1024)
def _grid(low: float, high: float, step: float | None, ordered: bool) -> Floats:
    criterion = Criterion("", low, high, step, ordered=ordered)
    return criterion.grid(MOST_STEPS if criterion.count <= MOST_STEPS else GRID)


def default_axis(criterion: Criterion) -> Axis:
    """Every legal value where they are few; otherwise an even grid, and the population's quantiles."""
    values = _grid(criterion.low, criterion.high, criterion.step, criterion.ordered)
    complete = len(values) == criterion.count
    if criterion.quantiles and not complete:
        values = np.union1d(values, criterion.snap(np.array(criterion.quantiles)))
    return Axis(values if criterion.missing is None else np.append(MISSING, values), complete)


class Objective:
    """Scores rows with some of their criteria changed, by the quickest means that the predictor has."""

    def __init__(self, predictor: Predictor, output: int, criteria: Sequence[Criterion]) -> None:
        self.predictor, self.output, self.criteria = predictor, output, criteria
        self.low, self.high = np.array([(c.low, c.high) for c in criteria], dtype=float).T
        self.surface = predictor.surface(output) if isinstance(predictor, Smooth) else None
        self.sweeper = predictor if isinstance(predictor, Sweeping) else None
        self.known = predictor.axes if isinstance(predictor, Piecewise) else [None] * len(criteria)
        self.axes = [axis or default_axis(c) for axis, c in zip(self.known, criteria, strict=True)]
        # A surface is quickest on batches that stay in the cache, and other predictors on large ones.
        self._cells = len(criteria) * (4 if self.surface else 1)
        self._missing = any(c.missing is not None for c in criteria)
        self._stepped = np.array([bool(c.step) for c in criteria])

    def scores(self, rows: Floats) -> Floats:
        """The predictor's own figures."""
        return self.predictor.predict(rows)[:, self.output]

    def heights(self, rows: Floats) -> Floats:
        """Figures to steer by."""
        if self.surface:
            return self.surface.heights(rows)
        # The last bits may vary with the batch. Dropping them keeps them from deciding a tie.
        mantissa, exponent = np.frexp(self.scores(rows))
        return np.ldexp(np.rint(mantissa * 2.0**42), exponent - 42)

    def snap(self, columns: Ints, values: Floats) -> Floats:
        """The legal values nearest to `values`, whose criteria are `columns`, broadcast."""
        clipped = np.minimum(np.maximum(values, self.low[columns]), self.high[columns])
        values = np.where(values == MISSING, MISSING, clipped) if self._missing else clipped
        for column in set(columns[self._stepped[columns]].tolist()):
            values = np.where(columns == column, self.criteria[column].snap(values), values)
        return values

    def vary(self, measure: Callable[[Floats], Floats], rows: Floats, group: Ints, values: Floats) -> Floats:
        """Rows by trials, each of which sets all of `group`. `values` is rows by trials by group."""

        def piece(rows: Floats, values: Floats) -> Floats:
            trials = copies(rows, values.shape[1])
            trials[group] = values.transpose(2, 0, 1)
            return measured(measure, trials)

        return in_pieces(piece, values.shape[1] * self._cells, rows, values)

    def move(
        self, measure: Callable[[Floats], Floats], rows: Floats, columns: Ints, values: Floats
    ) -> Floats:
        """Rows by trials, each of which sets one criterion. `columns` and `values` broadcast to that."""

        def piece(rows: Floats, columns: Ints, values: Floats) -> Floats:
            trials = copies(rows, values.shape[1])
            size = trials[0].size
            trials.reshape(-1)[columns * size + np.arange(size).reshape(len(rows), -1)] = values
            return measured(measure, trials)

        return in_pieces(piece, values.shape[1] * self._cells, rows, columns, values)


def copies(rows: Floats, count: int) -> Floats:
    """Criteria by rows by trials: predictors read a criterion at a time, so each is kept together."""
    return np.repeat(rows.T, count, axis=1).reshape(rows.shape[1], len(rows), count)


def measured(measure: Callable[[Floats], Floats], trials: Floats) -> Floats:
    return measure(trials.reshape(len(trials), -1).T).reshape(trials.shape[1:])
