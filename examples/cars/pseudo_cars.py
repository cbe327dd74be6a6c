"""The examples of the paper's experiment: 12 real cars and 26 pseudo-cars.

The paper's own are unpublished. These are made as its decision maker made them, with declared.yaml in that
role: after the ideal and the anti-ideal, each pseudo-car corrects the network where it is most wrong.
"""

from pathlib import Path

import numpy as np

from whyrank.arrays import Floats
from whyrank.language.reading import read_model
from whyrank.networks.training import train
from whyrank.predictors.declared import declared_predictors
from whyrank.spec import Source
from whyrank.tables.reading import read_table
from whyrank.tables.table import Table
from whyrank.tables.writing import csv_text

DECLARED, LEARNED = (read_model(Path(__file__).with_name(f"{n}.yaml")).spec for n in ("declared", "learned"))
SAAB = "SAAB 900 S 2.0-16"
REAL, CORRECTIONS = 12, 24
MOVES = 9  # values tried for a criterion


def read_cars(path: Path) -> Table:
    return read_table(Source(path, name="Car model"), DECLARED)


def rate(rows: Floats) -> Floats:
    return declared_predictors(DECLARED)["score"].predict(rows)[:, 0]


def first_examples(cars: Table, seed: int) -> tuple[list[int], Floats]:
    """The positions of the real cars, and their rows followed by the ideal's and the anti-ideal's."""
    saab = list(cars.names).index(SAAB)
    others = np.random.default_rng(seed).permutation(np.delete(np.arange(len(cars.rows)), saab))
    real = [saab, *others[: REAL - 1]]
    ends = np.array([(c.high, c.low) if c.better > 0 else (c.low, c.high) for c in DECLARED.criteria]).T
    return real, np.vstack([cars.rows[real], ends])


def make_examples(cars: Table, seed: int = 0) -> tuple[list[str], Floats, list[str]]:
    """Names, rows and notes."""
    real, rows = first_examples(cars, seed)
    names = [*(cars.names[car] for car in real), "Ideal car", "Anti-ideal car"]
    notes = [
        *["A real car."] * REAL,
        "Invented: the best value of every criterion.",
        "Invented: the worst value of every criterion.",
    ]
    moves = [
        (column, value) for column, c in enumerate(DECLARED.criteria) for value in c.rounded(c.grid(MOVES))
    ]
    moved = np.repeat(cars.rows[None, real], len(moves), axis=0)
    for variants, (column, value) in zip(moved, moves, strict=True):
        variants[:, column] = value
    moved = moved.reshape(-1, len(DECLARED.criteria))
    ratings = rate(moved)
    for number in range(1, CORRECTIONS + 1):
        network = train(LEARNED, rows, {"score": rate(rows)})["score"]
        errors = np.abs(network.predict(moved)[:, 0] - ratings)
        errors[(moved[:, None] == rows).all(axis=2).any(axis=1)] = -1
        worst = int(np.argmax(errors))
        move, car = divmod(worst, REAL)
        rows = np.vstack([rows, moved[worst]])
        names.append(f"Pseudo-car {number}")
        notes.append(f"Invented: the {names[car]} with its {DECLARED.criteria[moves[move][0]].name} changed.")
    return names, rows, notes


def examples_csv(path: Path) -> str:
    """From the table of cars at `path`."""
    names, rows, notes = make_examples(read_cars(path))
    lines = [
        [
            name,
            *(c.value(cell) for c, cell in zip(DECLARED.criteria, row, strict=True)),
            round(rating, 2),
            note,
        ]
        for name, row, rating, note in zip(names, rows, rate(rows).tolist(), notes, strict=True)
    ]
    return csv_text([["Car model", *(c.column for c in DECLARED.criteria), "Rating", "Note"], *lines])
