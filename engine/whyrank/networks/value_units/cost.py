"""Dawson and Schopflocher's cost for value units, C = ½ Σ (T - O)² + ½ Σ T net², and its gradient.

The second sum draws an output that should be on towards its peak from far away, where G is flat.
Arrays here have the patterns along their last axis, and may have a first axis of networks.
"""

import numpy as np
from numpy.typing import DTypeLike

from whyrank.arrays import Bools, Floats, Ints
from whyrank.networks.value_units.network import ValueUnits, gaussian

HIT = 0.1  # the farthest that an output may be from its target
SINGLE: DTypeLike = np.float32  # is precise enough to descend by, and halves the time


def by_rarity(classes: Ints) -> Ints:
    """The classes that have examples, in an order that owes nothing to how they were declared."""
    present, first, counts = np.unique(classes, return_index=True, return_counts=True)
    return present[np.lexsort((first, counts))]


def aims(queue: Ints, classes: Ints) -> tuple[Floats, Bools]:
    """Each output's targets, and whether they matter: none does behind the one that stops a pattern."""
    places = np.argmax(queue[:, None] == classes, axis=0)
    outputs = np.arange(len(queue) - 1)[:, None]
    return (outputs < places).astype(SINGLE), outputs <= places


def missed(network: ValueUnits, rows: Floats, classes: Ints) -> Bools:
    targets, matter = aims(network.queue, classes)
    return np.any(matter & (np.abs(network.outputs(rows).T - targets) > HIT), axis=0)


def output_nets(output_weights: Floats, hidden: Floats) -> Floats:
    return output_weights[..., :-1, :].mT @ hidden + output_weights[..., -1:, :].mT


def costs(nets: Floats, outputs: Floats, targets: Floats) -> Floats:
    return (np.square(targets - outputs) + targets * nets * nets) / 2


def gradient(
    inputs: Floats,
    targets: Floats,
    shares: Floats,
    hidden_weights: Floats,
    output_weights: Floats,
    blur: Floats | float = 0.0,
) -> tuple[float, Floats, Floats]:
    """The cost, each target counted by its share, and its slopes by both layers' weights.

    `inputs` ends in a row of ones. `blur` is, by pattern, the price of activity h (1 - h).
    """
    stacked = hidden_weights.mT.shape[:-1]  # one product serves all networks
    below = (hidden_weights.mT.reshape(-1, len(inputs)) @ inputs).reshape(*stacked, -1)
    hidden = gaussian(below)
    above = output_nets(output_weights, hidden)
    outputs = gaussian(above)
    priced = blur * hidden
    cost = np.vdot(shares, costs(above, outputs, targets)) + np.vdot(priced, 1 - hidden)

    by_above = shares * above * (2 * np.pi * (targets - outputs) * outputs + targets)
    by_output = np.concatenate([hidden @ by_above.mT, by_above.sum(axis=-1, keepdims=True).mT], axis=-2)
    by_below = np.einsum("...ho,...op->...hp", output_weights[..., :-1, :], by_above)
    by_below += blur - 2 * priced
    by_below *= hidden
    by_below *= below
    by_hidden = -2 * np.pi * (by_below.reshape(-1, inputs.shape[1]) @ inputs.T).reshape(*stacked, -1).mT
    return float(cost), by_hidden, by_output
