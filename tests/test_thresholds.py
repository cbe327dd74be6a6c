"""The extremes of tree ensembles, against brute force."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from whyrank.predictors.external.predictor import external_predictors
from whyrank.search.extremes import find_extremes
from whyrank.spec import Criterion, Outcome, Spec

CRITERIA = (
    Criterion("area", 1, 11),
    Criterion("year", 1000, 2000, 1),
    Criterion("spaces", 0, 3, 1),
    Criterion("soil", 0, 2, 1, ("clay", "sand", "rock"), ordered=False),
)
RANDOM = np.random.default_rng(0)
ROWS = np.column_stack([RANDOM.choice(c.grid(1001), 150) for c in CRITERIA])
FRAME = pd.DataFrame(ROWS, columns=[c.name for c in CRITERIA])
FRAME["soil"] = np.array(CRITERIA[3].labels)[ROWS[:, 3].astype(int)]
SCORES = np.sin(ROWS[:, 0]) * ROWS[:, 2] + np.cos(ROWS[:, 1] / 90 + ROWS[:, 3]) + RANDOM.normal(size=150)
GRADES = np.array(["c", "a", "b"])[np.digitize(SCORES, [-1, 1])]


def fitted(last, numbers="passthrough"):
    classifies = "Classifier" in type(last).__name__
    columns = make_column_transformer((OneHotEncoder(), ["soil"]), (numbers, ["spaces", "year", "area"]))
    targets = GRADES if classifies else SCORES
    model = make_pipeline(columns, last.set_params(random_state=0)).fit(FRAME, targets)
    outcome = Outcome("it", classes=("b", "c", "a")) if classifies else Outcome("it", -20, 20)
    return external_predictors(model, Spec(CRITERIA, (outcome,)))["it"]


def brute_force(predictor, row, group, most):
    grids = np.meshgrid(*(CRITERIA[column].grid(most) for column in group))
    trials = np.tile(row, (grids[0].size, 1))
    trials[:, group] = np.reshape(grids, (len(group), -1)).T
    scores = predictor.predict(trials)[:, 0]
    return scores.min(), scores.max()


def check_single_criteria(predictor):
    found = find_extremes(predictor, 0, CRITERIA, ROWS[:3], [(0,), (1,), (2,), (3,)])
    for number, column in np.ndindex(3, 4):
        low, high = brute_force(predictor, ROWS[number], [column], 4001)
        assert found.low[number, column] <= low + 1e-12 and found.high[number, column] >= high - 1e-12
    return found


@pytest.mark.parametrize(
    ("last", "numbers"),
    [
        (DecisionTreeRegressor(), "passthrough"),
        (ensemble.RandomForestRegressor(10), StandardScaler()),
        (ensemble.RandomForestRegressor(10), FunctionTransformer(np.negative)),
        (ensemble.ExtraTreesClassifier(10), "passthrough"),
        (ensemble.GradientBoostingClassifier(n_estimators=10), StandardScaler()),
        (ensemble.HistGradientBoostingRegressor(max_iter=10, min_samples_leaf=2), "passthrough"),
        (ensemble.AdaBoostRegressor(n_estimators=5), "passthrough"),
        (ensemble.BaggingRegressor(max_features=4), "passthrough"),
    ],
    ids=lambda part: type(part).__name__,
)
def test_single_criteria_are_exact(last, numbers):
    assert check_single_criteria(fitted(last, numbers)).exact.all()


def test_xgboost_is_exact():
    assert check_single_criteria(
        fitted(pytest.importorskip("xgboost").XGBRegressor(n_estimators=20))
    ).exact.all()


def test_thresholds_are_followed_through_a_curved_transformer():
    check_single_criteria(fitted(ensemble.RandomForestRegressor(10), FunctionTransformer(np.log1p)))


def test_thresholds_on_mixtures_of_criteria_are_not_trusted():
    predictor = fitted(ensemble.RandomForestRegressor(3), PCA())
    assert find_extremes(predictor, 0, CRITERIA, ROWS[:1], [(0,), (1,), (2,)]).exact.tolist() == [[0, 0, 1]]


def test_a_sweep_gives_what_the_forest_predicts():
    forest = pickle.loads(pickle.dumps(fitted(ensemble.RandomForestClassifier(10))))
    for column, curves in enumerate(forest.sweep(ROWS[:4], [0, 1, 2], 2)):
        trials = np.repeat(ROWS[:4], curves.shape[1], axis=0)
        trials[:, column] = np.tile(forest.axes[column].values, 4)
        assert curves.ravel() == pytest.approx(forest.predict(trials)[:, 2])


def test_a_concept_of_a_forest_comes_close_to_brute_force():
    forest = fitted(ensemble.RandomForestRegressor(10))
    found = find_extremes(forest, 0, CRITERIA, ROWS[:4], [(0, 1)])
    spreads = [np.ptp(brute_force(forest, row, [0, 1], 251)) for row in ROWS[:4]]
    assert ((found.high - found.low)[:, 0] >= 0.98 * np.array(spreads)).all()
