"""An invented table of shops to rent, and a model for it."""

import csv
import io

from whyrank.spec import Criterion, Outcome, Source, Spec

SPEC = Spec(
    (
        Criterion("rent", 500, 20000, column="Rent", unit="EUR"),
        Criterion("area", 10, 200, column="Area", unit="m²"),
        Criterion("floors", 1, 3, step=1, column="Floors"),
        Criterion("street", 0, 1, 1, ("busy", "quiet"), False, column="Street", words={"quiet": "calme"}),
    ),
    (Outcome("score", 0, 100, column="Rating"),),
    alternatives=Source(name="Shop"),
)
CLEAN = """\
Shop,Rent,Area,Floors,Street
Café,1070,82.5,1,busy
Old mill,12500,120,3,quiet
Kiosk,900,40.25,2,busy
"""
NAMES = ["Café", "Old mill", "Kiosk"]
EXPECTED = [[1070, 82.5, 1, 0], [12500, 120, 3, 1], [900, 40.25, 2, 0]]


def cells_of(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def text_of(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def one_number(cells, low=0, high=5000, **declared):
    """A table with these cells in its one criterion, and its model."""
    text = "name;x\n" + "".join(f"shop;{cell}\n" for cell in cells)
    return text, Spec((Criterion("x", low, high, **declared),))
