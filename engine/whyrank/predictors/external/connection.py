"""Joining an outside model to a declared one, and checking the two against each other on the user's frame."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from whyrank.arrays import Floats, is_complete
from whyrank.errors import WhyrankError, either, notify, plain, quoted
from whyrank.language.document import Node
from whyrank.predictors.external.answers import AnswerReader, described
from whyrank.predictors.external.column_types import estimator_inputs, is_frame, transforms, trial
from whyrank.predictors.external.encodings import Encoding
from whyrank.predictors.external.estimators import Estimator, as_estimator
from whyrank.predictors.external.inputs import Inputs, function_inputs
from whyrank.predictors.external.labels import matches
from whyrank.predictors.external.population import MISSING_WORD, quantiles, robust_range
from whyrank.predictors.external.predictor import Deciding, DecidingTrees, ExternalPredictor, TreePredictor
from whyrank.predictors.external.trees.reading import Trees, read_trees
from whyrank.predictors.protocols import Predictor
from whyrank.spec import Criterion, Outcome, Spec
from whyrank.spec.criteria import MISSING
from whyrank.spec.sampling import draw
from whyrank.tables.table import Table
from whyrank.tables.values.text import as_text

SAMPLE = 200  # rows of a frame on which our answers are compared with the estimator's own
AGREEMENT = 1e-5  # of the size of those answers
POPULATION = 10_000  # the most rows whose scores give an outcome its scale


def connect(
    model: Any, spec: Spec, document: Node, given: Any, read: Callable[[Spec], Table | None]
) -> tuple[Spec, Mapping[str, Predictor], Table | None]:
    """The spec as an outside `model` completes it, a predictor for each outcome, and the listed alternatives.

    given: the alternatives as the user gave them. A frame shows the types of its columns.
    read: reads them under a spec.
    """
    estimator = as_estimator(model)
    form = (
        str(document.entries["inputs"].value).strip().lower() if "inputs" in document.entries else "columns"
    )
    inputs, records, trees = _inputs(estimator, spec, given, form)
    if inputs.form != "mapping":
        # Whether an empty cell meets a requirement stays open, unless the file itself makes it a value.
        vetoed = {column for rule in spec.rules for column in spec.criteria_read(rule)}
        accepted = accepts_missing(estimator, inputs, spec.criteria) - vetoed
        spec = replace(
            spec, criteria=tuple(_with_missing(c, i in accepted) for i, c in enumerate(spec.criteria))
        )
    listed = read(spec)
    rows = np.empty((0, len(spec.criteria))) if listed is None else listed.rows
    if inputs.form != "mapping":
        spec = _with_population(spec, rows, _fitted_with_gaps(inputs, records, trees))
        spec = replace(
            spec, outcomes=tuple(_opened(estimator, o, i, document) for i, o in enumerate(spec.outcomes))
        )
    predictors = _predictors(estimator, inputs, records, trees, spec)
    verify(predictors, given, rows)
    outcomes = tuple(_scaled(predictors[o.name], rows, document) for o in spec.outcomes)
    if outcomes != spec.outcomes:
        spec = replace(spec, outcomes=outcomes)
        predictors = _predictors(estimator, inputs, records, trees, spec)
    return spec, dict(predictors), listed


def external_predictors(model: Any, spec: Spec) -> dict[str, Predictor]:
    """A predictor for each outcome of a spec that is taken as it is."""
    estimator = as_estimator(model)
    return dict(_predictors(estimator, *_inputs(estimator, spec, None, "columns"), spec))


def _inputs(
    estimator: Estimator, spec: Spec, frame: Any, form: str
) -> tuple[Inputs, Mapping[int, Encoding], Trees | None]:
    if estimator.is_function and form == "columns" and not estimator.count:
        return function_inputs(spec.criteria), {}, None
    return *estimator_inputs(estimator, spec.criteria, frame, form == "frame"), _trees(estimator)


def _trees(estimator: Estimator) -> Trees | None:
    try:
        return None if estimator.is_function else read_trees(estimator.model)
    except (
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
    ):  # not fitted, or laid out in a way that is new
        return None


def _predictors(
    estimator: Estimator, inputs: Inputs, records: Mapping[int, Encoding], trees: Trees | None, spec: Spec
) -> dict[str, ExternalPredictor]:
    proposed = {}
    for column, record in records.items():
        codes = [value for value in record.categories or () if isinstance(value, int | float)]
        if len(jumps := np.array([*codes, *record.edges], float)) and not spec.criteria[column].labels:
            proposed[column] = np.concatenate([jumps, jumps[1:] / 2 + jumps[:-1] / 2])
    predictors: dict[str, ExternalPredictor] = {}
    for place, outcome in enumerate(spec.outcomes):
        order = _class_order(estimator, outcome, place)
        parts = estimator, inputs, AnswerReader(spec.criteria, spec.outcomes, place, order), proposed
        if trees:
            predictors[outcome.name] = (DecidingTrees if order else TreePredictor)(*parts, trees=trees)
        else:
            predictors[outcome.name] = (Deciding if order else ExternalPredictor)(*parts)
    return predictors


def _class_order(estimator: Estimator, outcome: Outcome, place: int) -> tuple[int, ...]:
    """Where each declared class stands among a classifier's own."""
    if not (outcome.classes and estimator.classes):
        return ()
    fitted = estimator.classes[min(place, len(estimator.classes) - 1)]
    places = matches(outcome.classes, fitted)
    if len(places) == len(outcome.classes):
        if set(places) == set(range(len(places))):
            return tuple(places.index(place) for place in range(len(places)))
        if estimator.numbered:
            return tuple(range(len(places)))
    raise WhyrankError(
        f"the predictor's classes are {either([quoted(name) for name in fitted], 'and')}, but those of "
        f"{quoted(outcome.name)} are {either([quoted(name) for name in outcome.classes], 'and')}. "
        "Expected the same, in any order."
    )


def accepts_missing(estimator: Estimator, inputs: Inputs, criteria: Sequence[Criterion]) -> set[int]:
    """The criteria in which the estimator is found to answer a missing value, by trying one."""
    usual = draw(criteria, 1, np.random.default_rng(0))

    def accepts(columns: list[int]) -> bool:
        rows = usual.repeat(1 + len(columns), axis=0)
        rows[1 + np.arange(len(columns)), columns] = MISSING
        answer = trial(estimator, inputs, rows)
        return answer is not None and (answer.dtype.kind != "f" or bool(np.isfinite(answer).all()))

    read = sorted({column.position for column in inputs.columns if not column.criterion.dummies})
    unread = set(range(len(criteria))) - {column.position for column in inputs.columns}
    if accepts(read):
        return unread | set(read)
    groups = [[column] for column in read]
    if not transforms(estimator.model):
        groups = [[c for c in read if bool(criteria[c].labels) == labelled] for labelled in (False, True)]
    return unread | {column for group in groups if group and accepts(group) for column in group}


def _with_missing(criterion: Criterion, accepted: bool) -> Criterion:
    if criterion.missing is not None or not accepted:
        return criterion
    return replace(criterion, missing=MISSING_WORD, vary_missing=False)


def _fitted_with_gaps(inputs: Inputs, records: Mapping[int, Encoding], trees: Trees | None) -> set[int]:
    """The criteria in which the estimator shows that it met missing values in training."""
    found = {column for column, record in records.items() if record.gaps}
    if trees and not trees.steps:
        ensemble = trees.ensemble
        for feature, column in enumerate(inputs.columns):
            nodes = ensemble.splits.get(feature, ensemble.roots[:0])
            # A split that sets missing apart from every number was learned from missing values.
            apart = ensemble.missing_second[nodes] & (ensemble.threshold[nodes] >= column.criterion.high)
            if feature in ensemble.gaps or (apart.any() and not column.criterion.labels):
                found.add(column.position)
    return found


def _with_population(spec: Spec, rows: Floats, gaps: set[int]) -> Spec:
    """Missing is varied only where it is known to occur, and numbers get the quantiles of the `rows`."""
    gaps = gaps | set(np.flatnonzero((rows == MISSING).any(axis=0)).tolist())
    criteria = (
        replace(
            c,
            vary_missing=c.vary_missing or column in gaps,
            quantiles=c.quantiles or (() if c.labels else quantiles(rows[:, column])),
        )
        for column, c in enumerate(spec.criteria)
    )
    return replace(spec, criteria=tuple(criteria))


def _has_range(outcome: Outcome, document: Node) -> bool:
    declared = document.entries.get("outcomes")
    entry = declared and declared.entries.get(outcome.name)
    return bool(entry and "range" in entry.entries)


def _opened(estimator: Estimator, outcome: Outcome, place: int, document: Node) -> Outcome:
    """An estimator's scores may lie anywhere, and its classes need not be declared."""
    if outcome.classes or _has_range(outcome, document) or not estimator.classes:
        return replace(outcome, open=not outcome.classes)
    classes = tuple(map(as_text, estimator.classes[min(place, len(estimator.classes) - 1)]))
    return replace(outcome, low=0, high=1, classes=classes, open=False)


def _scaled(predictor: ExternalPredictor, rows: Floats, document: Node) -> Outcome:
    """The outcome, with a range from the scores of the listed alternatives if it declares none."""
    outcome = predictor.reader.outcome
    if not outcome.open or outcome.quantiles:
        return outcome
    rows = rows[is_complete(rows)]
    rows = rows[:: -(-len(rows) // POPULATION) or 1]
    if _has_range(outcome, document):
        scores = predictor.predict(rows[:SAMPLE])
        if len(scores) and not outcome.low <= np.median(scores) <= outcome.high:
            notify(
                f"most scores lie outside the range of {quoted(outcome.name)}, {plain(outcome.low)} to "
                f"{plain(outcome.high)}. Importance is a share of it. Leave it out to have it measured."
            )
        return outcome
    listed = len(rows) > 1 and quantiles(scores := predictor.predict(rows)[:, 0])
    if not listed:
        scores = predictor.predict(draw(predictor.criteria, SAMPLE, np.random.default_rng(0)))[:, 0]
    if "outcomes" not in document.entries and outcome.low <= scores.min() and scores.max() <= outcome.high:
        return outcome  # the default scale
    low, high = robust_range(scores)
    return replace(outcome, low=low, high=high if high > low else low + 1, quantiles=listed or ())


def verify(predictors: Mapping[str, Predictor], frame: Any, rows: Floats) -> None:
    """Refuse if an estimator's answers for a sample of the user's `frame` are not ours for those `rows`."""
    for predictor in predictors.values():
        if not (isinstance(predictor, ExternalPredictor) and is_frame(frame) and len(frame) == len(rows)):
            return
        whole = np.flatnonzero(is_complete(rows))
        if predictor.inputs.form == "mapping" or not len(whole):
            return
        gaps = whole[(rows == MISSING)[whole].argmax(axis=0)]
        sample = np.union1d(whole[:: -(-len(whole) // SAMPLE)], gaps)
        try:
            with warnings.catch_warnings(action="ignore"):
                answer = predictor.answer(predictor.inputs.among(frame, sample.tolist()))
        except Exception:  # it cannot take this frame, so it has no answers of its own for it
            return
        own, ours = predictor.figures(answer, rows[sample]), predictor.predict(rows[sample])
        errors = np.abs(ours - own)
        if errors.max() > AGREEMENT * np.abs(own).max():
            row, output = np.unravel_index(errors.argmax(), errors.shape)
            raise WhyrankError(
                f"the predictor gives {own[row, output]:.6g} for row {sample[row] + 1:,} of the frame, but "
                f"{ours[row, output]:.6g} for that row as the model reads it: "
                f"{described(predictor.criteria, rows[sample[row]])}. Expected the same. Give it the frame "
                "that it was fitted on, as `alternatives=` or to from_estimator, to show the types. "
                "Its answer for a row must not vary between calls, or depend on the other rows."
            )
