"""How far to trust a trained network, and which examples deserve a second look."""

from dataclasses import replace

import numpy as np

from whyrank.arrays import Bools, Floats, Ints, unique_rows
from whyrank.networks.contradiction import contradicted
from whyrank.networks.encoding import encode
from whyrank.networks.outputs import outputs_wanted, places
from whyrank.networks.regression import Regression
from whyrank.networks.training import train
from whyrank.predictors.protocols import HasCentroids, HasHiddenUnits, Predictor
from whyrank.results.learning import Assessment
from whyrank.spec import Learning, Outcome, Spec

FOLDS = 5
ENOUGH_HELD_OUT = 300  # examples, after which no further fold is trained
MOST_VALIDATED = 6_000  # of a larger table, a sample of this size is cross-validated
WORST = 5
FITTED = 0.005  # an example this close, as a share of the outcome's range, is not among the worst


def assess(spec: Spec, outcome: Outcome, predictor: Predictor, rows: Floats, target: Floats) -> Assessment:
    learning = spec.learning or Learning()
    random = np.random.default_rng(learning.seed)
    firsts, kind = unique_rows(rows)
    enough = len(firsts) >= FOLDS
    error, linear_error = (
        cross_validate(spec, outcome, rows, target, kind, random) if enough else (None, None)
    )
    return Assessment(
        neurons(predictor, rows),
        error,
        linear_error,
        worst_fitted(outcome, predictor.predict(rows), target),
        conflicts(kind, np.abs(target - target[firsts][kind]) > outcome.tolerance),
        contradicted(spec.criteria, outcome, rows, target, random),
    )


def neurons(predictor: Predictor, rows: Floats) -> int:
    if isinstance(predictor, HasHiddenUnits):
        return predictor.activity(rows[:1]).shape[1]
    return len(predictor.centroid_rows) if isinstance(predictor, HasCentroids) else 0


def cross_validate(
    spec: Spec, outcome: Outcome, rows: Floats, target: Floats, kind: Ints, random: np.random.Generator
) -> tuple[float, float]:
    """The network's error and a linear model's. Each fold is tuned afresh, and twins share a fold."""
    spec = replace(spec, outcomes=(outcome,))
    sample = np.sort(random.permutation(len(rows))[:MOST_VALIDATED])
    sample = np.union1d(sample, np.unique(kind, return_index=True)[1][:FOLDS])  # so that no fold is empty
    present, kind = np.unique(kind[sample], return_inverse=True)
    rows, target, folds = rows[sample], target[sample], random.permutation(len(present))[kind] % FOLDS
    features, wanted = encode(spec.criteria, rows), outputs_wanted(outcome, target)
    losses = np.empty((2, 0))
    for fold in range(FOLDS):
        held = folds == fold
        network = train(spec, rows[~held], {outcome.name: target[~held]})[outcome.name]
        linear = ridge(features[~held], wanted[~held], features[held]).clip(0, 1)[:, places(outcome)]
        guesses = network.predict(rows[held]), outcome.low + outcome.span * linear
        losses = np.hstack([losses, [loss(outcome, guess, target[held]) for guess in guesses]])
        if losses.shape[1] >= ENOUGH_HELD_OUT:
            break
    error, linear_error = losses.mean(axis=1) ** (1 if outcome.classes else 0.5)
    return float(error), float(linear_error)


def ridge(features: Floats, wanted: Floats, others: Floats) -> Floats:
    """What a linear model gives for `others`, smoothed so as to predict each example best from the rest."""
    middle, level = features.mean(axis=0), wanted.mean(axis=0)

    def design(part: Floats) -> Floats:
        return np.column_stack([np.full(len(part), 100.0), part - middle])  # the constant is hardly smoothed

    regression = Regression.of(design, features, wanted - level)
    noise, _ = regression.best_noise(np.logspace(-6, 2, 17))
    return level + design(others) @ regression.coefficients(noise)


def verdicts(outcome: Outcome, outputs: Floats) -> Floats:
    """Scores, or the positions of the classes of highest degree."""
    order = np.argsort(places(outcome))  # a tie is not settled by the order declared
    return order[outputs[:, order].argmax(axis=1)].astype(float) if outcome.classes else outputs[:, 0]


def loss(outcome: Outcome, outputs: Floats, target: Floats) -> Floats:
    misses = verdicts(outcome, outputs) - target
    return (misses != 0).astype(float) if outcome.classes else misses**2


def worst_fitted(outcome: Outcome, outputs: Floats, target: Floats) -> list[dict[str, float | str]]:
    fitted = verdicts(outcome, outputs)
    if outcome.classes:
        misses = (fitted != target) * (2 - outputs[np.arange(len(target)), target.astype(np.intp)])
    else:
        misses = np.abs(fitted - target) / outcome.span

    def told(value: float) -> float | str:
        return outcome.classes[int(value)] if outcome.classes else float(value)

    return [
        {"row": int(row), "given": told(target[row]), "fitted": told(fitted[row])}
        for row in np.argsort(-misses, kind="stable")[:WORST]
        if misses[row] > FITTED
    ]


def conflicts(kind: Ints, differs: Bools) -> list[list[int]]:
    """The rows of each kind in which some row's target differs from the first's."""
    groups: dict[int, list[int]] = {}
    for row in np.flatnonzero(np.isin(kind, kind[differs])).tolist():
        groups.setdefault(kind[row], []).append(row)
    return list(groups.values())
