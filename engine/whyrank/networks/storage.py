"""Networks as named arrays, for saved models. The names are part of the format."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyrank.networks.encoding import owners
from whyrank.networks.inka.network import Inka
from whyrank.networks.value_units.network import ValueUnits
from whyrank.predictors.protocols import Predictor
from whyrank.spec import Criterion, Outcome

Arrays = Mapping[str, NDArray[Any]]

# Each array's kind of number and its axes, in the order of the network's fields.
INKA = {
    "centroids": "f neurons features",
    "widths": "f features",
    "weights": "f neurons outputs",
    "trend": "f features outputs",
}
VALUE_UNITS = {
    "columns": "i inputs",
    "lows": "f inputs",
    "highs": "f inputs",
    "graded": "b inputs",
    "hidden_weights": "f inputs+1 units",
    "output_weights": "f units+1 outputs",
    "queue": "i outputs+1",
    "sweeps": "i",
    "converged": "b",
}


def pack_network(network: Predictor) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """A description that JSON can hold, and the arrays."""
    assert isinstance(network, Inka | ValueUnits)
    kind, layout = ("inka", INKA) if isinstance(network, Inka) else ("value-units", VALUE_UNITS)
    return {"kind": kind}, {name: np.asarray(getattr(network, name)) for name in layout}


def unpack_network(
    about: Mapping[str, Any], arrays: Arrays, criteria: tuple[Criterion, ...], outcome: Outcome
) -> Predictor:
    """The network that was packed. Raises ValueError where the arrays cannot be those of one."""
    if about.get("kind") == "inka":
        sizes = {"features": len(owners(criteria)), "outputs": outcome.outputs}
        return Inka(criteria, outcome, *_checked(arrays, INKA, sizes))
    if about.get("kind") != "value-units":
        raise ValueError("a network is of no known kind")
    network = ValueUnits(criteria, outcome, *_checked(arrays, VALUE_UNITS, {}))
    for positions, count in ((network.columns, len(criteria)), (network.queue, outcome.outputs)):
        if not np.isin(positions, range(count)).all():
            raise ValueError("a network reads a criterion, or gives a class, that the model lacks")
    return network


def _checked(arrays: Arrays, layout: Mapping[str, str], sizes: dict[str, int]) -> list[Any]:
    """The arrays of a layout. An axis that is not in `sizes` has the size with which it is first met."""
    for name, form in layout.items():
        kind, *axes = form.split()
        array = arrays.get(name)
        if array is None or array.dtype.kind != kind or array.ndim != len(axes) or np.isnan(array).any():
            raise ValueError(f"a network's {name} are missing, or of the wrong kind")
        for axis, size in zip(axes, array.shape, strict=True):
            size -= axis.endswith("+1")
            if sizes.setdefault(axis.removesuffix("+1"), size) != size or (axis == "neurons" and not size):
                raise ValueError(f"a network's {name} are of the wrong size")
    return [arrays[name] for name in layout]
