"""What an estimator has recorded of its columns: their categories, and the edges of their bins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from whyrank.errors import WhyrankError
from whyrank.predictors.external.columns.labels import as_numbers, matches
from whyrank.predictors.external.estimators import library, selected, steps_of, wrapped
from whyrank.tables.values.text import as_text

# What a column can hold: its labels, or None for numbers.
Kinds = Sequence[Sequence[str] | None]


@dataclass(frozen=True, eq=False)
class Encoding:
    """Of one column."""

    categories: Sequence[Any] | None = None  # None for a number; empty where they were not recorded
    categorical_dtype: bool = False  # whether it must come as a pandas categorical
    gaps: Sequence[Any] = ()  # None or NaN, where that was met while fitting
    edges: Sequence[float] = ()  # of its bins
    strict: bool = False  # whether a missing value is known to be refused


def encodings(model: Any, names: Sequence[str], kinds: Kinds) -> dict[int, Encoding]:
    """By the position of the column. Only a record of the column as it was given counts."""
    return dict(_recorded(model, dict(enumerate(names)), kinds))


def _recorded(model: Any, columns: dict[int, str], kinds: Kinds) -> Iterator[tuple[int, Encoding]]:
    if not (positions := list(columns)):
        return
    if len(getattr(model, "categories_", ())) == len(columns):
        for position, values in zip(positions, model.categories_, strict=True):
            gaps = [value for value in values.tolist() if not as_text(value)]
            known = [value for value in values.tolist() if as_text(value)]
            strict = not gaps and getattr(model, "handle_unknown", None) == "error"
            yield position, Encoding(known, gaps=gaps, strict=strict)
    elif len(getattr(model, "bin_edges_", ())) == len(columns):
        yield from zip(positions, (Encoding(edges=edges) for edges in model.bin_edges_), strict=True)
    elif hasattr(model, "_transformer_to_input_indices"):
        for name, inner, _ in model.transformers_:
            given = [positions[place] for place in selected(model, name)]
            yield from _recorded(inner, {position: columns[position] for position in given}, kinds)
    elif hasattr(model, "steps"):
        steps, fills = steps_of(model), []
        while len(steps) > 1 and type(steps[0]).__name__ == "SimpleImputer":
            imputer = steps.pop(0)
            fills += [imputer.fill_value or "missing_value"] * (imputer.strategy == "constant")
        for position, found in _recorded(steps[0], columns, kinds) if steps else ():
            if found.categories and (
                filled := [v for v in found.categories if isinstance(v, str) and v in fills]
            ):
                found = Encoding([value for value in found.categories if value not in filled], gaps=[np.nan])
            yield position, found if len(steps) == len(steps_of(model)) else replace(found, strict=False)
        if len(steps) > 1 and hasattr(steps[0], "output_indices_"):
            yield from _passed_on(steps[0], SimpleNamespace(steps=list(enumerate(steps[1:]))), columns, kinds)
    elif hasattr(model, "transformer_list"):
        for _, inner in model.transformer_list:
            yield from _recorded(inner, columns, kinds)
    elif library(model) in ("lightgbm", "xgboost", "catboost"):
        read = {"lightgbm": _lightgbm, "xgboost": _xgboost, "catboost": _catboost}[library(model)]
        yield from ((positions[place], found) for place, found in read(model, [kinds[p] for p in positions]))
    elif library(model) == "statsmodels":
        yield from _statsmodels(model, columns)
    elif (preprocessor := getattr(model, "_preprocessor", None)) is not None:
        yield from _recorded(preprocessor, columns, kinds)
    else:
        for inner in wrapped(model):
            if getattr(inner, "n_features_in_", None) in (None, 0, len(columns)):
                yield from _recorded(inner, columns, kinds)


def _passed_on(
    transformer: Any, rest: Any, columns: dict[int, str], kinds: Kinds
) -> Iterator[tuple[int, Encoding]]:
    """What the `rest` of a pipeline has recorded of the columns that a ColumnTransformer passes on."""
    positions, kept = list(columns), dict[int, int]()
    for name, inner, _ in transformer.transformers_:
        if type(inner).__name__ == "FunctionTransformer" and inner.func is None:
            given = (positions[place] for place in selected(transformer, name))
            kept |= dict(enumerate(given, transformer.output_indices_[name].start))
    features = range(max(place.stop for place in transformer.output_indices_.values()))
    own = [kinds[kept[feature]] if feature in kept else None for feature in features]
    found = _recorded(rest, dict.fromkeys(features, ""), own)
    return ((kept[feature], record) for feature, record in found if feature in kept)


def _lightgbm(model: Any, kinds: Kinds) -> Iterator[tuple[int, Encoding]]:
    """It keeps the categories of each pandas categorical in order, but not which columns those were."""
    booster = getattr(model, "_Booster", model)
    if booster is None:
        return
    header = booster.model_to_string(num_iteration=1)
    listed = header.partition("[categorical_feature: ")[2].partition("]")[0]
    declared = {int(place) for place in listed.split(",") if place.isdigit()}
    yield from ((place, Encoding(())) for place in declared)
    labelled = {place for place, labels in enumerate(kinds) if labels}
    worded = {place for place in labelled if as_numbers(kinds[place] or ()) is None}
    if not (lists := booster.pandas_categorical):
        return
    for places in map(sorted, (declared | worded, worded, declared | labelled, labelled)):
        if len(places) == len(lists) and all(
            not kinds[place] or set(matches(kinds[place] or (), values)) != {None}
            for place, values in zip(places, lists, strict=True)
        ):
            yield from zip(
                places, (Encoding(values, categorical_dtype=True) for values in lists), strict=True
            )
            return


def _xgboost(model: Any, kinds: Kinds) -> Iterator[tuple[int, Encoding]]:
    booster = vars(model).get("_Booster", model)
    types = getattr(booster, "feature_types", None) or ()
    if "c" not in types or not hasattr(booster, "save_raw"):
        return
    known = hasattr(booster, "get_categories") and booster.get_categories(export_to_arrow=True).to_arrow()
    for place in (place for place, kind in enumerate(types) if kind == "c"):
        values = known[place][1].to_pylist() if known and known[place][1] is not None else ()
        if not values and kinds[place] and as_numbers(kinds[place] or ()) is None and not known:
            raise WhyrankError(
                "this XGBoost model does not record its categories, so their codes are not known. "
                "Fit it again with XGBoost 3.1 or later."
            )
        yield place, Encoding(values, categorical_dtype=bool(values))


def _catboost(model: Any, kinds: Kinds) -> Iterator[tuple[int, Encoding]]:
    yield from ((place, Encoding(())) for place in model.get_cat_feature_indices())


def _statsmodels(results: Any, columns: dict[int, str]) -> Iterator[tuple[int, Encoding]]:
    """The categorical terms of a formula that are bare columns, or C() of one."""
    data = results.model.data
    design = getattr(data, "model_spec", None) or getattr(data, "design_info", None)
    positions = {name: position for position, name in columns.items()}
    for factor, info in getattr(design, "factor_infos", {}).items():
        name = factor.name().removeprefix("C(").partition(",")[0].removeprefix("Q(").rstrip(")").strip("'\"")
        if info.categories is not None and name in positions:
            yield positions[name], Encoding(list(info.categories))
