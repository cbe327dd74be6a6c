"""Examples to networks, and how well they were learned."""

from collections.abc import Mapping

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError
from whyrank.predictors.abilities import Predictor
from whyrank.predictors.coding import encode
from whyrank.predictors.inka import Inka
from whyrank.spec import Learning, Outcome, PaperInka, Spec
from whyrank.training.paper import train_paper


def train(spec: Spec, rows: Floats, targets: Mapping[str, Floats]) -> dict[str, Predictor]:
    """A network for each outcome. No cell is empty, and a class is given as its position."""
    if not len(rows):
        raise WhyrankError("there is no example to learn from. Add some, or run `whyrank teach`.")
    learning = spec.learning or Learning()
    if learning.network == "value-units":
        from whyrank.training.value_units import train_value_units

        return {
            o.name: train_value_units(spec.criteria, o, rows, targets[o.name].astype(np.intp), learning)
            for o in spec.outcomes
        }
    settings = learning.paper_inka or PaperInka(4.0, error_goal=0.01)
    features = encode(spec.criteria, rows)
    wanted = np.hstack([outputs_wanted(o, targets[o.name]) for o in spec.outcomes])
    chosen, weights = train_paper(features, wanted, settings, learning.max_neurons)
    widths = np.full(features.shape[1], np.sqrt(settings.d2))
    parts = np.hsplit(weights, np.cumsum([o.outputs for o in spec.outcomes[:-1]], dtype=int))
    return {
        o.name: Inka(spec.criteria, o, features[chosen], widths, part, np.zeros((len(widths), o.outputs)))
        for o, part in zip(spec.outcomes, parts, strict=True)
    }


def outputs_wanted(outcome: Outcome, target: Floats) -> Floats:
    """Examples by outputs, on 0..1."""
    if outcome.classes:
        return np.eye(outcome.outputs)[target.astype(np.intp)]
    return ((target - outcome.low) / outcome.span)[:, None]
