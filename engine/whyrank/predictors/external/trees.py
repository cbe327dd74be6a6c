"""The nodes of a fitted tree ensemble, read into arrays."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import Floats, Ints

AVERAGED = ("DecisionTree", "ExtraTree", "RandomForest", "ExtraTrees")
COMBINED = ("GradientBoosting", "AdaBoost", "Bagging")


@dataclass(frozen=True, eq=False)
class Splits:
    """All the trees' nodes in one list. A row goes left where its feature is at most the threshold."""

    steps: tuple[Any, ...]  # the transformers that make the trees' features
    feature: Ints  # negative at a leaf
    threshold: NDArray[np.floating]  # in the precision that it is compared in; NaN splits by category

    def features(self, inputs: Any) -> Floats:
        for step in self.steps:
            inputs = step.transform(inputs)
        return np.asarray(inputs.toarray() if hasattr(inputs, "toarray") else inputs, dtype=float)


@dataclass(frozen=True, eq=False)
class Averaged(Splits):
    """Trees whose answer is the mean of their leaves."""

    roots: Ints
    children: Ints  # nodes by two: left and right
    values: Floats  # nodes by outcomes by classes


def read_trees(model: Any, steps: tuple[Any, ...] = ()) -> Splits | None:
    """None unless the estimator is known to be constant between its thresholds."""
    library = type(model).__module__.partition(".")[0]
    kind = type(model).__name__.removesuffix("Regressor").removesuffix("Classifier")
    if library == "xgboost" and hasattr(model, "n_features_in_"):
        return _xgboost(model, steps)
    if library != "sklearn":
        return None
    if kind == "Pipeline":
        *first, last = (step for _, step in model.steps if step not in (None, "passthrough"))
        return read_trees(last, (*steps, *first))
    if hasattr(model, "best_estimator_"):
        return read_trees(model.best_estimator_, steps)
    if kind == "HistGradientBoosting" and hasattr(model, "_predictors"):
        return _histograms(model, steps)
    members = list(getattr(model, "estimators_", [model]))
    if kind == "GradientBoosting":
        members = list(np.ravel(members)) if model.init in (None, "zero") else [model]
    if kind not in AVERAGED + COMBINED or not all(hasattr(member, "tree_") for member in members):
        return None
    trees = [member.tree_ for member in members]
    given = getattr(model, "estimators_features_", [np.arange(model.n_features_in_)] * len(trees))
    feature = np.concatenate(
        [np.where(t.feature < 0, -1, own[t.feature.clip(0)]) for t, own in zip(trees, given, strict=True)]
    )
    exact = np.concatenate([tree.threshold for tree in trees])
    single = exact.astype(np.float32)
    threshold = np.where(single > exact, _below(single), single)
    if kind in COMBINED:
        return Splits(steps, feature, threshold)
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum(sizes) - sizes
    children = np.concatenate([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
    values = np.concatenate([tree.value for tree in trees])
    return Averaged(steps, feature, threshold, roots, children + np.repeat(roots, sizes)[:, None], values)


def _below(numbers: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.nextafter(numbers, np.float32(-np.inf))


def _histograms(model: Any, steps: tuple[Any, ...]) -> Splits:
    nodes = np.concatenate([tree.nodes for stage in model._predictors for tree in stage])
    encoder = getattr(model, "_preprocessor", None)
    return Splits(
        (*steps, encoder) if encoder else steps,
        np.where(nodes["is_leaf"], -1, nodes["feature_idx"].astype(np.intp)),
        np.where(nodes["is_categorical"], np.nan, nodes["num_threshold"]),
    )


def _xgboost(model: Any, steps: tuple[Any, ...]) -> Splits | None:
    booster = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
    if booster["name"] != "gbtree" or not np.isnan(model.missing):
        return None
    left, feature, limit, by_category = (
        np.concatenate([tree[key] for tree in booster["model"]["trees"]])
        for key in ("left_children", "split_indices", "split_conditions", "split_type")
    )
    # XGBoost goes left strictly below its limit.
    threshold = np.where(by_category, np.float32("nan"), _below(limit.astype(np.float32)))
    return Splits(steps, np.where(left < 0, -1, feature), threshold)
