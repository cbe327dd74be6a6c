"""What a network's outputs should be.

Classes are trained in the order of their names, so that the order declared cannot change even a rounding.
"""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.networks.encoding import owners
from whyrank.spec import Criterion, Outcome


def places(outcome: Outcome) -> Ints:
    """For each output as declared, its column in training."""
    return np.argsort(np.argsort(outcome.classes or [""]))


def outputs_wanted(outcome: Outcome, target: Floats) -> Floats:
    """Examples by columns, on 0..1."""
    if outcome.classes:
        return np.eye(outcome.outputs)[places(outcome)[target.astype(np.intp)]]
    return ((target - outcome.low) / outcome.span)[:, None]


def latent_wanted(outcome: Outcome, target: Floats) -> Floats:
    """As `outputs_wanted`, but in one column for two classes, and for grades, which share 0..1 evenly."""
    if outcome.ordered:
        return (target[:, None] + 0.5) / outcome.outputs
    return outputs_wanted(outcome, target)[:, int(outcome.outputs == 2) :]


def directions_wanted(criteria: Sequence[Criterion], outcome: Outcome) -> Floats:
    """By feature: 1 where the last column must rise with it, -1 where it must fall, or else 0.

    Of two classes the better is the last declared. More than two have no order, unless they are grades.
    """
    sign = 1 if outcome.ordered else {1: 1, 2: 2 * places(outcome)[-1] - 1}.get(outcome.outputs, 0)
    directions = [c.direction(outcome.name) if c.ordered and c.span else 0 for c in criteria]
    return np.array(directions, float)[owners(criteria)] * sign * outcome.better
