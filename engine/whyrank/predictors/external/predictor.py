"""Predictors over a plain function, a fitted estimator and a tree ensemble."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.errors import WhyrankError
from whyrank.predictors.external.answers import AnswerReader, described
from whyrank.predictors.external.columns.inputs import Inputs
from whyrank.predictors.external.estimators import Estimator
from whyrank.predictors.external.trees.cells import CriterionCells, find_cells
from whyrank.predictors.external.trees.reading import Trees
from whyrank.predictors.protocols import Axis, Extremes, Group
from whyrank.spec import Criterion
from whyrank.spec.criteria import MISSING
from whyrank.spec.sampling import draw

if TYPE_CHECKING:
    from whyrank.predictors.external.trees.extremes import Additive, Output

GRID = 129  # evenly spread values that join those proposed for a criterion
CHECKED = 32  # rows on which the trees, as we read them, must give the estimator's own answers
AGREEMENT = 1e-4  # of the size of those answers, for they may be summed in single precision


def fingerprint(rows: Floats) -> int:
    return hash(rows.tobytes())


@dataclass(frozen=True, eq=False)
class ExternalPredictor:
    """Known only by its answers."""

    estimator: Estimator
    inputs: Inputs
    reader: AnswerReader
    proposed: Mapping[int, Floats] = field(default_factory=dict)  # by criterion: where its answer may jump
    listed: tuple[int, Floats] | None = None  # the fingerprint and figures of rows that are already scored

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return self.reader.criteria

    def predict(self, rows: Floats) -> Floats:
        if not len(rows):
            return np.empty((0, self.reader.outcome.outputs))
        if self.listed and len(rows) == len(self.listed[1]) and fingerprint(rows) == self.listed[0]:
            return self.listed[1].copy()
        return self.figures(self.attempt(self.answer, rows), rows)

    def answer(self, inputs: Any) -> Any:
        """The model's own: its degrees, where the outcome has classes and it gives any."""
        estimator, classifies = self.estimator, self.reader.order
        answer = ((classifies and estimator.degrees) or estimator.predict)(inputs)
        if classifies and estimator.numbered and np.ndim(answer) == 1:
            return np.column_stack([1 - answer.astype(float), answer])
        return answer

    def figures(self, answer: Any, rows: Floats) -> Floats:
        figures = self.reader.figures(answer, rows)
        if self.reader.outcome.ordered:  # the degree of reaching at least each grade
            figures = figures[:, ::-1].cumsum(axis=1)[:, ::-1].clip(0, 1)
            figures[:, 0] = 1
        return figures

    def attempt(self, call: Callable[[Any], Any], rows: Floats) -> Any:
        given = self.inputs.of(rows)
        try:
            return call(given)
        except Exception as error:
            message = f"the predictor raised {type(error).__name__}: {error}\n"
            message += (
                f"It was given {len(rows):,} row(s), starting with {described(self.criteria, rows[0])}."
            )
            if self.inputs.form != "mapping" and "convert string" in str(error):
                message += (
                    "\nIf it was fitted on codes, put their encoder in its pipeline or declare numbers."
                )
            elif self.inputs.form == "pandas" and "categor" in str(error).lower():
                message += "\nTo have its columns typed as in a frame of yours, give that as `alternatives=`."
            raise WhyrankError(message) from error

    @cached_property
    def axes(self) -> Sequence[Axis | None]:
        return [_proposal(c, self.proposed.get(column)) for column, c in enumerate(self.criteria)]


def _proposal(criterion: Criterion, values: Floats | None) -> Axis | None:
    """An even grid with these values added. It proves nothing."""
    if values is None or not len(values) or criterion.count <= 2 * GRID:
        return None
    values = np.concatenate([values[np.isfinite(values)], criterion.quantiles, criterion.grid(GRID)])
    values = np.unique(criterion.snap(values.clip(criterion.low, criterion.high)))
    return Axis(np.append([MISSING] * criterion.tries_missing, values), complete=False)


class Deciding(ExternalPredictor):
    """A classifier, whose own decision is the class."""

    def decide(self, rows: Floats, degrees: Floats) -> Ints:
        estimator, order = self.estimator, np.argsort(self.reader.order)
        if not len(rows):
            return np.empty(0, np.intp)
        if estimator.degrees and not estimator.by_greatest_degree:
            return self.reader.classes(self.attempt(estimator.predict, rows), rows)
        if self.reader.outcome.ordered:
            degrees = -np.diff(degrees, append=0)
        return order[degrees[:, order].argmax(axis=1)]  # of equals, the first in its own order


@dataclass(frozen=True, eq=False, kw_only=True)
class TreePredictor(ExternalPredictor):
    """Trees are constant between their thresholds, and one walk through additive ones gives whole curves."""

    trees: Trees

    def __getstate__(self) -> dict[str, Any]:
        """Copies for other processes take the work on the thresholds with them."""
        _ = self.axes, self._additive and self._additive.branches
        return vars(self)

    def features(self, rows: Floats) -> Floats:
        return self.attempt(self.trees.features, rows)

    @cached_property
    def _sample(self) -> Floats:
        rows = draw(self.criteria, CHECKED, np.random.default_rng(0))
        for column, criterion in enumerate(self.criteria):
            if criterion.missing is not None:
                rows[column % 8 :: 8, column] = MISSING
        return rows

    @cached_property
    def _sample_features(self) -> Floats:
        return self.features(self._sample)

    @cached_property
    def _cells(self) -> tuple[dict[int, CriterionCells], set[int]]:
        """Also the criteria that cannot be swept, for all that their cells are known."""
        positions = [column.position for column in self.inputs.columns]
        origins = self.trees.origins(len(positions), self._sample_features.shape[1])
        origins = [replace(o, columns=frozenset(positions[c] for c in o.columns)) for o in origins]
        cells = find_cells(self.trees.ensemble, self.features, origins, self.criteria)
        return cells, {positions[column] for origin in origins for column in origin.bordered}

    @cached_property
    def _additive(self) -> "Additive | None":
        """None unless the sums of the leaves are found to give the estimator's answers."""
        from whyrank.predictors.external.trees.extremes import Additive  # SciPy is slow to import

        (cells, bordered), ensemble = self._cells, self.trees.ensemble
        swept = {column: own for column, own in cells.items() if own.proved and column not in bordered}
        if ensemble.link is None or not swept or (self.reader.outcome.classes and not self.reader.order):
            return None
        additive, wanted = Additive(ensemble, swept), self.predict(self._sample)
        for output, own in enumerate(wanted.T):
            if (found := self._output(additive, output)) is None:
                return None
            ours = found.at(self._sample_features)
            if np.abs(ours - own).max() > AGREEMENT * np.abs(wanted).max():
                return None
        return additive

    def _output(self, additive: "Additive", output: int) -> "Output | None":
        from whyrank.predictors.external.trees.extremes import Output

        reader, count = self.reader, len(additive.ensemble.base)
        chosen = (reader.order[output:] if reader.outcome.ordered else reader.order[output : output + 1]) or (
            0,
        )
        if count == 1 and len(reader.order) == 2:  # the one answer is the degree of the second class
            return Output(additive, np.array([(1 in chosen) - (0 in chosen)], float), 0 in chosen)
        if count != len(reader.outcomes) * reader.outcome.outputs:
            return None
        return Output(
            additive, np.eye(count)[reader.place * reader.outcome.outputs + np.array(chosen)].sum(axis=0)
        )

    @cached_property
    def axes(self) -> Sequence[Axis | None]:
        cells, swept = self._cells[0], self._additive.cells if self._additive else {}

        def axis(column: int, criterion: Criterion) -> Axis | None:
            if (own := cells.get(column)) and own.proved:
                return Axis(own.values, complete=True, beyond=own.beyond, swept=column in swept)
            return _proposal(criterion, own.values if own else self.proposed.get(column))

        return [axis(*pair) for pair in enumerate(self.criteria)]

    def sweep(self, rows: Floats, columns: Sequence[int], output: int) -> Iterator[Floats]:
        found = self._additive and self._output(self._additive, output)
        assert found
        curves = found.curves(self.features(rows))
        return (curves[column] for column in columns)

    def extremes(self, rows: Floats, groups: Sequence[Group], output: int) -> Extremes:
        ends, exact = np.full((2, len(rows), len(groups)), np.nan), np.zeros((len(rows), len(groups)), bool)
        if (found := self._additive and self._output(self._additive, output)) and len(rows):
            features = self.features(rows)
            known = [
                (p, group)
                for p, group in enumerate(groups)
                if group and set(group) <= found.trees.cells.keys()
            ]
            if single := {place: group[0] for place, group in known if len(group) == 1}:
                columns, places = np.unique(list(single.values()), return_inverse=True)
                ends[:, :, list(single)] = found.alone(features, tuple(columns.tolist()))[:, :, places]
                exact[:, list(single)] = True
            for place, group in known:
                if len(group) > 1:
                    ends[:, :, place], exact[:, place] = found.together(features, group)
        return Extremes(ends[0], ends[1], exact)


class DecidingTrees(TreePredictor, Deciding):
    """A classifier of trees."""
