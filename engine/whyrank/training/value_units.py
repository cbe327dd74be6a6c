"""Training value units: fast, then towards crisp bands, with a penalty chosen from the examples."""

from collections.abc import Iterator
from dataclasses import replace
from math import lgamma, log

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.value_units import ValueUnits
from whyrank.spec import Criterion, Learning, Outcome
from whyrank.training.value_unit_cost import missed
from whyrank.training.value_unit_descent import learn, thin
from whyrank.training.value_unit_inputs import first_inputs, move_steps
from whyrank.training.value_unit_paper import train_as_paper

STARTS = 8
FINALISTS = 4
PENALTIES = 5
LIGHTEST = 0.02


def train_value_units(
    criteria: tuple[Criterion, ...], outcome: Outcome, rows: Floats, classes: Ints, learning: Learning
) -> ValueUnits:
    """`classes` holds each example's position among the outcome's classes."""
    random = np.random.default_rng(learning.seed)
    if learning.paper_regime:
        return train_as_paper(criteria, outcome, rows, classes, by_rarity(classes), learning.hidden, random)
    learned = first_networks(criteria, outcome, rows, classes, learning.hidden, random)
    candidates = (sharp for network in learned[:FINALISTS] for sharp in sharpen(network, rows, classes))
    best = min(candidates, key=lambda network: description(network, rows, classes))
    return replace(best, converged=np.array(not missed(best, rows, classes).any()))


def by_rarity(classes: Ints) -> Ints:
    """The classes that have examples, in an order that owes nothing to how they were declared."""
    present, first, counts = np.unique(classes, return_index=True, return_counts=True)
    return present[np.lexsort((first, counts))]


def first_networks(
    criteria: tuple[Criterion, ...],
    outcome: Outcome,
    rows: Floats,
    classes: Ints,
    hidden: int,
    random: np.random.Generator,
) -> list[ValueUnits]:
    """Networks that have learned the examples, best first, before their bands are sharpened."""
    inputs, queue = first_inputs(criteria, rows), by_rarity(classes)
    reach = 0.7 / np.sqrt(len(inputs[0]) + 1)
    starts = [
        ValueUnits(
            criteria,
            outcome,
            *inputs,
            hidden_weights=random.uniform(-reach, reach, (len(inputs[0]) + 1, hidden)),
            output_weights=random.uniform(-0.7, 0.7, (hidden + 1, len(queue) - 1)) / np.sqrt(hidden),
            # The last class is the one that needs no reason, and any of them may suit that best.
            queue=np.roll(queue[::-1] if start // len(queue) % 2 and len(queue) > 2 else queue, start),
            sweeps=np.array(0),
            converged=np.array(False),
        )
        for start in range(STARTS)
    ]
    return learn(starts, rows, classes, random)


def sharpen(network: ValueUnits, rows: Floats, classes: Ints) -> Iterator[ValueUnits]:
    """The network under ever heavier penalties, each time refitted with the weights that are left."""
    even = np.ones(len(rows))
    for penalty in np.geomspace(0.05, max(0.2, np.sqrt(len(rows)) / 12), PENALTIES):
        network = move_steps(thin(network, rows, classes, even, penalty), rows, classes)
        network = thin(network, rows, classes, even, penalty)
        yield polish(network, rows, classes)


def polish(network: ValueUnits, rows: Floats, classes: Ints) -> ValueUnits:
    """Refit with next to no penalty and, where no example is wrong, press on the near misses."""
    stress = np.ones(len(rows))
    for _ in range(4):
        network = thin(network, rows, classes, stress, LIGHTEST)
        misses = missed(network, rows, classes)
        if not misses.any() or (network.predict(rows).argmax(axis=1) != classes).any():
            break
        stress[misses] *= 4
    return network


def description(network: ValueUnits, rows: Floats, classes: Ints) -> float:
    """How long it takes, in nats, to write down the network's weights and list its errors."""
    count, wrong = len(rows), int((network.predict(rows).argmax(axis=1) != classes).sum())
    errors = lgamma(count + 1) - lgamma(wrong + 1) - lgamma(count - wrong + 1)
    activity = network.activity(rows)
    blurred = ((activity > 0.05) & (activity < 0.95)).any(axis=0).sum()
    weights = np.count_nonzero(network.hidden_weights[:-1]) + blurred + missed(network, rows, classes).any()
    return errors + 2 * log(1 + wrong) + 0.7 * weights * log(count)
