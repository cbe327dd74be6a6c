"""The trees of LightGBM, XGBoost and CatBoost, from each library's own text form."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.external.links import Link, identity, logistic, softmax
from whyrank.predictors.external.pipelines import as_floats
from whyrank.predictors.external.trees.ensemble import (
    Ensemble,
    by_output,
    for_doubles,
    joined,
    set_bits,
)

# By objective. With any other, only the thresholds are used.
LIGHTGBM_LINKS: dict[str, Link] = {
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile", "mape"], identity),
    **dict.fromkeys(["lambdarank", "rank_xendcg"], identity),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], np.exp),
    **dict.fromkeys(["binary", "cross_entropy"], logistic),
    "multiclass": softmax,
}
XGBOOST_LINKS: dict[str, Link] = {
    **dict.fromkeys(["reg:squarederror", "reg:squaredlogerror", "reg:pseudohubererror"], identity),
    **dict.fromkeys(["reg:absoluteerror", "reg:quantileerror", "rank:pairwise", "rank:ndcg"], identity),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie"], np.exp),
    **dict.fromkeys(["binary:logistic", "reg:logistic"], logistic),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], softmax),
}
CATBOOST_LINKS: dict[str, Link] = {
    **dict.fromkeys(["RMSE", "MAE", "Quantile", "MAPE", "Huber", "Expectile", "Lq", "MultiRMSE"], identity),
    **dict.fromkeys(["Poisson", "Tweedie"], np.exp),
    **dict.fromkeys(["Logloss", "CrossEntropy"], logistic),
    "MultiClass": softmax,
}
BY_CATEGORY, MISSING_LEFT, ZERO_IS_MISSING, NAN_IS_MISSING = 1, 2, 4, 8  # bits of LightGBM's decision_type


def read_lightgbm(model: Any) -> Ensemble | None:
    booster = getattr(model, "booster_", model)
    header, _, text = booster.model_to_string().partition("end of trees")[0].partition("\nTree=")
    if not text or "\nis_linear=1" in text:
        return None
    lines: dict[str, list[str]] = {}
    for key, _, value in (line.partition("=") for line in text.split("\n")):
        lines.setdefault(key, []).append(value)

    def numbers(key: str, dtype: type = np.intp) -> Any:
        return np.fromstring(" ".join(lines.get(key, ())).strip(), dtype, sep=" ")

    # Each tree's splits come first, and then its leaves, which it numbers from -1 downwards.
    splits = numbers("num_leaves") - 1
    sizes, tree = 2 * splits + 1, np.repeat(np.arange(len(splits)), 2 * splits + 1)
    inner = np.arange(len(tree)) - (np.cumsum(sizes) - sizes)[tree] < splits[tree]
    feature, kind, left, right = np.full((4, len(tree)), [[-1], [0], [0], [0]])
    threshold, values = np.zeros((2, len(tree)))
    feature[inner], kind[inner] = numbers("split_feature"), numbers("decision_type")
    threshold[inner], values[~inner] = numbers("threshold", float), numbers("leaf_value", float)
    left[inner], right[inner] = numbers("left_child"), numbers("right_child")
    roots, children = joined(sizes, *(np.where(c < 0, splits[tree] + ~c, c) for c in (left, right)))

    by_category = kind & BY_CATEGORY != 0
    nodes = np.flatnonzero(by_category)
    words, steps = numbers("cat_threshold", np.uint32), np.diff(numbers("cat_boundaries"))
    lengths = steps[steps > 0]  # the boundaries start from 0 again in each tree
    bits = set_bits(words)
    starts = 32 * (np.cumsum(lengths) - lengths)
    cuts = bits.searchsorted(starts)
    members = np.split(bits - np.repeat(starts, np.diff(cuts, append=len(bits))), cuts[1:])
    # Where training met no missing value, NaN counts as 0.
    learned = kind & (ZERO_IS_MISSING | NAN_IS_MISSING) != 0
    missing_second = np.where(learned, kind & MISSING_LEFT == 0, threshold < 0) & ~by_category
    zeros = bool((kind & ZERO_IS_MISSING)[~by_category].any())
    if zeros and len(nodes):
        return None

    count = booster.num_model_per_iteration()
    objective, *settings = (re.findall("^objective=(.*)", header, re.MULTILINE) or ["custom"])[0].split()
    scale = next((float(setting[8:]) for setting in settings if setting.startswith("sigmoid:")), 1)
    if "\naverage_output" in header:
        scale *= count / len(splits)
    return Ensemble(
        roots,
        np.where(by_category[:, None], children[:, ::-1], children),  # its categories go left
        feature,
        np.where(by_category, np.nan, threshold),
        missing_second,
        by_output(values * scale, tree % count, count),
        np.zeros(count),
        None if "sqrt" in settings else LIGHTGBM_LINKS.get(objective),
        dict(zip(nodes.tolist(), members, strict=False)),
        partial(_coded, booster.pandas_categorical or (), 0 if zeros else np.nan),
        0 if zeros else None,
        frozenset(np.unique(feature[(kind & NAN_IS_MISSING != 0) & ~by_category]).tolist()),
    )


def _coded(categories: Sequence[Sequence[Any]], missing: float, inputs: Any) -> Floats:
    """With each pandas categorical as positions among its list of `categories`, and NaN for `missing`."""
    if categories and hasattr(inputs, "iloc"):
        features, lists = np.empty(inputs.shape, order="F"), iter(categories)
        for place, (_, column) in enumerate(inputs.items()):
            if column.dtype.name == "category":
                codes, values = {value: code for code, value in enumerate(next(lists))}, column.array
                own = [codes.get(value, np.nan) for value in values.categories.tolist()]
                features[:, place] = np.array([*own, np.nan])[values.codes]
            else:
                features[:, place] = column.array.to_numpy(dtype=float, na_value=np.nan)
    else:
        features = as_floats(inputs)
    features[features == missing] = np.nan
    return features


def read_xgboost(model: Any) -> Ensemble | None:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    learner = json.loads(booster.save_raw("json"))["learner"]
    method = learner["gradient_booster"]
    if method["name"] != "gbtree":
        return None
    trees, outputs = method["model"]["trees"], method["model"]["tree_info"]
    if booster is not model and (best := learner["attributes"].get("best_iteration")):
        trees = trees[: method["model"]["iteration_indptr"][int(best) + 1]]
    if not trees or int(trees[0]["tree_param"]["size_leaf_vector"]) > 1:
        return None
    left, right, feature, limit, missing_left, by_category = (
        np.array(list(chain.from_iterable(tree[key] for tree in trees)))
        for key in (
            *("left_children", "right_children", "split_indices"),
            *("split_conditions", "default_left", "split_type"),
        )
    )
    sizes, limit = [len(tree["left_children"]) for tree in trees], limit.astype(np.float32)
    roots, children = joined(sizes, left, right)
    feature, count = np.where(left < 0, -1, feature), max(outputs) + 1
    categories = {
        root + node: np.array(tree["categories"][start : start + size], np.intp)
        for root, tree in zip(roots.tolist(), trees, strict=True)
        for node, start, size in zip(
            *(tree[f"categories_{k}"] for k in ("nodes", "segments", "sizes")), strict=True
        )
    }
    link = XGBOOST_LINKS.get(learner["objective"]["name"])
    base = np.ravel(json.loads(learner["learner_model_param"]["base_score"])).astype(np.float32).astype(float)
    base = np.log(base / (1 - base)) if link is logistic else np.log(base) if link is np.exp else base
    recorded = (
        "c" in (booster.feature_types or ()) and booster.get_categories(export_to_arrow=True).to_arrow()
    )
    missing = float(getattr(model, "missing", np.nan))
    return Ensemble(
        roots,
        children,
        feature,
        np.where(by_category, np.nan, for_doubles(limit, strictly=True)),
        missing_left == 0,
        by_output(limit.astype(float), np.repeat(outputs[: len(trees)], sizes), count),
        np.resize(base, count),
        link,
        categories,
        partial(_xgboost_features, [v.to_pylist() for _, v in recorded or () if v is not None], missing),
        0 if np.isnan(missing) else missing,
        frozenset(np.unique(feature[(missing_left != 0) & (by_category == 0) & (left >= 0)]).tolist()),
    )


def _xgboost_features(categories: Sequence[Sequence[Any]], missing: float, inputs: Any) -> Floats:
    if not hasattr(inputs, "tocoo"):
        return _coded(categories, missing, inputs)
    features, stored = np.full(inputs.shape, np.nan), inputs.tocoo()  # what is not stored is missing
    features[stored.row, stored.col] = np.where(stored.data == missing, np.nan, stored.data)
    return features


def read_catboost(model: Any) -> Ensemble | None:
    with TemporaryDirectory() as folder:
        model.save_model(str(Path(folder, "model")), format="json")
        document = json.loads(Path(folder, "model").read_bytes())
    about = document["features_info"]
    if about.keys() - {"float_features", "categorical_features", "ctrs"}:
        return None
    numbers, labelled = about.get("float_features", []), about.get("categorical_features", [])
    flat, width = [number["flat_feature_index"] for number in numbers], len(numbers) + len(labelled)

    def columns(elements: list[dict[str, Any]]) -> tuple[frozenset[int], frozenset[int]]:
        own = (
            labelled[e["cat_feature_index"]]["flat_feature_index"]
            for e in elements
            if "cat_feature_index" in e
        )
        cut = (flat[e["float_feature_index"]] for e in elements if "float_feature_index" in e)
        return frozenset(own), frozenset(cut)

    # Splits are numbered through the numbers' borders, the one-hot values, and the borders of the statistics.
    numbered: list[Any] = [None] * sum(len(number["borders"] or ()) for number in numbers)
    for place, one in enumerate(labelled):
        numbered += [columns([{"cat_feature_index": place}])] * len(one.get("values", ()))
    for statistic in about.get("ctrs", ()):
        numbered += [columns(statistic["elements"])] * len(statistic["borders"])

    # A split on categories becomes a feature of its own, read off the leaf that CatBoost finds.
    derived: dict[int, tuple[int, int, int]] = {}  # by split: its feature, and a tree and a bit that show it
    trees, nodes, leaves = document.get("oblivious_trees", []), [], []
    scale, base = document["scale_and_bias"]
    for place, tree in enumerate(trees):
        levels = []
        for bit, split in enumerate(tree["splits"] or ()):
            if split["split_type"] == "FloatFeature":
                number = numbers[split["float_feature_index"]]
                high = number["nan_value_treatment"] == "AsTrue"
                levels.append((number["flat_feature_index"], split["border"], high))
            else:
                feature = derived.setdefault(split["split_index"], (width + len(derived), place, bit))[0]
                levels.append((feature, 0.5, False))
        nodes.append(np.repeat([*levels[::-1], (-1, 0, 0)], 2 ** np.arange(len(levels) + 1), axis=0))
        values = np.reshape(tree["leaf_values"], (2 ** len(levels), -1))
        leaves += [np.zeros_like(values[1:]), values]
    sizes = [len(own) for own in nodes] or [1]
    feature, threshold, high = np.concatenate(nodes or [np.array([[-1.0, 0, 0]])]).T
    within = np.concatenate([np.arange(size) for size in sizes])
    loss = model.get_all_params().get("loss_function", "").partition(":")[0]
    ensemble = Ensemble(
        *joined(sizes, 2 * within + 1, 2 * within + 2),
        feature.astype(np.intp),
        for_doubles(threshold.astype(np.float32)),
        high != 0,
        scale * np.concatenate(leaves or [np.zeros((1, 1))]),
        np.array(base, float),
        CATBOOST_LINKS.get(loss) if trees else None,
        encode=partial(
            _catboost_features, model, flat, np.array([*derived.values()], np.intp).reshape(-1, 3)
        ),
        gaps=frozenset(number["flat_feature_index"] for number in numbers if number["has_nans"]),
        derived=[numbered[split] for split in derived],
        borders={
            n["flat_feature_index"]: for_doubles(np.array(n["borders"] or (), np.float32)) for n in numbers
        },
    )
    unread = {one["flat_feature_index"]: np.array([np.nan]) for one in labelled if not trees}
    return replace(ensemble, borders={**ensemble.borders, **unread})


def _catboost_features(model: Any, numbers: list[int], derived: Ints, inputs: Any) -> Floats:
    features = np.zeros((inputs.shape[0], inputs.shape[1] + len(derived)))
    features[:, numbers] = as_floats(
        inputs.iloc[:, numbers] if hasattr(inputs, "iloc") else inputs[:, numbers]
    )
    if len(derived):
        feature, tree, bit = derived.T
        features[:, feature] = model.calc_leaf_indexes(inputs)[:, tree] >> bit & 1
    return features
