"""Which of a pipeline's columns each feature is computed from, by the structure of its transformers.

Only scikit-learn's own are known. Any other may compute anything from all that it is given.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from whyrank.predictors.external.estimators import selected, steps_of
from whyrank.predictors.external.trees.ensemble import Origin

SCALERS = {"StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "QuantileTransformer"}
SCALERS |= {"PowerTransformer", "Binarizer"}
MONOTONE = (None, np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.exp, np.expm1, np.negative)


def class_name(model: Any) -> str:
    """Of one of scikit-learn's classes, and "" for any other: a subclass may do anything."""
    return type(model).__name__ if type(model).__module__.startswith("sklearn.") else ""


def is_monotone(function: Any) -> bool:
    return any(function is known for known in MONOTONE)


def mixed(given: Sequence[Origin], count: int) -> list[Origin]:
    return [Origin(frozenset().union(*(origin.columns for origin in given)), proved=False)] * count


def origins(steps: Sequence[Any], given: Sequence[Origin]) -> list[Origin] | None:
    """Of the features that `steps` make, in turn, from those `given`. None where nothing is known."""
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
            return origins(steps_of(step), given)
        case "FunctionTransformer":
            return given if is_monotone(step.func) and not step.kw_args else None
        case "ColumnTransformer":
            found = []
            for name, inner, _ in step.transformers_:
                own, place = [given[column] for column in selected(step, name)], step.output_indices_[name]
                if count := place.stop - place.start:
                    found += _through(inner, own) or mixed(own, count)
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
