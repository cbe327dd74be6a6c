"""Small models for tests."""

import numpy as np


def linear(weights, more="", rules=(), kind="range: [0, 1], better: higher"):
    """The text of a weighted mean over c0, c1 and so on."""
    criteria = "".join(f"  c{i}: {{{kind}}}\n" for i in range(len(weights)))
    told = ", ".join(f"c{i}: {weight}" for i, weight in enumerate(weights))
    return f"criteria:\n{criteria}preference:\n  weights: {{{told}}}\n  rules: {list(rules)}\n{more}"


def unscored(count, more=""):
    """The text of a model over c0, c1 and so on, for an outside predictor that gives 0 to 1."""
    criteria = "".join(f"  c{i}: {{range: [0, 1]}}\n" for i in range(count))
    return f"criteria:\n{criteria}outcomes: {{score: {{range: [0, 1]}}}}\n{more}"


def case(row):
    return {f"c{i}": value for i, value in enumerate(row)}


def table(rows):
    return case(np.transpose(rows))


def walk(parts):
    for part in parts:
        yield part
        yield from walk(part["parts"])


def by_name(told):
    return {part["name"]: part for part in walk(told.to_dict()["parts"])}
