"""How well, and how fast, INKA learns: beside scikit-learn, as medians over ten draws, on one thread.

Name some of cars, suggestions, tables, scale and solvers to run only those.
"""

import subprocess
import sys
import tracemalloc
import warnings
from unittest.mock import patch

import numpy as np
import pandas
from scipy.optimize import minimize, nnls
from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import subjects
from subjects import timed
from whyrank.analysis.importance import analyse
from whyrank.analysis.learned.suggestion import candidates, suggest
from whyrank.analysis.scoring import Scorer
from whyrank.networks.encoding import encode
from whyrank.networks.inka import directions, tuning
from whyrank.networks.training import train
from whyrank.predictors.declared import declared_predictors
from whyrank.spec import Criterion, Learning, Outcome, PaperInka, Spec
from whyrank.spec.sampling import draw

DRAWS = range(10)
SWEPT = 41  # values on a sweep
MOST_FOR_PROCESS = 400  # examples: past this, scikit-learn's Gaussian process takes minutes


def show(title, lines):
    """A Markdown table of mappings that have the same keys."""
    print(f"\n### {title}\n\n| {' | '.join(lines[0])} |\n|{'---|' * len(lines[0])}")
    for line in lines:
        cells = (c if isinstance(c, str) else f"{c:,.0f}" if c >= 100 else f"{c:.3g}" for c in line.values())
        print(f"| {' | '.join(cells).replace('nan', '')} |", flush=True)


def medians(draws):
    return {key: np.median([found[key] for found in draws]) for key in draws[0]}


def learn(spec, rows, scores):
    return train(spec, rows, {"score": scores})["score"]


def rmse(guesses, scores):
    return np.sqrt(np.mean(np.square(guesses.ravel() - scores)))


def falls(spec, network, rows):
    """How far each sweep of a directed criterion goes against its direction, in points of 100."""
    found = [np.zeros(1)] if not any(c.better for c in spec.criteria) else []
    for column, criterion in enumerate(spec.criteria):
        if criterion.better:
            values = criterion.grid(SWEPT)[:: criterion.better]
            sweeps = np.repeat(rows, len(values), axis=0)
            sweeps[:, column] = np.tile(values, len(rows))
            curves = network.predict(sweeps).reshape(len(rows), -1)
            found.append((np.maximum.accumulate(curves, axis=1) - curves).max(axis=1))
    return np.round(100 * np.concatenate(found) / spec.outcomes[0].span, 2)


def contest(spec, rows, scores, held, held_scores):
    """Our network, and every learner's figures."""
    network, seconds = timed(learn, spec, rows, scores)
    features, outcome = encode(spec.criteria, rows), spec.outcomes[0]

    def error(estimator):
        guesses = estimator.predict(encode(spec.criteria, held))
        return rmse(guesses.clip(outcome.low, outcome.high), held_scores)

    peers = {
        "Ridge": make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13))),
        "Forest": RandomForestRegressor(random_state=0),
        "Boosting": GradientBoostingRegressor(random_state=0),
    }
    figures = {"INKA": rmse(network.predict(held), held_scores)}
    figures |= {name: error(peer.fit(features, scores)) for name, peer in peers.items()}
    figures |= {"Process": np.nan, "INKA, ms": 1000 * seconds, "Process, ms": np.nan}
    if len(rows) <= MOST_FOR_PROCESS:
        kernel = ConstantKernel() * RBF(np.ones(features.shape[1]), (1e-2, 1e3)) + WhiteKernel(
            1e-2, (1e-8, 1)
        )
        process, seconds = timed(GaussianProcessRegressor(kernel, normalize_y=True).fit, features, scores)
        figures |= {"Process": error(process), "Process, ms": 1000 * seconds}
    anywhere = draw(spec.criteria, 300, np.random.default_rng(0))
    return network, figures | {
        "Neurons": len(network.centroids),
        "Listed": falls(spec, network, np.vstack([rows, held])).max(),
        "Random": np.quantile(falls(spec, network, anywhere), 0.99),
    }


def show_contests(contests):
    """`contests` holds the figures of each draw, by the name of the examples."""
    errors, rest = [], []
    for name, draws in contests.items():
        found = medians(draws)
        best = min(found[peer] for peer in ("Ridge", "Forest", "Boosting"))
        learners = {key: found[key] for key in ("INKA", "Ridge", "Forest", "Boosting", "Process")}
        errors.append({"Examples": name, **learners, "INKA / best of three": found["INKA"] / best})
        rest.append(
            {
                "Examples": name,
                **{key: found[key] for key in ("Neurons", "INKA, ms", "Process, ms")},
                "Greatest fall": found["Listed"],
                "In the worst draw": max(figures["Listed"] for figures in draws),
                "99% of random sweeps": found["Random"],
            }
        )
    show("Held-out RMSE", errors)
    show("Size, time and falls against a direction", rest)


def cars():
    from pseudo_cars import DECLARED, LEARNED, SAAB, make_examples, rate, read_cars

    listed = read_cars(subjects.CARS)
    rows, saab, outcome = listed.rows, list(listed.names).index(SAAB), DECLARED.outcomes[0]
    truth = analyse(Scorer(DECLARED, outcome, declared_predictors(DECLARED)["score"]), rows)
    plain = LEARNED.with_preference(Learning(paper_inka=PaperInka(d2=1)))

    def reasons(network):
        told = analyse(Scorer(LEARNED, outcome, network), rows)
        utilities = np.abs(np.nan_to_num(told.utility, nan=0.5) - truth.utility)
        return {
            "Utilities off by 0.4, %": 100 * np.mean(utilities > 0.4),
            "SAAB: worst DI error": np.abs(told.importance - truth.importance)[saab].max(),
            "SAAB: worst DU error": utilities[saab].max(),
        }

    contests, lines = {}, []
    for name, examples in {
        "12 real cars and 26 pseudo-cars": [make_examples(listed, seed)[1] for seed in DRAWS],
        "38 real cars": [np.random.default_rng(seed).permutation(rows)[:38] for seed in DRAWS],
    }.items():
        contests[name], ours, papers = [], [], []
        for known in examples:
            held = rows[~(rows[:, None] == known).all(axis=2).any(axis=1)]
            network, figures = contest(LEARNED, known, rate(known), held, rate(held))
            contests[name].append(figures)
            for found, learned in ((ours, network), (papers, learn(plain, known, rate(known)))):
                found.append({"RMSE": rmse(learned.predict(held), rate(held)), **reasons(learned)})
        lines.append({"Examples": name, "Network": "Default", **medians(ours)})
        lines.append({"Examples": name, "Network": "The paper's", **medians(papers)})
        if not lines[2:]:
            lines.append(
                {"Examples": "The first of those draws: learned.yaml", "Network": "Default", **ours[0]}
            )
    show_contests(contests)
    show("Reasons, beside the declared model's", lines)


def suggestions():
    from pseudo_cars import LEARNED, first_examples, rate, read_cars

    listed = read_cars(subjects.CARS)

    def error(known):
        return rmse(learn(LEARNED, known, rate(known)).predict(listed.rows), rate(listed.rows))

    def taught(known, batch):
        for _ in range(24 // batch):
            found = suggest(
                LEARNED, LEARNED.outcomes[0], learn(LEARNED, known, rate(known)), listed.rows, known, batch
            )
            known = np.vstack([known, *(suggestion.row for suggestion in found)])
        return known

    draws = []
    for seed in DRAWS:
        known = first_examples(listed, seed)[1]
        pool = [
            c.row
            for c in candidates(
                LEARNED.criteria, LEARNED.outcome(), listed.rows, known, 24, np.random.default_rng(0)
            )
        ]
        draws.append(
            {
                "24 random candidates": error(
                    np.vstack([known, np.random.default_rng(seed).permutation(pool)[:24]])
                ),
                "24 suggested at once": error(taught(known, 24)),
                "Suggested 4 at a time": error(taught(known, 4)),
            }
        )
    show("RMSE on the 113 cars, after adding to 12 real cars and the two ideals", [medians(draws)])


def framed(frame, better):
    """The model, rows and scores of a table whose last column is the score."""
    criteria, columns = [], []
    for name, cells in frame.iloc[:, :-1].items():
        if cells.dtype.kind in "if":
            step = 1 if cells.dtype.kind == "i" else None
            criteria.append(Criterion(name, cells.min(), cells.max(), step, better=better.get(name)))
        else:
            cells, labels = pandas.factorize(cells, sort=True)
            criteria.append(Criterion(name, 0, len(labels) - 1, 1, tuple(labels), ordered=False))
        columns.append(cells)
    scores = frame.iloc[:, -1].to_numpy(float)
    spec = Spec(tuple(criteria), (Outcome("score", scores.min(), scores.max()),)).with_preference(Learning())
    return spec, np.array(columns, float).T, scores


def public_tables():
    folder = subjects.CARS.parent
    lines = (folder / "ESL.arff").read_text().partition("@data")[2].split()
    applicants = pandas.DataFrame(
        [map(int, line.split(",")) for line in lines if line[0].isdigit()], columns=[*"abcde"]
    )
    wines, houses = (
        pandas.read_csv(folder / "winequality-red.csv", sep=";"),
        pandas.read_csv(folder / "AmesHousing.csv"),
    )
    wanted = ["Overall Qual", "Overall Cond", "Gr Liv Area", "Total Bsmt SF", "Lot Area", "Year Built"]
    wanted += ["Garage Cars", "Fireplaces"]
    others = ["Full Bath", "Bedroom AbvGr", "Neighborhood", "Bldg Type", "Kitchen Qual", "SalePrice"]
    numbers = houses.select_dtypes("number").drop(columns=["Order", "PID", "Lot Frontage", "Garage Yr Blt"])
    return {
        "ESL": framed(applicants, dict.fromkeys("abcd", 1)),
        "Red wine": framed(wines, {}),
        "Red wine, 3 directions": framed(wines, {"alcohol": 1, "sulphates": 1, "volatile acidity": -1}),
        "Ames, 13 criteria": framed(houses[wanted + others].dropna(), dict.fromkeys(wanted, 1)),
        "Ames, 34 numbers": framed(numbers.dropna(), {}),
        "Diabetes": framed(load_diabetes(as_frame=True).frame, {}),
    }


def tables():
    contests = {}
    for name, (spec, rows, scores) in public_tables().items():
        for label, count in (("40", 40), ("70%", int(0.7 * len(rows)))):
            splits = (np.split(np.random.default_rng(seed).permutation(len(rows)), [count]) for seed in DRAWS)
            contests[f"{name}: {label}"] = [
                contest(spec, rows[known], scores[known], rows[held], scores[held])[1]
                for known, held in splits
            ]
    show_contests(contests)


def figure_1(inputs, targets, neurons):
    """The paper's algorithm, transcribed step by step, with d2 = 1 and c = 0."""

    def normalised(used):
        hidden = (1 + np.square(inputs[:, None] - inputs[used]).sum(axis=2)) ** -0.5
        return hidden / hidden.sum(axis=1, keepdims=True)

    used, outputs = [], np.zeros(len(inputs))
    while len(used) < neurons:
        errors = np.abs(outputs - targets)
        errors[used] = -1
        used.append(np.argmax(errors))
        hidden = normalised(used)
        outputs = hidden @ np.linalg.lstsq(hidden[used], targets[used])[0]
    return hidden @ np.linalg.lstsq(hidden, targets)[0]


def scale():
    spec = subjects.invented([range(10)])
    rows, scores = subjects.examples(spec, subjects.friedman, 5_000, 0)
    plain = spec.with_preference(Learning(paper_inka=PaperInka(d2=1, error_goal=0), max_neurons=400))
    network, ours = timed(learn, plain, rows, scores)
    outputs, literal = timed(figure_1, rows, scores / 100, 400)
    gap = np.abs(network.outputs(rows)[:, 0] - outputs).max()
    line = {"whyrank, s": ours, "Literal, s": literal, "Ratio": literal / ours, "Greatest difference": gap}
    show("The paper's algorithm: 5,000 examples, 400 neurons", [line])

    lines = []
    for landscape in (subjects.friedman, subjects.hills):
        for count in (500, 5_000, 50_000):
            rows, scores = subjects.examples(spec, landscape, count + 2_000, 0)
            noisy = scores[:count] + np.random.default_rng(0).normal(0, 3, count)
            tracemalloc.start()
            network, seconds = timed(learn, spec, rows[:count], noisy)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            error = rmse(network.predict(rows[count:]), scores[count:])
            figures = {"Neurons": len(network.centroids), "RMSE": error, "Seconds": seconds, "MB": peak / 1e6}
            lines.append({"Function": landscape.__name__, "Examples": count, **figures})
    show("The default on invented tables: 10 criteria, noise of 3 points", lines)


def solvers():
    """Training on the cars with SciPy's solvers in place of our two."""
    from pseudo_cars import LEARNED, make_examples, rate, read_cars

    def lbfgs(objective, logs):
        found = minimize(lambda logs: objective(logs)[:2], logs, jac=True, method="L-BFGS-B", tol=1e-4)
        return found.fun, found.x

    def cold_nnls(normals, least, _):
        root = np.linalg.cholesky(normals @ normals.T + directions.SOFTNESS * np.eye(len(least)))
        return nnls(root.T, np.linalg.solve(root, least))[0]

    def milliseconds():
        return 1000 * np.median([timed(learn, LEARNED, known, rate(known))[1] for known in examples])

    examples = [make_examples(read_cars(subjects.CARS), seed)[1] for seed in DRAWS[:3]]
    line = {"Ours": milliseconds()}
    with patch.object(tuning, "minimise", lbfgs):
        line["With L-BFGS-B"] = milliseconds()
    with patch.object(directions, "least_distance", cold_nnls):
        line["With nnls"] = milliseconds()
    code = (
        "import time, numpy; t = time.process_time(); import scipy.optimize; print(time.process_time() - t)"
    )
    line["Importing either"] = 1000 * float(subprocess.check_output([sys.executable, "-c", code]))
    show("Training on 38 cars, in milliseconds", [line])


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        for part in (cars, suggestions, tables, scale, solvers):
            if sys.argv[1:] and part.__name__ not in sys.argv:
                continue
            if part is scale or subjects.CARS.is_file():
                part()
            else:
                print(f"Left out: {part.__name__}. Name the public tables' folder in WHYRANK_DATA.")
