"""Models made elsewhere: fitted estimators and plain functions. Nothing that they return is trusted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, either, plain, quoted, unknown
from whyrank.predictors.external.inputs import Inputs, estimator_inputs, function_inputs, matches, meaning
from whyrank.predictors.external.thresholds import Cells, map_cells, sweep
from whyrank.predictors.external.trees import Averaged, Splits, read_trees
from whyrank.predictors.protocols import Axis, Predictor
from whyrank.spec import Criterion, Outcome, Spec

ROUNDING = 1e-6  # of the range: how far single precision may carry a model past its limits


def external_predictors(model: Any, spec: Spec) -> dict[str, Predictor]:
    """A predictor for each outcome, by name."""
    if isinstance(model, type) or not (hasattr(model, "predict") or callable(model)):
        raise WhyrankError(
            f"the predictor is {quoted(repr(model))}. "
            "Expected a fitted estimator, or a function of {column: array}."
        )
    places = list(enumerate(spec.outcomes))
    if not hasattr(model, "predict"):
        inputs = function_inputs(spec.criteria)
        return {
            o.name: ExternalPredictor(model, inputs, spec.criteria, spec.outcomes, place)
            for place, o in places
        }
    inputs, trees = estimator_inputs(model, spec.criteria), read_trees(model)
    predictors: dict[str, Predictor] = {}
    for place, outcome in places:
        order = _class_order(model, outcome, place)
        call = model.predict_proba if order and hasattr(model, "predict_proba") else model.predict
        parts = (call, inputs, spec.criteria, spec.outcomes, place, order)
        if trees is None:
            predictors[outcome.name] = ExternalPredictor(*parts)
        elif isinstance(trees, Averaged) and trees.values.shape[1:] == (len(places), outcome.outputs):
            predictors[outcome.name] = Forest(*parts, trees=trees)
        else:
            predictors[outcome.name] = Ensemble(*parts, trees=trees)
    return predictors


def _class_order(model: Any, outcome: Outcome, place: int) -> tuple[int, ...]:
    """Where each declared class stands among a classifier's own."""
    if not (outcome.classes and hasattr(model, "classes_")):
        return ()
    fitted = model.classes_
    if np.ndim(fitted[0]):  # it has several outputs
        fitted = fitted[min(place, len(fitted) - 1)]
    places = matches(outcome.classes, fitted)
    if len(places) != len(outcome.classes) or set(places) != set(range(len(places))):
        raise WhyrankError(
            f"the predictor's classes are {either([quoted(name) for name in fitted], 'and')}, but those of "
            f"{quoted(outcome.name)} are {either([quoted(name) for name in outcome.classes], 'and')}. "
            "Expected the same, in any order."
        )
    return tuple(places.index(place) for place in range(len(places)))


@dataclass(frozen=True, eq=False)
class ExternalPredictor:
    call: Callable[[Any], Any]
    inputs: Inputs
    criteria: tuple[Criterion, ...]
    outcomes: tuple[Outcome, ...]  # all that the model gives
    place: int  # of this predictor's among them
    order: tuple[int, ...] = ()  # of a classifier's columns

    @property
    def outcome(self) -> Outcome:
        return self.outcomes[self.place]

    def predict(self, rows: Floats) -> Floats:
        if not len(rows):
            return np.empty((0, self.outcome.outputs))
        answer = self._own(self._attempt(self.call, rows))
        if _names(answer) and self.outcome.classes:
            answer = np.transpose([self._entry(answer, "class", name) for name in self.outcome.classes])
        return self._checked(self._figures(_array(answer), rows), rows)

    def _attempt(self, call: Callable[[Any], Any], rows: Floats) -> Any:
        given = self.inputs.of(rows)
        try:
            return call(given)
        except Exception as error:
            message = f"the predictor raised {type(error).__name__}: {error}\n"
            message += f"It was given {len(rows):,} row(s), starting with {self._described(rows[0])}."
            if self.inputs.form != "mapping" and "convert string" in str(error):
                message += (
                    "\nIf it was fitted on codes, put their encoder in its pipeline or declare numbers."
                )
            raise WhyrankError(message) from error

    def _described(self, row: Floats) -> str:
        values = ((c, c.value(cell)) for c, cell in zip(self.criteria, row, strict=True))
        return ", ".join(
            f"{c.name} = {quoted(v) if isinstance(v, str) else plain(v or 0)}" for c, v in values
        )

    def _entry(self, answer: Any, kind: str, *names: str) -> Any:
        keys = _names(answer)
        for key, place in zip(keys, matches(names, keys), strict=True):
            if place is not None:
                return answer[key]
        raise WhyrankError(f"in the predictor's answer: {unknown(kind, names[0], map(str, keys))}")

    def _own(self, answer: Any) -> Any:
        """This outcome's share of the answer."""
        outcome, several = self.outcome, len(self.outcomes) > 1
        if keys := _names(answer):
            names = (outcome.name, outcome.column or outcome.name)
            by_class = outcome.classes and not several and not set(names) & set(keys)
            return answer if by_class else self._entry(answer, "outcome", *names)
        if not several:
            return answer
        listed = isinstance(answer, tuple) or (self.order and isinstance(answer, list))
        if listed and len(answer) == len(self.outcomes):
            return answer[self.place]
        answer = _array(answer)
        for widths in ([o.outputs for o in self.outcomes], [1] * len(self.outcomes)):
            if answer.shape[1:] == (sum(widths),):
                return np.split(answer, np.cumsum(widths), axis=1)[self.place]
        raise WhyrankError(
            f"the predictor gave an array of shape {answer.shape}. Expected a column for each of "
            f"{either([quoted(o.name) for o in self.outcomes], 'and')}, or a mapping by those names."
        )

    def _figures(self, answer: Any, rows: Floats) -> Floats:
        """Rows by outputs, from scores, degrees or class names."""
        outcome, count = self.outcome, len(rows)
        if answer.shape not in {(count,), (count, 1), (count, outcome.outputs)}:
            degrees = f" of class names or ({count}, {outcome.outputs}) of degrees" if outcome.classes else ""
            raise WhyrankError(
                f"the predictor gave an array of shape {answer.shape} for {count:,} row(s). "
                f"Expected ({count},){degrees} for {quoted(outcome.name)}."
            )
        answer = answer.reshape(count, -1)
        if answer.shape[1] < outcome.outputs:
            return self._degrees(answer[:, 0], rows)
        try:
            figures = answer.astype(float, casting="unsafe" if answer.dtype == object else "same_kind")
        except (TypeError, ValueError):
            raise WhyrankError(
                f"the predictor gave {quoted(answer[0, 0])} for {quoted(outcome.name)}. "
                "Expected numbers; an outcome of names needs `classes`."
            ) from None
        return figures[:, self.order] if self.order else figures

    def _degrees(self, answer: Any, rows: Floats) -> Floats:
        classes = self.outcome.classes
        meanings = [meaning(name) for name in classes]
        numbered = set(meanings) != {0, 1} and not any(isinstance(name, str) for name in meanings)
        if answer.dtype.kind == "f" and len(classes) == 2 and not (self.order or numbered):
            # One figure for two classes is the degree of the last, unless they are true and false.
            positive = int(meanings != [1, 0])
            return np.where(np.arange(2) == positive, answer[:, None], 1 - answer[:, None]).astype(float)
        names, first, which = np.unique(answer.astype(str), return_index=True, return_inverse=True)
        places = matches(classes, names)
        if None in places:
            stray = places.index(None)
            problem = unknown("class", names[stray], classes)
            raise WhyrankError(f"the predictor's answer for {self._described(rows[first[stray]])}: {problem}")
        return np.eye(len(classes))[np.array(places)[which]]

    def _checked(self, figures: Floats, rows: Floats) -> Floats:
        outcome = self.outcome
        low, high, slack = figures.min(), figures.max(), ROUNDING * outcome.span
        if outcome.low - slack <= low and high <= outcome.high + slack:
            return figures.clip(outcome.low, outcome.high)
        row, output = np.unravel_index(
            np.abs(figures - outcome.low - outcome.span / 2).argmax(), figures.shape
        )
        found, declared = figures[row, output], f"{plain(outcome.low)} to {plain(outcome.high)}"
        advice = f"Expected a {'degree' if outcome.classes else 'number'} from {declared}."
        if np.isfinite(found) and not outcome.classes:
            needed = f"{plain(min(low, outcome.low))} to {plain(max(high, outcome.high))}"
            advice = f"Its declared range is {declared}, and must cover at least {needed}."
        raise WhyrankError(
            f"the predictor gave {'NaN' if np.isnan(found) else plain(found)} for {quoted(outcome.name)} "
            f"at {self._described(rows[row])}. {advice}"
        )


def _names(answer: Any) -> list[Any]:
    """The keys of a mapping, or the columns of a frame unless they are only numbered."""
    if isinstance(answer, Mapping):
        return list(answer)
    return [name for name in getattr(answer, "columns", ()) if isinstance(name, str)]


def _array(answer: Any) -> Any:
    try:
        return np.asarray(answer)
    except ValueError:
        raise WhyrankError("the predictor gave rows of unequal length. Expected an array.") from None


@dataclass(frozen=True, eq=False, kw_only=True)
class Ensemble(ExternalPredictor):
    """Trees, which are constant between their thresholds."""

    trees: Splits

    def features(self, rows: Floats) -> Floats:
        return self._attempt(self.trees.features, rows)

    @cached_property
    def cells(self) -> Cells:
        return map_cells(self.trees, self.features, self.criteria)

    @property
    def axes(self) -> Sequence[Axis | None]:
        return self.cells.axes


@dataclass(frozen=True, eq=False, kw_only=True)
class Forest(Ensemble):
    """Trees whose mean is the answer, so that one walk through them gives a whole curve."""

    trees: Averaged

    def sweep(self, rows: Floats, columns: Sequence[int], output: int) -> Iterator[Floats]:
        leaves = self.trees.values[:, self.place, self.order[output] if self.order else 0]
        features = self.features(rows)
        return (sweep(self.trees, self.cells, leaves, features, column) for column in columns)
