"""From degrees to a class."""

import numpy as np

from whyrank.arrays import TOLERANCE, Floats, Ints
from whyrank.predictors.protocols import HasDecision, Predictor
from whyrank.spec import Outcome


def class_by_degrees(outcome: Outcome, degrees: Floats) -> Ints:
    """The last class from its threshold on; the highest grade with a degree over half; else the greatest.

    A tie goes to the lower grade, or to the first class by name, so it does not hang on the order declared.
    """
    if outcome.threshold is not None:
        return (degrees[:, -1] >= outcome.threshold).astype(np.intp)
    if outcome.ordered:
        return np.asarray(np.logical_and.accumulate(degrees[:, 1:] > 0.5 + TOLERANCE, axis=1).sum(axis=1))
    by_name = np.argsort(outcome.classes)
    return by_name[np.argmax(degrees[:, by_name] >= degrees.max(axis=1, keepdims=True) - TOLERANCE, axis=1)]


def decide(predictor: Predictor, outcome: Outcome, rows: Floats, degrees: Floats) -> Ints:
    """Each row's class: by a declared threshold, or else by the predictor's own decision if it has one."""
    if outcome.threshold is None and isinstance(predictor, HasDecision):
        return predictor.decide(rows, degrees)
    return class_by_degrees(outcome, degrees)


def lead(outcome: Outcome, chosen: Ints, degrees: Floats, output: int, or_better: bool = False) -> Floats:
    """0 or more exactly where the `chosen` class is `output`, and the greater as the degrees favour it.

    or_better: whether a higher grade counts too.
    """
    reached = chosen == output
    if not outcome.ordered:
        margin = degrees[:, output] - np.delete(degrees, output, axis=1).max(axis=1, initial=0)
    elif or_better or output + 1 == outcome.outputs:
        margin, reached = degrees[:, output] - 0.5, chosen >= output
    else:
        margin = np.minimum(degrees[:, output] - 0.5, 0.5 - degrees[:, output + 1])
    return margin + np.where(reached, 1, -2)
