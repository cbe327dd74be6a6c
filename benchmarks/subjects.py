"""The models that the search is measured on. All but the cars are fitted to invented data."""

import os
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from planted import categories, draw
from whyrank import Model
from whyrank.networks.training import train
from whyrank.predictors.declared import declared_predictors
from whyrank.predictors.external.connection import connect
from whyrank.spec import Concept, Criterion, External, Learning, PaperInka, Spec

CHECKOUT = Path(__file__).resolve().parents[1]
CARS = Path(os.environ.get("WHYRANK_DATA", CHECKOUT.parent / "shared" / "data")) / "CarsFramling.csv"
sys.path.append(str(CHECKOUT / "examples" / "cars"))


def timed(work, *arguments, **options):
    """Its result, and the processor seconds that it took."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def table(spec, rows):
    """`rows` as a user would hand them over."""
    return {
        c.column or c.name: np.array(c.labels)[cells.astype(int)] if c.labels else cells
        for c, cells in zip(spec.criteria, rows.T, strict=True)
    }


def learned(spec, rows, scores, d2=None, neurons=None):
    """With `d2`, the paper's algorithm, run until it has so many neurons. Without, the self-tuning one."""
    settings = PaperInka(d2, error_goal=0) if d2 else None
    spec = spec.with_preference(Learning(paper_inka=settings, max_neurons=neurons))
    return Model(spec, train(spec, rows, {"score": scores}))


def fitted(spec, rows, scores, estimator):
    """An estimator of bare arrays, in which labels are their positions."""
    criteria = tuple(replace(c, labels=(), terms=()) for c in spec.criteria)
    spec = replace(spec, criteria=criteria).with_preference(External())
    return Model(*connect(estimator.fit(rows, scores), spec))


def cars():
    """The paper's cars: their table, and by name the models of them. Neither, where the table is absent."""
    if not CARS.is_file():
        print(f"The cars are left out: there is no {CARS}. Name its folder in WHYRANK_DATA.\n")
        return None, {}
    from pseudo_cars import DECLARED, LEARNED, make_examples, rate, read_cars
    from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor

    listed = read_cars(CARS)
    rows, examples = listed.rows, make_examples(listed)[1]
    return listed, {
        "declared": Model(DECLARED, declared_predictors(DECLARED)),
        "paper": learned(LEARNED, examples, rate(examples), d2=1),
        "tuned": learned(LEARNED, examples, rate(examples)),
        "forest": fitted(DECLARED, rows, rate(rows), RandomForestRegressor(100, random_state=0)),
        "boosting": fitted(DECLARED, rows, rate(rows) / 2 + 25, GradientBoostingRegressor(random_state=0)),
    }


def invented(groups, mixed=False):
    """Criteria on 0..1 with a concept for each group. If `mixed`, half are categories or stepped."""
    kinds = [lambda name: Criterion(name, 0, 1)]
    if mixed:
        kinds += [lambda name: categories(name, 4), kinds[0], lambda name: Criterion(name, 0, 1, 0.2)]
    criteria = tuple(kinds[i % len(kinds)](f"x{i}") for i in range(1 + max(map(max, groups))))
    concepts = (Concept(f"c{n}", tuple(f"x{i}" for i in group)) for n, group in enumerate(groups))
    return Spec(criteria, concepts=tuple(concepts))


def friedman(x, random):
    """Friedman's first function, of the first five criteria."""
    return 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]


def hills(x, random):
    """Twenty round hills and hollows, all over the criteria."""
    tops = random.random((20, len(x), 1))
    return random.normal(size=20) @ np.exp(-12 * np.square(x - tops).mean(axis=1))


def noise(x, random):
    """No pattern at all, which makes a network as rugged as it can be."""
    return random.normal(size=x.shape[1])


def examples(spec, landscape, count, seed):
    """Rows, and their scores from 15 to 85."""
    random = np.random.default_rng(seed)
    rows = draw(spec.criteria, count, random)
    scores = landscape((rows / [c.high for c in spec.criteria]).T, random)
    return rows, 15 + 70 * (scores - scores.min()) / np.ptp(scores)
