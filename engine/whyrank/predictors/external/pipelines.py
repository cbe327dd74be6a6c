"""The last step of a pipeline, and which columns each of its features is computed from.

That follows from the structure of the transformers. Only scikit-learn's own are known: any other may
compute anything from all that it is given.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from whyrank.arrays import Floats
from whyrank.predictors.external.estimators import selected, steps_of, wrapped
from whyrank.predictors.external.links import Link

# These give the very degrees of the one estimator inside them.
TRANSPARENT = ("FixedThresholdClassifier", "TunedThresholdClassifierCV", "FrozenEstimator")
SCALERS = {"StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "QuantileTransformer"}
SCALERS |= {"PowerTransformer", "Binarizer"}
MONOTONE = (None, np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.exp, np.expm1, np.negative)


@dataclass(frozen=True)
class Origin:
    """The estimator's columns that a feature is computed from."""

    columns: frozenset[int]
    monotone: bool = False  # it never rises, or never falls, along its one column
    proved: bool = True  # False where it may read fewer of them, and in any way
    bordered: frozenset[int] = (
        frozenset()
    )  # others, which it reads only by the side of a border that they lie on


def class_name(model: Any) -> str:
    """Of one of scikit-learn's classes, and "" for any other: a subclass may do anything."""
    return type(model).__name__ if type(model).__module__.startswith("sklearn.") else ""


def _is_monotone(function: Any) -> bool:
    return any(function is known for known in MONOTONE)


def unwrap(model: Any) -> tuple[tuple[Any, ...], Any, tuple[Link, ...]]:
    """The transformers that lead to the estimator within, that one, and monotone functions that follow it."""
    kind, before, after = class_name(model), [], []
    if kind == "Pipeline":
        *before, inner = steps_of(model)
    elif kind in TRANSPARENT or (kind and "best_estimator_" in vars(model)):
        inner = next(wrapped(model))
    elif kind == "TransformedTargetRegressor" and class_name(model.transformer_) == "FunctionTransformer":
        if not _is_monotone(inverse := model.transformer_.inverse_func):
            return (), model, ()
        inner, after = model.regressor_, [inverse] if inverse else []
    else:
        return (), model, ()
    steps, last, inverses = unwrap(inner)
    return (*before, *steps), last, (*inverses, *after)


def transformed(steps: Sequence[Any], inputs: Any) -> Any:
    for step in steps:
        inputs = step.transform(inputs)
    return inputs


def as_floats(inputs: Any) -> Floats:
    if hasattr(inputs, "iloc"):
        return inputs.to_numpy(dtype=float, na_value=np.nan, copy=True)
    return np.array(inputs.toarray() if hasattr(inputs, "toarray") else inputs, dtype=float)


def origins(steps: Sequence[Any], columns: int, features: int) -> list[Origin]:
    """Of each of the features that `steps` make from so many columns."""
    given = [Origin(frozenset([column]), monotone=True) for column in range(columns)]
    found = _through_all(steps, given)
    return found if found and len(found) == features else _mixed(given, features)


def _mixed(given: Sequence[Origin], count: int) -> list[Origin]:
    return [Origin(frozenset().union(*(origin.columns for origin in given)), proved=False)] * count


def _through_all(steps: Sequence[Any], given: Sequence[Origin]) -> list[Origin] | None:
    """None where nothing is known."""
    found: list[Origin] | None = list(given)
    for step in steps:
        found = found and _through(step, found)
    return found


def _through(step: Any, given: list[Origin]) -> list[Origin] | None:
    kind = class_name(step)

    def repeated(counts: Sequence[int]) -> list[Origin]:
        return [
            replace(o, monotone=False) for o, count in zip(given, counts, strict=True) for _ in range(count)
        ]

    if kind in SCALERS or (isinstance(step, str) and step == "passthrough"):
        return given
    match kind:
        case "Pipeline":
            return _through_all(steps_of(step), given)
        case "FunctionTransformer":
            return given if _is_monotone(step.func) and not step.kw_args else None
        case "ColumnTransformer":
            found = []
            for name, inner, _ in step.transformers_:
                own, place = [given[column] for column in selected(step, name)], step.output_indices_[name]
                if count := place.stop - place.start:
                    found += _through(inner, own) or _mixed(own, count)
            return found
        case "FeatureUnion":
            parts = [_through(inner, given) for _, inner in step.transformer_list if inner != "drop"]
            return None if None in parts else list(chain.from_iterable(filter(None, parts)))
        case "SimpleImputer" if step.missing_values is None or str(step.missing_values) in ("nan", "<NA>"):
            fills = zip(given, step.statistics_.tolist(), strict=True)
            kept = [origin for origin, fill in fills if fill == fill or step.keep_empty_features]
            return kept + [
                given[column] for column in (step.indicator_.features_ if step.add_indicator else ())
            ]
        case "OneHotEncoder":
            return repeated(step._n_features_outs)
        case "OrdinalEncoder" | "TargetEncoder":
            return repeated([len(step.get_feature_names_out()) // len(given)] * len(given))
        case "KBinsDiscretizer":
            return given if step.encode == "ordinal" else repeated(step.n_bins_)
    if kind and hasattr(step, "get_support"):
        return [given[column] for column in step.get_support(indices=True)]
    return None
