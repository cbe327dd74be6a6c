"""Invented tables whose classes follow a known rule."""

import numpy as np

from whyrank.spec import Criterion, Outcome
from whyrank.spec.rules import Among, And, Compare, Or, holds
from whyrank.spec.sampling import draw

YES_NO = Outcome("class", classes=("no", "yes"))


def categories(name, count, ordered=False):
    return Criterion(name, 0, count - 1, 1, tuple("abcdefgh"[:count]), ordered)


CATEGORIES = tuple(categories(f"c{i}", count) for i, count in enumerate([2, 3, 4, 5] * 3))
MIXED = (
    *CATEGORIES[:5],
    *(categories(f"l{i}", 5, ordered=True) for i in range(3)),
    *(Criterion(f"n{i}", 0, 100) for i in range(4)),
)


def plant(criteria, conjunctions, random):
    """A rule of conjunctions of two or three tests, each the only reason for at least 2% of rows."""

    def test(column):
        criterion = criteria[column]
        if not criterion.ordered:
            count = len(criterion.labels)
            return Among(column, tuple(random.choice(count, random.integers(count // 2) + 1, replace=False)))
        return Compare(column, random.choice(["<", ">="]), random.choice(criterion.grid(11)[1:-1]))

    rows = draw(criteria, 4000, random)
    while True:
        picks = (
            random.choice(len(criteria), random.integers(2, 4), replace=False) for _ in range(conjunctions)
        )
        parts = tuple(And(tuple(test(int(column)) for column in pick)) for pick in picks)
        met = np.array([holds(part, rows) for part in parts])
        if (met & (met.sum(axis=0) == 1)).mean(axis=1).min() >= 0.02 and met.any(axis=0).mean() < 0.7:
            return Or(parts)


def planted_table(criteria, conjunctions, seed, count=2000, flipped=0.0):
    """The rule, its examples and their classes."""
    random = np.random.default_rng([seed, conjunctions])
    rule, rows = plant(criteria, conjunctions, random), draw(criteria, count, random)
    return rule, rows, (holds(rule, rows) ^ (random.permutation(count) < flipped * count)).astype(np.intp)
