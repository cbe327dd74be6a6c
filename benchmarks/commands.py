"""Whole commands, and every public method as its input grows. Times are processor times.

Name any of `commands`, `long` and `methods` to run those parts alone.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import whyrank
from subjects import CARS, CHECKOUT, table, timed
from whyrank.spec.sampling import draw

SAAB = "SAAB 900 S 2.0-16"
WHYRANK = Path(sys.executable).with_name("whyrank")
SIZES = {  # alternatives, criteria, examples
    "small": (30, 3, 50),
    "10x alternatives": (300, 3, 50),
    "100x alternatives": (3_000, 3, 50),
    "10x criteria": (30, 30, 50),
    "100x criteria": (30, 300, 50),
    "10x examples": (30, 3, 500),
    "100x examples": (30, 3, 5_000),
}
# The same network, as the bare function that py-ciu needs, and nothing of whyrank's to import.
PEER = """
import io, json, zipfile
import numpy as np, pandas as pd
from ciu import CIU
saved, setup = zipfile.ZipFile("cars.whyrank"), json.load(open("setup.json"))
names = ("centroids", "widths", "weights", "trend")
centroids, widths, weights, trend = (np.load(io.BytesIO(saved.read(f"networks/0/{n}.npy"))) for n in names)
ends = pd.DataFrame(setup["ends"], dtype=float).T
def predict(frame):
    x = (frame.to_numpy(float) - ends[0].to_numpy()) / (ends[1] - ends[0]).to_numpy()
    h = (1 + (((x[:, None] - centroids) / widths) ** 2).sum(axis=2)) ** -0.5
    return h @ weights / h.sum(axis=1, keepdims=True) + x @ trend
car = pd.DataFrame([setup["car"]], columns=ends.index)
peer = CIU(predict, ["score"], in_minmaxs=ends, vocabulary=setup["concepts"])
print(peer.explain(car), peer.explain_voc(car))
"""


def process(*command, runs=5):
    """The least seconds of a few runs, and the megabytes at its peak."""
    # As for an installed package, bytecode is kept.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    usages = []
    for _ in range(runs):
        child = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        assert status == 0, command
        usages.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(usages)


def copied_cars():
    """The declared and the learned model, in the working folder."""
    (cars := Path("cars")).mkdir()
    for file in (CHECKOUT / "examples" / "cars").glob("*.yaml"):
        (cars / file.name).write_bytes(file.read_bytes())
    process(sys.executable, CHECKOUT / "examples" / "download.py", "--from", CARS.parent, "--to", ".", runs=1)
    return cars / "declared.yaml", cars / "learned.yaml"


def commands(declared, learned):
    model = whyrank.load(learned)
    model.save("cars.whyrank")
    spec = model.spec
    setup = {
        "ends": {c.name: (c.low, c.high) for c in spec.criteria},
        "car": model.listed.rows[model.listed.find(SAAB)].tolist(),
        "concepts": {concept.name: concept.parts for concept in spec.concepts},
    }
    Path("setup.json").write_text(json.dumps(setup))
    Path("peer.py").write_text(PEER)

    print("| Command, in seconds | Declared | Learned on the spot | Learned and saved |\n|---|---|---|---|")
    asked = {
        "check": [],
        "rank": [],
        "explain": [SAAB],
        "compare": [SAAB, "BMW 325i"],
        "improve": [SAAB, "--beat", "BMW 325i"],
        "robust": [],
        "report": ["-o", "report.html"],
        "convert": ["-o", "cars.why"],
        "train": ["-o", "again.whyrank"],
        "suggest": [],
        "similar": [SAAB],
    }
    times = {}
    for name, rest in asked.items():
        paths = [None if name in ("suggest", "similar") else declared, learned, "cars.whyrank"]
        times[name] = [path and process(WHYRANK, name, path, *rest, runs=3)[0] for path in paths]
        print(f"| `{name}` | {' | '.join(f'{t:.2f}' if t else '' for t in times[name])} |", flush=True)
    peer = process(sys.executable, "peer.py")[0]
    shares = ", ".join(f"{ours / peer:.2f}" for ours in times["explain"])
    print(f"\n`--help` takes {process(WHYRANK, '--help')[0]:.2f} s.")
    print(f"py-ciu explains the same car in {peer:.2f} s; `explain` takes {shares} of that.")
    size = Path("report.html").stat().st_size
    ratios = ", ".join(f"{a / b:.1f}" for a, b in zip(times["report"], times["explain"], strict=True))
    print(f"The report is {size / 1e6:.2f} MB, and takes {ratios} times `explain`.")


def long_tables(declared):
    spec = whyrank.load(declared).spec
    print("\n| `explain --all`, declared cars, to CSV | Seconds | Peak MB |\n|---|---|---|")
    for count in (100_000, 1_000_000):
        rows = draw(spec.criteria, count, np.random.default_rng(0)).round(2)
        pd.DataFrame(table(spec, rows)).to_csv("many.csv", index_label="Car model")
        seconds, peak = process(WHYRANK, "explain", declared, "--all", "--alternatives", "many.csv", runs=1)
        print(f"| {count:,} alternatives | {seconds:.1f} | {peak:.0f} |", flush=True)


def invented(kind, alternatives, criteria, examples):
    """Writes a model of this kind and size, and gives what loads it."""
    random, names = np.random.default_rng(1), [f"x{i}" for i in range(criteria)]
    weights = random.random(criteria) / np.arange(1, criteria + 1)

    def function(x):
        return (
            100 * sum(w * np.sin(2 * x[name]) for name, w in zip(names, weights, strict=True)) / weights.sum()
        )

    listed, known = (
        pd.DataFrame(random.random((n, criteria)).round(3), columns=names) for n in (alternatives, examples)
    )
    known["score"] = function(known)
    known["class"] = np.where((known.x0 > 0.6) | ((known.x1 > 0.5) & (known.x2 < 0.5)), "yes", "no")
    listed.to_csv("listed.csv", index_label="name")
    known.to_csv("known.csv", index_label="name")
    text = {
        "alternatives": "listed.csv",
        "criteria": {
            name: {"range": [0, 1], "better": "higher" if kind == "declared" else "none"} for name in names
        },
        "concepts": {f"c{i}": names[i : i + 3] for i in range(0, criteria, 3)},
    }
    rules = ["fade all to 50% as x0 goes from 0.8 to 1", "if x1 < 0.1 then veto"]
    text |= {
        "declared": {"preference": {"weights": dict(zip(names, weights, strict=True)), "rules": rules}},
        "INKA": {"learn": {"examples": "known.csv"}},
        "value units": {
            "learn": {"examples": "known.csv", "network": "value-units"},
            "outcomes": {"class": {"classes": ["no", "yes"]}},
        },
    }.get(kind, {})
    Path("model.yaml").write_text(json.dumps(text))
    predictor = function if kind == "function" else None
    if kind == "boosted trees":
        predictor = HistGradientBoostingRegressor(max_iter=30, min_samples_leaf=5).fit(
            known[names], known.score
        )
    return lambda: whyrank.load("model.yaml", predictor=predictor)


def methods(kind, sizes):
    def line(size):
        model, loading = timed(invented(kind, *size))
        times = {"load": loading}
        if model.spec.learning:  # first, since whatever first needs the cross-validation pays for it
            times["training"] = timed(lambda: str(model.training()))[1]
        last, first = (list(model.rank())[place]["name"] for place in (len(model.listed.rows) // 2, 0))
        goal = {"class_": "yes"} if kind == "value units" else {"beat": first}
        work = {
            "rank": lambda: str(model.rank(model.files[1])),
            "analyse": model.analyse,
            "explain": lambda: str(model.explain(last)),
            "compare": lambda: str(model.compare(first, last)),
            "improve": lambda: str(model.improve(last, **goal)),
        }
        if kind == "value units":
            work = {"inspect": lambda: str(model.inspect())} | work
        if model.spec.learning:
            work |= {"similar": lambda: str(model.similar(last)), "suggest": model.suggest}
            work |= {"save": lambda: model.save("model.whyrank")}
        work |= {"report": lambda: model.report(5).render("html")}
        return times | {name: timed(call)[1] for name, call in work.items()}

    names = list(line(SIZES["small"]))  # which also imports all that they need
    print(f"\n| {kind}, in ms | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for name in sizes:
        if "examples" not in name or kind in ("INKA", "value units"):
            print(
                f"| {name} | {' | '.join(f'{1000 * t:,.0f}' for t in line(SIZES[name]).values())} |",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        parts = sys.argv[1:] or ["commands", "long", "methods"]
        if CARS.is_file():
            declared, learned = copied_cars()
            if "commands" in parts:
                commands(declared, learned)
            if "long" in parts:
                long_tables(declared)
        else:
            print(f"The commands are left out: there is no {CARS}. Name its folder in WHYRANK_DATA.")
        if "methods" in parts:
            for kind in ("declared", "INKA", "value units", "function", "boosted trees"):
                methods(kind, SIZES)
