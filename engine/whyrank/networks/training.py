"""Examples to networks, and how well they were learned."""

from collections.abc import Mapping

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError
from whyrank.networks.contradiction import require_directions
from whyrank.predictors.protocols import HasHiddenUnits, Predictor
from whyrank.spec import Learning, Spec


def train(spec: Spec, rows: Floats, targets: Mapping[str, Floats]) -> dict[str, Predictor]:
    """A network for each outcome. No cell is empty, and a class is given as its position."""
    if not len(rows):
        raise WhyrankError("there is no example to learn from. Add some, or run `whyrank teach`.")
    # Each trainer is imported only when it runs, so that a saved model opens without any.
    learning = spec.learning or Learning()
    if learning.network == "value-units":
        from whyrank.networks.value_units.training import train_value_units

        return {
            o.name: train_value_units(spec.criteria, o, rows, targets[o.name].astype(np.intp), learning)
            for o in spec.outcomes
        }
    from whyrank.networks.inka.paper import train_paper
    from whyrank.networks.inka.tuned import train_tuned

    if learning.paper_inka:
        networks = train_paper(spec, rows, targets, learning.paper_inka, learning.max_neurons)
    else:
        networks = [train_tuned(spec.criteria, o, rows, targets[o.name], learning) for o in spec.outcomes]
    return {network.outcome.name: network for network in networks}


def train_networks(spec: Spec, rows: Floats, targets: Mapping[str, Floats]) -> dict[str, Predictor]:
    """As `train`, but refusing value units that go against a declared direction."""
    networks = train(spec, rows, targets)
    for name, network in networks.items():
        if isinstance(network, HasHiddenUnits):
            require_directions(network, spec.criteria, spec.outcome(name), rows)
    return networks
