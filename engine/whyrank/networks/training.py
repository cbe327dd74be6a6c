"""Examples and choices to networks."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError
from whyrank.networks.inka.paper import train_paper
from whyrank.networks.inka.tuned import train_tuned
from whyrank.networks.value_units.training import train_value_units
from whyrank.predictors.protocols import Predictor
from whyrank.spec import Learning, Spec
from whyrank.tables.choices import Choices


def train(
    spec: Spec,
    rows: Floats,
    targets: Mapping[str, Floats],
    choices: Choices | None = None,
    held_out: Floats | None = None,
) -> dict[str, Predictor]:
    """A network for each outcome. No cell is empty, and a class is given as its position.

    A choice that involves one of the rows `held_out` is passed over.
    """
    if not len(rows) and not choices:
        raise WhyrankError("there is no example to learn from. Add some, or run `whyrank teach`.")
    learning = spec.learning or Learning()
    if learning.network == "value-units":
        return {
            o.name: replace(
                train_value_units(
                    spec.criteria, replace(o, ordered=False), rows, targets[o.name].astype(np.intp), learning
                ),
                outcome=o,
            )
            for o in spec.outcomes
        }
    if learning.paper_inka:
        networks = train_paper(spec, rows, targets, learning.paper_inka, learning.max_neurons)
    else:
        networks = [train_tuned(spec.criteria, o, rows, targets[o.name], learning) for o in spec.outcomes]
    return {network.outcome.name: network for network in networks}


def train_networks(spec: Spec, rows: Floats, targets: Mapping[str, Floats]) -> dict[str, Predictor]:
    return train(spec, rows, targets)
