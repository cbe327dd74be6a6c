"""Reading and ranking a million invented cars, beside the time that pandas needs only to read them.

Each measurement is a process of its own, so that it pays for its own memory. Times are processor
times, the best of three, without the import of pandas or whyrank, but with that of Arrow, which
whyrank imports when it meets a long file.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS, REPEATS = 1_000_000, 3
NUMBERS = {  # lowest, highest, decimals
    "price": (90000, 300000, 0),
    "power": (90, 230, 0),
    "size": (8, 13, 1),
    "trunk": (200, 610, 0),
    "weight": (1000, 1800, 0),
    "speed": (180, 240, 0),
    "acceleration": (27, 36, 1),
    "fuel": (8, 14, 1),
    "looks": (2, 5, 0),
    "brand": (1, 4, 0),
    "equipment": (20, 90, 0),
}
LABELS = {"transmission": ["automatic", "manual"], "traction": ["front", "rear", "four-wheel"]}
FORMS = {  # with what pandas must be told of each
    "commas": {},
    "semicolons, decimal commas": {"sep": ";", "decimal": ","},
    "line breaks in cells": {},
    "ragged rows": {"index_col": False},
}


def write_files(folder):
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    cars = {"name": [f"Invented car {number}" for number in range(ROWS)]}
    for name, (low, high, decimals) in NUMBERS.items():
        cars[name] = random.uniform(low, high, ROWS).round(decimals).astype(float if decimals else int)
    cars |= {name: random.choice(labels, ROWS) for name, labels in LABELS.items()}
    frame = pd.DataFrame(cars)
    for form in list(FORMS)[:2]:
        frame.to_csv(folder / f"{form}.csv", index=False, **FORMS[form])
    broken = frame["name"].where(frame.index % 10 > 0, frame["name"] + "\nsecond line")
    frame.assign(name=broken).to_csv(folder / "line breaks in cells.csv", index=False)
    # Each row ends with a separator that the header lacks, and every hundredth has a blank row after it.
    header, *rows = (folder / "commas.csv").read_text().splitlines()
    ragged = (f"{row},\n" + " ,,\n" * (number % 100 == 0) for number, row in enumerate(rows))
    (folder / "ragged rows.csv").write_text(f"{header}\n{''.join(ragged)}")
    lines = [
        f"  {name}: {{range: [{low}, {high}], better: higher}}" for name, (low, high, _) in NUMBERS.items()
    ]
    lines += [f"  {name}: {{levels: {labels}, better: higher}}" for name, labels in LABELS.items()]
    weights = dict.fromkeys([*NUMBERS, *LABELS], 1)
    (folder / "cars.yaml").write_text("\n".join(["criteria:", *lines, f"preference: {{weights: {weights}}}"]))


def measure(job, folder, form):
    """Prints seconds and peak megabytes."""
    path = folder / f"{form}.csv"
    if job == "pandas":
        import pandas as pd

        start = time.process_time()
        rows = pd.read_csv(path, **FORMS[form])
    else:
        import whyrank
        from whyrank.spec import Source
        from whyrank.tables.reading import read_table

        model = whyrank.load(folder / "cars.yaml")
        start = time.process_time()
        rows = read_table(Source(file=path), model.spec).rows if job == "read" else model.rank(path)
    seconds = time.process_time() - start
    assert len(rows) == ROWS or job == "pandas"  # which keeps blank rows
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3))


def apart(*arguments):
    command = [sys.executable, __file__, *arguments]
    return tuple(map(float, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()))


def main():
    with tempfile.TemporaryDirectory() as folder:
        apart("write", folder)
        print(
            "| File | pandas reads | whyrank reads | reads and ranks | Peak memory |\n|---|---|---|---|---|"
        )
        for form in FORMS:
            runs = [[apart(job, folder, form) for job in ("pandas", "read", "rank")] for _ in range(REPEATS)]
            (pandas, _), (read, _), (rank, peak) = (min(job) for job in zip(*runs, strict=True))
            ours = " | ".join(f"{seconds:.2f} s ({seconds / pandas:.1f}×)" for seconds in (read, rank))
            print(f"| {form} | {pandas:.2f} s | {ours} | {peak:.0f} MB |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", folder]:
            write_files(Path(folder))
        case [job, folder, form]:
            measure(job, Path(folder), form)
        case _:
            main()
