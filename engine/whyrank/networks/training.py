"""Examples and choices to networks."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError
from whyrank.networks.choices.comparisons import Comparisons, comparisons, ranking_given
from whyrank.networks.choices.training import train_on_comparisons
from whyrank.networks.inka.network import Inka
from whyrank.networks.inka.paper import train_paper
from whyrank.networks.inka.tuned import train_tuned
from whyrank.networks.value_units.training import train_value_units
from whyrank.predictors.protocols import Predictor
from whyrank.spec import Learning, Outcome, Spec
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
        networks = [_train_inka(spec, o, rows, targets[o.name], choices, held_out) for o in spec.outcomes]
    return {network.outcome.name: network for network in networks}


def _train_inka(
    spec: Spec,
    outcome: Outcome,
    rows: Floats,
    target: Floats,
    choices: Choices | None,
    held_out: Floats | None,
) -> Inka:
    learning = spec.learning or Learning()
    if choices:
        return train_on_comparisons(
            spec.criteria, outcome, comparisons(spec, outcome, choices, held_out), rows, target, learning
        )
    network = train_tuned(spec.criteria, outcome, rows, target, learning)
    ranking = ranking_given(outcome, target)
    if ranking is None or (outcome.better * np.diff(network.predict(rows[ranking])[:, 0]) < 0).all():
        return network
    return train_on_comparisons(
        spec.criteria, outcome, Comparisons(rows, ranking=ranking), rows, target, learning
    )
