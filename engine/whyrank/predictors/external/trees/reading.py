"""Finding the tree ensemble in an estimator, and the transformers that lead to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from whyrank.arrays import Floats
from whyrank.predictors.external.estimators import library, steps_of, wrapped
from whyrank.predictors.external.trees.boosters import read_catboost, read_lightgbm, read_xgboost
from whyrank.predictors.external.trees.ensemble import Ensemble, Link, Origin
from whyrank.predictors.external.trees.origins import class_name, is_monotone, mixed, origins
from whyrank.predictors.external.trees.scikit import read_scikit

READERS: dict[str, Callable[[Any], Ensemble | None]] = {
    "sklearn": read_scikit,
    "lightgbm": read_lightgbm,
    "xgboost": read_xgboost,
    "catboost": read_catboost,
}
# These give the very degrees of the one estimator inside them.
TRANSPARENT = ("FixedThresholdClassifier", "TunedThresholdClassifierCV", "FrozenEstimator")
# These give some function of the answers of the estimators inside them.
COMBINING = {"CalibratedClassifierCV", "_CalibratedClassifier", "TransformedTargetRegressor"}
COMBINING |= {"VotingClassifier", "VotingRegressor", "OneVsRestClassifier", "MultiOutputRegressor"}


@dataclass(frozen=True, eq=False)
class Trees:
    ensemble: Ensemble
    steps: tuple[Any, ...] = ()  # the transformers before it

    def features(self, inputs: Any) -> Floats:
        for step in self.steps:
            inputs = step.transform(inputs)
        return self.ensemble.encode(inputs)

    def origins(self, columns: int, width: int) -> list[Origin]:
        """Of each feature."""
        given, derived = (
            [Origin(frozenset([column]), True) for column in range(columns)],
            self.ensemble.derived,
        )
        count = width - len(derived)
        found = origins(self.steps, given)
        found = found if found and len(found) == count else mixed(given, count)
        for features in derived:
            own, bordered = (frozenset().union(*(found[f].columns for f in some)) for some in features)
            found.append(Origin(own, bordered=bordered))
        return found


def read_trees(model: Any) -> Trees | None:
    """None unless the estimator is known to be constant between its trees' thresholds."""
    kind = class_name(model)
    if kind == "Pipeline":
        *first, last = steps_of(model)
        inner = read_trees(last)
        return inner and replace(inner, steps=(*first, *inner.steps))
    if kind in TRANSPARENT or (kind and "best_estimator_" in vars(model)):
        return read_trees(next(wrapped(model)))
    if kind in COMBINING:
        members = [read_trees(inner) for inner in wrapped(model)]
        if len(members) == 1 and (only := members[0]):
            link = only.ensemble.link
            inverse = model.transformer_ if kind == "TransformedTargetRegressor" else None
            known = class_name(inverse) == "FunctionTransformer" and is_monotone(inverse.inverse_func)  # type: ignore[union-attr]
            link = partial(_composed, inverse.inverse_func, link) if inverse and known and link else None
            return replace(only, ensemble=replace(only.ensemble, link=link))
        return _together(members)
    # A subclass from elsewhere may predict in any way.
    reader = READERS.get(library(model)) if type(model).__module__.startswith(library(model)) else None
    ensemble = reader(model) if reader else None
    return Trees(ensemble) if ensemble else None


def _composed(outer: Link | None, inner: Link, sums: Floats) -> Floats:
    return inner(sums) if outer is None else outer(inner(sums))


def _together(members: list[Trees | None]) -> Trees | None:
    """The thresholds of several ensembles that all take the columns as they come."""
    ensembles = [member.ensemble for member in members if member and not member.steps]
    if len(ensembles) < len(members) or len({one.missing_number for one in ensembles}) != 1:
        return None
    if any(one.derived for one in ensembles):
        return None
    features = {feature for one in ensembles for feature in (*one.splits, *one.borders)}
    borders = {
        feature: np.concatenate([one.thresholds(feature) for one in ensembles]) for feature in features
    }
    gaps = frozenset().union(*(one.gaps for one in ensembles))
    return Trees(replace(ensembles[0], link=None, borders=borders, gaps=gaps))
