"""whyrank beside py-ciu, on the same predictors and one thread each. Times are processor times."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

import subjects
from peer import Peer
from subjects import examples, friedman, hills, invented, learned, noise, table, timed
from whyrank import Model
from whyrank.predictors.declared import declared_predictors
from whyrank.predictors.external.connection import connect
from whyrank.spec import Weights
from whyrank.spec.sampling import draw

PEER_ROWS = 8  # py-ciu works on one alternative at a time, so a few show its pace
FOURS = [range(4), range(4, 8), range(8, 12)]


def seconds(work):
    """The best of three."""
    return min(timed(work)[1] for _ in range(3))


def alternatives(spec, count):
    return draw(spec.criteria, count, np.random.default_rng(count))


def analysing(model, count):
    given = table(model.spec, alternatives(model.spec, count))
    return seconds(lambda: model.analyse(given))


def compare(name, model, ours, rows):
    predictor = model.predictors["score"]
    bare = getattr(predictor, "call", predictor.predict)  # an estimator's own, without our checks
    peer = Peer(model.spec, bare)
    theirs = seconds(lambda: peer.importance(rows)) / len(rows)
    print(f"| {name} | {1000 * ours:.3g} | {1000 * theirs:.3g} | {theirs / ours:,.1f}x |", flush=True)


def in_bulk(name, model, count):
    ours = analysing(model, count) / count
    compare(f"{name}; {count:,} alternatives", model, ours, alternatives(model.spec, PEER_ROWS))


def one_by_one(name, model, listed):
    scored = replace(listed, targets={"score": model.predictors["score"].predict(listed.rows)[:, 0]})
    model = Model(model.spec, model.predictors, listed, scored if model.spec.learning else None)
    some = slice(None, None, len(listed.rows) // PEER_ROWS)
    names = listed.names[some]
    ours = seconds(lambda: [str(model.explain(name)) for name in names]) / len(names)
    compare(f"One `model.explain` with its prose: {name}", model, ours, listed.rows[some])


def neurons(model):
    return len(model.predictors["score"].centroids)


def main():
    listed, cars = subjects.cars()
    print("| Work | whyrank, ms per alternative | py-ciu | Ratio |\n|---|---|---|---|")
    if cars:
        paper, tuned, forest = cars["paper"], cars["tuned"], cars["forest"]
        names = {
            "paper": f"cars, INKA of {neurons(paper)} neurons",
            "tuned": f"cars, self-tuned INKA of {neurons(tuned)} neurons",
            "declared": "cars, declared",
        }
        for key, name in names.items():
            in_bulk(f"The {name}", cars[key], 2000)
        criteria_only = Model(replace(forest.spec, concepts=(), view=()), forest.predictors)
        in_bulk("The cars, forest of 100 trees, criteria only", criteria_only, 500)
        in_bulk("The cars, forest of 100 trees, with concepts", forest, 100)
        for key, name in names.items():
            one_by_one(f"the {name}", cars[key], listed)
    spec = invented(FOURS)
    for landscape, count in ((friedman, 2000), (hills, 2000), (noise, 450)):
        model = learned(spec, *examples(spec, landscape, count, 0), d2=1, neurons=450)
        in_bulk(
            f"{landscape.__name__.title()}, {neurons(model)} neurons, 12 criteria, 3 concepts", model, 300
        )

    print("\n| Work | Seconds |\n|---|---|")
    for count in (2000, 20_000) if cars else ():
        print(f"| The {names['paper']}; {count:,} alternatives | {analysing(paper, count):.3g} |", flush=True)
    spec = invented([range(60)])
    weighted = replace(
        spec,
        criteria=tuple(replace(c, better=1) for c in spec.criteria),
    ).with_preference(Weights({c.name: 1 for c in spec.criteria}))
    for name, model in {
        "a weighted mean": Model(weighted, declared_predictors(weighted)),
        "a Python function": Model(*connect(lambda x: 100 * np.square(list(x.values())).mean(0), spec)),
        "INKA of 200 neurons": learned(spec, *examples(spec, hills, 200, 0), d2=1),
    }.items():
        print(f"| 60 criteria and their concept, one alternative: {name} | {analysing(model, 1):.3g} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
