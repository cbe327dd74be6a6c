"""How much of the true importance each method misses, in points of 100.

The truth is the widest range that anything found: reference.py's optimiser, or whyrank.
Run with a number to draw other models and alternatives: `python benchmarks/accuracy.py 7`.
"""

import sys

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from threadpoolctl import threadpool_limits

import subjects
from peer import Peer
from reference import true_extremes
from subjects import examples, fitted, friedman, hills, invented, learned, noise, table
from whyrank.spec.sampling import draw

ALTERNATIVES = 8
CONCEPTS = [range(2), range(2, 6), range(4, 12), range(12)]
NETWORKS = [  # the landscape, whether criteria are mixed, examples, neurons, d2
    (friedman, False, 2000, 450, 1),
    (hills, False, 30, 30, 0.01),
    (hills, False, 1500, 500, 0.03),
    (hills, True, 600, 200, 0.3),
    (hills, True, 200, None, None),
    (noise, False, 300, 300, 0.2),
    (noise, True, 100, 100, 0.002),
]


def misses(model, rows):
    """A line of the table: for each method, its worst miss on a criterion and on a concept."""
    spec, predictor = model.spec, model.predictors["score"]
    groups = spec.columns.values()
    truth = np.array([[true_extremes(predictor, spec.criteria, row, g) for g in groups] for row in rows])
    ours = model.analyse(table(spec, rows))
    widest = np.maximum(truth[..., 1], ours.high) - np.minimum(truth[..., 0], ours.low)
    centred = hasattr(predictor, "centroid_rows")
    found = [
        ours.importance,
        Peer(spec, predictor.predict).importance(rows),
        model.analyse(table(spec, rows), method="centroids").importance if centred else None,
        model.analyse(table(spec, rows), method="monte-carlo").importance,
    ]
    gaps = (None if one is None else np.hsplit(widest - 100 * one, [len(spec.criteria)]) for one in found)
    return " | ".join(" / ".join(f"{abs(part).max():.2f}" for part in gap) if gap else "" for gap in gaps)


def against_peer(model, rows):
    ours = 100 * model.analyse(table(model.spec, rows)).importance
    theirs = 100 * Peer(model.spec, model.predictors["score"].predict).importance(rows)
    criteria, concepts = np.hsplit(ours - theirs, [len(model.spec.criteria)])
    return " | ".join(
        f"{(part < -1e-9).sum()} of {part.size} | {part.mean():+.2f}" for part in (criteria, concepts)
    )


def main(seed):
    random = np.random.default_rng(seed)
    listed, cars = subjects.cars()
    real = listed and random.permutation(listed.rows)[:ALTERNATIVES]
    print("Worst miss, on a criterion / on a concept.\n")
    print("| Model | whyrank | py-ciu | Centroids | Monte-Carlo |\n|---|---|---|---|---|")
    for key, name in [("declared", "declared"), ("paper", "INKA, d2 = 1"), ("tuned", "self-tuned INKA")]:
        if cars:
            print(f"| Cars, {name} | {misses(cars[key], real)} |", flush=True)
    for landscape, mixed, count, neurons, d2 in NETWORKS:
        spec = invented(CONCEPTS, mixed)
        rows, scores = examples(spec, landscape, count, seed)
        model = learned(spec, rows, scores, d2, neurons)
        name = f"{landscape.__name__.title()}{', mixed' * mixed}, "
        name += f"{len(model.predictors['score'].centroids)} neurons, {f'd2 = {d2}' if d2 else 'self-tuned'}"
        rows = np.vstack([rows[:2], draw(spec.criteria, ALTERNATIVES - 2, random)])
        print(f"| {name} | {misses(model, rows)} |", flush=True)

    print("\nwhyrank's importance less py-ciu's.\n")
    print("| Trees | Criteria narrower | Mean | Concepts narrower | Mean |\n|---|---|---|---|---|")
    for key in ("forest", "boosting") if cars else ():
        print(f"| Cars, {key} | {against_peer(cars[key], real)} |", flush=True)
    spec = invented(CONCEPTS[:3])
    for name, estimator in [
        ("forest", RandomForestRegressor(50, random_state=seed)),
        ("histogram boosting", HistGradientBoostingRegressor(max_iter=50, random_state=seed)),
    ]:
        model = fitted(spec, *examples(spec, hills, 1000, seed), estimator)
        print(
            f"| Hills, {name} | {against_peer(model, draw(spec.criteria, ALTERNATIVES, random))} |",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if sys.argv[1:] else 0)
