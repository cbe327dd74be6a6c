"""The smallest change, against closed forms and brute force."""

from itertools import combinations, product

import numpy as np
import pytest

import whyrank
from builders import case, linear


def size(improvement):
    changes = improvement.to_dict()["changes"]
    return len(changes), sum(abs(change["to"] - change["from"]) for change in changes)


@pytest.mark.parametrize("seed", range(20))
def test_the_best_answer_of_a_linear_model(seed, load):
    random = np.random.default_rng(seed)
    weights, row = random.integers(1, 20, 9), random.random(9).round(2)
    shares = weights / weights.sum()
    needed = random.uniform(0.05, 0.95) * shares @ (1 - row)

    def distance(chosen):
        """Filling the heaviest first is best for a given choice of criteria."""
        left, total = needed, 0
        for i in sorted(chosen, key=lambda i: -shares[i]):
            moved = min(1 - row[i], left / shares[i])
            left, total = left - moved * shares[i], total + moved
        return total if left < 1e-12 else np.inf

    best = ((count, min(map(distance, combinations(range(9), count)))) for count in range(1, 10))
    count, least = next(answer for answer in best if answer[1] < np.inf)
    improvement = load(linear(weights)).improve(case(row), score=100 * (shares @ row + needed))
    assert size(improvement) == (count, pytest.approx(least, abs=0.0011))


@pytest.mark.parametrize("seed", range(10))
def test_the_best_answer_in_whole_steps(seed, load):
    random = np.random.default_rng(seed)
    weights, row = random.integers(1, 20, 5), random.integers(0, 4, 5)
    rows = np.array(list(product(range(6), repeat=5)))
    target = random.uniform(row @ weights, 5 * weights.sum())
    moves = np.abs(rows[rows @ weights >= target] - row)
    model = load(linear(weights, kind="range: [0, 5], step: 1, better: higher"))
    found = size(model.improve(case(row), score=20 * target / weights.sum()))
    assert found == min(zip((moves > 0).sum(axis=1), moves.sum(axis=1), strict=True))


@pytest.mark.parametrize("name", ["declared.yaml", "learned.yaml"])
def test_the_printed_changes_are_legal_and_do_what_is_said(name, siting):
    model = whyrank.load(siting / name)
    winner, *others = model.rank()
    reached = 0
    for line in others[::2]:
        improvement = model.improve(line["name"], beat=winner["name"])
        figures = improvement.to_dict()
        typed = {change["name"]: str(change["to"]) for change in figures["changes"]}
        assert not any(model.spec.nodes[key].fixed or len(text) > 8 for key, text in typed.items())
        after = model.explain(line["name"], set=typed).to_dict()
        assert after["score"] == pytest.approx(figures["score"], abs=1e-9)
        assert figures["reached"] == (after["score"] > winner["score"])
        assert figures["reached"] != str(improvement).startswith("No change was found")
        reached += figures["reached"]
    assert reached > 6


def test_out_of_reach_gives_the_best_that_was_found(load):
    text = linear([1, 1]).replace("c1: {", "c1: {fixed: true, ")
    figures = load(text).improve(case([0.2, 0.2]), score=90).to_dict()
    assert (figures["reached"], figures["score"]) == (False, pytest.approx(60))
    assert figures["changes"] == [{"name": "c0", "from": 0.2, "to": 1}]


def test_no_change_where_the_goal_is_met(load):
    assert "needs no change" in str(load(linear([1])).improve(case([0.7]), score=70))


def test_a_class_that_takes_many_changes_at_once(load):
    criteria = ", ".join(f"c{i}: {{range: [0, 100]}}" for i in range(12))
    narrow = " and ".join(f"c{i} > 41 and c{i} < 43" for i in range(6))
    rules = [f"if {narrow} then class is yes", "otherwise class is no"]
    model = load(
        f"criteria: {{{criteria}}}\noutcomes: {{a: {{classes: [no, yes]}}}}\npreference: {{rules: {rules}}}"
    )
    changes = model.improve(case([10] * 12), class_="yes").to_dict()["changes"]
    assert [(change["name"], change["to"]) for change in changes] == [(f"c{i}", 41.1) for i in range(6)]
