"""Giving an outside model its inputs: plain columns to a function, and to an estimator what it was fitted on.

Estimators are known by their attributes, so scikit-learn is never imported.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, either, plain, quoted, unknown
from whyrank.spec import Criterion

MOST_ENCODED = 10_000  # values of a stepped number that an encoder may know as text
# Where an estimator keeps another that is given the same columns.
INNER = (
    "best_estimator_",
    "regressor_",
    "calibrated_classifiers_",
    "estimators_",
    "estimator",
    "_preprocessor",
)


def meaning(label: object) -> float | str:
    """What a label stands for, whatever its type: 1, 1.0, "1", True, "true" and "yes" are all one."""
    text = str(label)
    with suppress(ValueError):
        number = float({"true": "1", "yes": "1", "false": "0", "no": "0"}.get(text.casefold(), text))
        if np.isfinite(number):
            return number
    return text


def matches(labels: Sequence[str], values: Iterable[object]) -> list[int | None]:
    """For each of `values`, the position of the label that names it."""
    places = {meaning(label): place for place, label in enumerate(labels)}
    written = {label: place for place, label in enumerate(labels)}
    return [written.get(str(value), places.get(meaning(value))) for value in values]


@dataclass(frozen=True, eq=False)
class Column:
    """One input of an outside model."""

    name: str
    position: int  # in `rows`
    criterion: Criterion
    values: NDArray[Any] | None  # what stands for each of its steps, where numbers will not do

    def cells(self, rows: Floats) -> NDArray[Any]:
        cells, c = rows[:, self.position], self.criterion
        if self.values is not None:
            return self.values[np.rint((cells - c.low) / (c.step or 1)).astype(np.intp)]
        whole = c.step and c.step % 1 == c.low % 1 == 0 and max(-c.low, c.high) < 2**63
        return cells.astype(np.int64 if whole else float)


@dataclass(frozen=True, eq=False)
class Inputs:
    columns: tuple[Column, ...]
    form: str  # mapping, frame or array

    def of(self, rows: Floats) -> Any:
        cells = {column.name: column.cells(rows) for column in self.columns}
        if self.form == "mapping":
            return cells
        if self.form == "frame":
            import pandas as pd

            if all(c.dtype == float for c in cells.values()):  # one block is far quicker
                return pd.DataFrame(np.array(list(cells.values())).T, columns=list(cells), copy=False)
            # Naming the type spares text a trip to Arrow and back.
            typed = {
                name: pd.Series(c, dtype=object) if c.dtype == object else c for name, c in cells.items()
            }
            return pd.DataFrame(typed, copy=False)
        return np.column_stack(list(cells.values()))


def function_inputs(criteria: Sequence[Criterion]) -> Inputs:
    columns = (
        Column(c.column or c.name, position, c, np.array(c.labels) if c.labels else None)
        for position, c in enumerate(criteria)
    )
    return Inputs(tuple(columns), "mapping")


def estimator_inputs(model: Any, criteria: Sequence[Criterion]) -> Inputs:
    framed = hasattr(model, "feature_names_in_")
    names = [str(name) for name in model.feature_names_in_] if framed else [c.name for c in criteria]
    positions = {c.name: i for i, c in enumerate(criteria)}
    if framed:
        positions |= {c.column: i for i, c in enumerate(criteria) if c.column}
    if lacking := [name for name in names if name not in positions]:
        raise WhyrankError(
            f"the predictor was fitted on {either([quoted(name) for name in lacking], 'and')}, which no "
            f"criterion reads: {unknown('column', lacking[0], [c.column or c.name for c in criteria])}"
        )
    if (count := getattr(model, "n_features_in_", len(names))) != len(names):
        raise WhyrankError(
            f"the predictor was fitted on {count} unnamed columns, but there are {len(names)} criteria. "
            "Declare one for each column, in the same order."
        )
    encoded = dict(_encoded(model, names))
    columns = (
        Column(name, positions[name], c, _typed(c, encoded.get(name)))
        for name, c in zip(names, (criteria[positions[name]] for name in names), strict=True)
    )
    return Inputs(tuple(columns), "frame" if framed else "array")


def _encoded(model: Any, names: list[str]) -> Iterator[tuple[str, NDArray[Any]]]:
    """The values that the encoders inside `model` have met, by column."""
    if len(getattr(model, "categories_", ())) == len(names):
        yield from zip(names, model.categories_, strict=True)
    elif hasattr(model, "transformers_"):
        for _, inner, chosen in model.transformers_:
            named = [name for name in np.atleast_1d(chosen).tolist() if isinstance(name, str)]
            if given := named or np.atleast_1d(np.array(names)[chosen]).tolist():
                yield from _encoded(inner, given)
    elif hasattr(model, "steps"):
        for _, step in model.steps:
            yield from _encoded(step, names)
            if hasattr(step, "categories_") or hasattr(step, "transformers_"):
                return  # what comes after sees other columns
    elif hasattr(model, "transformer_list"):
        for _, inner in model.transformer_list:
            yield from _encoded(inner, names)
    else:
        for inner in (getattr(model, attribute, None) for attribute in INNER):
            for one in inner if isinstance(inner, list) else [] if inner is None else [inner]:
                yield from _encoded(one, names)


def _typed(criterion: Criterion, met: NDArray[Any] | None) -> NDArray[Any] | None:
    """The criterion's values in the type that the estimator was fitted on."""
    known = [] if met is None else [value for value in met.tolist() if value is not None and value == value]
    text = any(isinstance(value, str) for value in known)
    labels = criterion.labels
    if text and not labels and criterion.count <= MOST_ENCODED:
        labels = tuple(map(plain, criterion.grid(MOST_ENCODED)))
    if not labels:
        return None
    values: list[Any] = list(labels)
    if not text and all(isinstance(meaning(label), float) for label in labels):
        numbers = np.array([meaning(label) for label in labels])
        truths = all(label.isalpha() for label in labels)
        values = numbers.astype(bool if truths else float if (numbers % 1).any() else int).tolist()
    places = matches(labels, known)
    if known and all(place is None for place in places):
        raise WhyrankError(
            f"the predictor knows none of the values of {quoted(criterion.name)}. "
            f"It was fitted on {either([quoted(value) for value in known], 'and')}."
        )
    for place, value in zip(places, known, strict=True):
        if place is not None and not (text and labels[place] in known):
            values[place] = value
    return np.array(values, dtype=object if any(isinstance(value, str) for value in values) else None)
