"""Rule tables beside DEXiPy, and on a large invented model. Times are processor times, the best of three.

The first part needs Nursery, from ../shared/dexi or where WHYRANK_DEXI says.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from dexipy.dexi import read_dexi
from threadpoolctl import threadpool_limits

import whyrank
from subjects import timed

DEXI = Path(os.environ.get("WHYRANK_DEXI", Path(__file__).parents[2] / "shared" / "dexi"))
ROWS, PEER_ROWS, SINGLES = (
    100_000,
    10_000,
    300,
)  # DEXiPy takes one alternative at a time, so fewer show its pace
LABELS = ("poor", "fair", "good")


def seconds(work):
    return min(timed(work)[1] for _ in range(3))


def beside_dexipy(path):
    ours, theirs, random = whyrank.load(path), read_dexi(str(path)), np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            c.name: pd.Categorical.from_codes(random.integers(len(c.labels), size=ROWS), c.labels)
            for c in ours.spec.criteria
        }
    )
    some, root = frame[:PEER_ROWS].to_dict("records"), theirs.root.inputs[0]
    evaluated = [root.scale.values[found[root.id]] for found in theirs.evaluate(some)]
    assert evaluated == list(ours.classify(frame)[:PEER_ROWS])

    print("| Nursery | whyrank, ms | DEXiPy, ms | Ratio |\n|---|---|---|---|")
    bulk = seconds(lambda: ours.classify(frame)), seconds(lambda: theirs.evaluate(some)) * ROWS / PEER_ROWS
    singles = [
        seconds(lambda one=one: [one(row) for row in some[:SINGLES]]) / SINGLES
        for one in (ours.classify, theirs.evaluate)
    ]
    for name, (own, peer) in {f"{ROWS:,} alternatives": bulk, "One alternative": singles}.items():
        print(f"| {name} | {1000 * own:.3g} | {1000 * peer:,.4g} | {peer / own:,.1f}x |")


def linked_model(random, inputs=150, aggregates=100, links=100):
    """The text of a .dxi file. Each table rounds a weighted mean; each link goes to an earlier attribute."""
    scale = f"<SCALE>{''.join(f'<SCALEVALUE><NAME>{label}</NAME></SCALEVALUE>' for label in LABELS)}</SCALE>"

    def attribute(name, inside=""):
        return f"<ATTRIBUTE><NAME>{name}</NAME>{scale}{inside}</ATTRIBUTE>"

    waiting, placed = [(f"input {at}", "") for at in range(inputs)], []
    linked = np.bincount(
        random.permutation(np.tile(np.arange(5, aggregates), 2))[:links], minlength=aggregates
    )
    for at, extra in enumerate(linked):
        count = round((len(waiting) - 1) / (aggregates - at)) + 1
        own, waiting = waiting[:count], waiting[count:]
        parts = own + [(name, "") for name in random.permutation(placed)[:extra]]
        placed += [name for name, _ in own]
        means = random.dirichlet([4] * len(parts)) @ np.indices([3] * len(parts)).reshape(len(parts), -1)
        low = "".join(map(str, np.digitize(means, np.quantile(means, [1 / 3, 2 / 3]))))
        inside = f"<FUNCTION><LOW>{low}</LOW></FUNCTION>" + "".join(attribute(*part) for part in parts)
        waiting.append((f"aggregate {at}", inside))
    return f"<DEXi><SETTINGS><LINKING>True</LINKING></SETTINGS>{attribute(*waiting[0])}</DEXi>"


def large(folder):
    print("\n| 250 attributes and 100 links | Median, s | Longest, s |\n|---|---|---|")
    times, exact = (
        {"Load": [], "Explain": [], "Explain, 10 cells empty": [], "Improve to the best grade": []},
        [],
    )
    for seed in range(3):
        random, path = np.random.default_rng(seed), folder / "large.dxi"
        path.write_text(linked_model(random))
        model, spent = timed(whyrank.load, path)
        times["Load"].append(spent)
        for share in (0.3, 0.45, 0.6):
            row = {c.name: LABELS[random.binomial(2, share)] for c in model.spec.criteria}
            gappy = row | dict.fromkeys(random.permutation(list(row))[:10].tolist())
            for name, given in (("Explain", row), ("Explain, 10 cells empty", gappy)):
                times[name].append(timed(lambda m=model, given=given: str(m.explain(given)))[1])
            times["Improve to the best grade"].append(timed(model.improve, row, class_=LABELS[-1])[1])
            exact.append(model.analyse({name: [value] for name, value in row.items()}).exact.mean())
    for name, spent in times.items():
        print(f"| {name} | {np.median(spent):.2f} | {max(spent):.2f} |")
    print(f"\n{np.mean(exact):.1%} of the ranges are proved.")


if __name__ == "__main__":
    with threadpool_limits(1), TemporaryDirectory() as temporary:
        if DEXI.is_dir():
            beside_dexipy(DEXI / "models" / "efyj_Nursery.dxi")
        large(Path(temporary))
