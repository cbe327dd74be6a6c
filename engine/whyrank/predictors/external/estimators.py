"""One interface to the estimators of scikit-learn, LightGBM, XGBoost, CatBoost and statsmodels.

They are known by their modules and attributes, so no library is imported unless its model is at hand.
"""

import json
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from whyrank.errors import WhyrankError, quoted

LIBRARIES = ("sklearn", "lightgbm", "xgboost", "catboost", "statsmodels")
GREATEST_DEGREE = ("LGBMClassifier", "XGBClassifier", "RandomForestClassifier", "ExtraTreesClassifier")
# Where an estimator keeps others that are given the same columns. A fitted copy comes before its template.
WRAPPED = (
    "best_estimator_",
    "regressor_",
    "calibrated_classifiers_",
    "estimators_",
    "estimator_",
    "estimator",
)


@dataclass(frozen=True, eq=False)
class Estimator:
    """A fitted model, or a plain function."""

    model: Any
    predict: Callable[[Any], Any]  # scores, class names or degrees
    degrees: Callable[[Any], Any] | None = None  # a column for each of `classes`, where `predict` names them
    classes: Sequence[Sequence[Any]] = ()  # for each of its outputs
    numbered: bool = False  # it knows its classes only by their positions, and `predict` gives degrees
    names: tuple[str, ...] | None = None  # of the columns that it was fitted on, as its library spells them
    count: int | None = None  # of those columns

    @property
    def is_function(self) -> bool:
        return not hasattr(self.model, "predict")

    @property
    def by_greatest_degree(self) -> bool:
        """Whether it is known to choose that class, so that it need not be asked."""
        last = steps_of(self.model)[-1] if type(self.model).__name__ == "Pipeline" else self.model
        return type(last).__name__ in GREATEST_DEGREE and type(last).__module__.startswith(LIBRARIES)


def library(model: Any) -> str:
    """The package that defines the model's class, or one that this derives from."""
    packages = [kind.__module__.partition(".")[0] for kind in type(model).__mro__]
    return next((package for package in packages if package in LIBRARIES), "")


def as_estimator(model: Any) -> Estimator:
    if isinstance(model, type) or not (hasattr(model, "predict") or callable(model)):
        raise WhyrankError(
            f"the predictor is {quoted(repr(model))}. "
            "Expected a fitted estimator, or a function of {column: array}."
        )
    if not hasattr(model, "predict"):
        owner = getattr(model, "__self__", None)
        if not (library(owner) and hasattr(owner, "predict")):
            return Estimator(model, model)
        whole = as_estimator(owner)
        if model.__name__ in ("predict", "predict_proba"):
            return whole
        return Estimator(model, model, names=whole.names, count=whole.count)
    if library(model) == "statsmodels":
        return _statsmodels(model)
    names, count = fitted_columns(model)
    model = _as_fitted_now(model) if count else model
    predict, degrees = model.predict, getattr(model, "predict_proba", None)
    if library(model) == "lightgbm":
        predict, degrees = (method and partial(_without_names, method) for method in (predict, degrees))
    estimator = Estimator(model, predict, names=names, count=count)
    if type(model).__name__ in ("Booster", "CatBoost"):
        return _booster(estimator)
    classes = getattr(model, "classes_", None)
    if classes is None or not len(classes):
        return estimator
    classes = list(classes) if np.ndim(classes[0]) else [classes]
    return replace(estimator, classes=classes, degrees=degrees)


def _as_fitted_now(model: Any) -> Any:
    """A shallow copy, which keeps its fit if the original is fitted again. A raw booster never is."""
    if not library(model) or type(model).__name__ == "Booster":
        return model
    kept = copy(model)
    if hasattr(model, "steps"):
        kept.steps = [(name, _as_fitted_now(step)) for name, step in model.steps]
    return kept


def _without_names(predict: Callable[[Any], Any], inputs: Any) -> Any:
    """An array of codes is in the fitted order, so the warning that its columns have no names is idle."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return predict(inputs)


def steps_of(pipeline: Any) -> list[Any]:
    """Without those that do nothing, or that only resample rows while fitting."""
    steps = [step for _, step in pipeline.steps if step is not None and not isinstance(step, str)]
    return [step for step in steps if not hasattr(step, "fit_resample")]


def wrapped(model: Any) -> Iterator[Any]:
    """The estimators inside a search, a calibration, a vote and the like."""
    for attribute in WRAPPED:
        if (inner := vars(model).get(attribute) if hasattr(model, "__dict__") else None) is not None:
            yield from (
                inner if isinstance(inner, list) else inner.flat if isinstance(inner, np.ndarray) else [inner]
            )
            return


def fitted_columns(model: Any) -> tuple[tuple[str, ...] | None, int | None]:
    """The names of the columns that it was fitted on, if they had any, and their count, if it is known."""
    if hasattr(model, "steps") and (steps := steps_of(model)):
        return fitted_columns(steps[0])
    names, count = getattr(model, "feature_names_in_", None), getattr(model, "n_features_in_", None)
    if library(model) == "lightgbm" and hasattr(model, "feature_name"):
        names = model.feature_name()
    elif library(model) == "xgboost" and hasattr(model, "num_features"):
        names, count = model.feature_names, model.num_features()
    elif library(model) == "catboost":
        names = model.feature_names_
    if names is None:
        inner = (fitted_columns(one) for one in wrapped(model))
        return next((found for found in inner if found[0] and count in (None, 0, found[1])), (None, count))
    names = tuple(map(str, names))
    made_up = any(names == tuple(f"{stem}{i}" for i in range(len(names))) for stem in ("", "Column_"))
    return None if made_up and library(model) != "sklearn" else names, len(names)


def ignored_columns(model: Any) -> set[str]:
    """The named columns that a ColumnTransformer, as its first step, drops."""
    if hasattr(model, "steps") and (steps := steps_of(model)):
        return ignored_columns(steps[0])
    if hasattr(model, "_transformer_to_input_indices") and hasattr(model, "feature_names_in_"):
        used = (selected(model, name) for name, inner, _ in model.transformers_ if not _drops(inner))
        return set(np.delete(model.feature_names_in_, [place for own in used for place in own]).tolist())
    inner = [ignored_columns(one) for one in wrapped(model)]
    return set.intersection(*inner) if inner else set()


def selected(transformer: Any, name: str) -> list[int]:
    """The positions of the columns that a ColumnTransformer gives to one of its parts."""
    return [int(position) for position in transformer._transformer_to_input_indices[name]]


def _drops(transformer: Any) -> bool:
    return isinstance(transformer, str) and transformer == "drop"


def _booster(estimator: Estimator) -> Estimator:
    """A model from a library's own training function, which has no class names."""
    model, predict = estimator.model, estimator.predict
    if library(model) == "lightgbm":
        header = model.model_to_string(num_iteration=1)
        binary = re.search(r"^objective=(binary|cross_entropy)\b", header, re.MULTILINE)
        count = 2 if binary else model.num_model_per_iteration()
    elif library(model) == "xgboost":
        learner = json.loads(model.save_config())["learner"]
        objective = learner["objective"]["name"]
        count = 2 if objective == "binary:logistic" else int(learner["learner_model_param"]["num_class"])
        predict = partial(_xgboost_predict, model, objective == "multi:softmax")
    elif library(model) == "catboost" and len(model.classes_):
        degrees = partial(model.predict, prediction_type="Probability")
        names = partial(model.predict, prediction_type="Class")
        return replace(estimator, predict=names, degrees=degrees, classes=[model.classes_])
    else:
        return estimator
    return replace(estimator, predict=predict, classes=[range(count)] * (count > 1), numbered=count > 1)


def _xgboost_predict(booster: Any, margins: bool, inputs: Any) -> Any:
    from scipy.special import softmax
    from xgboost import DMatrix

    answer = booster.predict(DMatrix(inputs, enable_categorical=True), output_margin=margins)
    return softmax(answer, axis=1) if margins else answer


def _statsmodels(results: Any) -> Estimator:
    if not hasattr(results, "model"):
        raise WhyrankError("this statsmodels model is not fitted. Expected what its fit() returns.")
    model, predict = results.model, results.predict
    classes = _statsmodels_classes(model)
    if formula := getattr(model, "formula", None):
        terms = str(formula).partition("~")[2]
        names = [
            str(n) for n in model.data.frame if re.search(rf"(?<![\w.]){re.escape(str(n))}(?![\w(])", terms)
        ]
    else:
        names = list(model.data.xnames[: len(results.params) - getattr(model, "k_extra", 0)])
        if (constant := model.data.const_idx) is not None and names[int(constant)] == "const":
            del names[int(constant)]
            predict = partial(_with_constant, predict, int(constant))
    named = formula or hasattr(model.data.orig_exog, "columns")
    return Estimator(
        results,
        partial(_as_array, predict),
        classes=[classes] * bool(classes),
        numbered=bool(classes),
        names=tuple(names) if named else None,
        count=len(names),
    )


def _statsmodels_classes(model: Any) -> Sequence[Any]:
    """The target's own labels, in the order of the probabilities. A single one is that of the last."""
    kinds = {kind.__name__ for one in (model, getattr(model, "family", None)) for kind in type(one).__mro__}
    # A formula names the columns of a target with labels as in "granted[yes]".
    names = np.atleast_1d(getattr(model, "endog_names", [])).tolist()
    labels = [found[1] for name in names if (found := re.fullmatch(r".*?\[(.*)\]", str(name)))]
    if "MultinomialModel" in kinds:
        return [re.sub(r"^.*?\[(.*)\]$", r"\1", str(name)) for name in model._ynames_map.values()]
    if "OrderedModel" in kinds:
        return list(model.labels)
    if "Binomial" in kinds and len(labels) == 2:  # the first column counts the successes
        return labels[::-1]
    return range(2 if kinds & {"BinaryModel", "Binomial"} else 0)


def _with_constant(predict: Callable[[Any], Any], position: int, inputs: Any) -> Any:
    return predict(np.insert(np.asarray(inputs, dtype=float), position, 1, axis=1))


def _as_array(predict: Callable[[Any], Any], inputs: Any) -> Any:
    return np.asarray(predict(inputs), dtype=float)
