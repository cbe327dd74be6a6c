"""Whether the examples, left to themselves, clearly go against a declared direction."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, quoted
from whyrank.networks.encoding import encode, owners
from whyrank.networks.inka.tuning import BLOCK, tune
from whyrank.networks.outputs import directions_wanted, outputs_wanted
from whyrank.predictors.protocols import Predictor
from whyrank.spec import Criterion, Outcome
from whyrank.spec.sampling import distinct

FEWEST = 6  # distinct examples, below which nothing is clear
BASES = 40  # examples over which a criterion's effect is averaged
QUANTILES = np.linspace(0.02, 0.98, 5)  # of the examples' values, between which effects are compared
DEVIATIONS = 4.0  # by which a fall must stand out
LEAST_FALL = 0.02  # as a share of the outcome's range
SWEPT, STOPS = 500, 33  # examples swept to check a direction, and values on each sweep


def contradicted(
    criteria: Sequence[Criterion], outcome: Outcome, rows: Floats, target: Floats, random: np.random.Generator
) -> list[str]:
    """The criteria whose mean effect surely falls somewhere, in a process that knows of no direction."""
    directions, owner = directions_wanted(criteria, outcome), owners(criteria)
    sample = distinct(np.column_stack([rows, target]), 3 * BLOCK, random)
    if not directions.any() or len(sample) < FEWEST:
        return []
    features, wanted = encode(criteria, rows[sample]), outputs_wanted(outcome, target[sample])[:, -1:]
    process = tune(features, wanted, owner, np.zeros(len(owner)))
    inverse = np.linalg.inv(process.covariance(features, features) + process.noise * np.eye(len(features)))
    pulls, bases = inverse @ (wanted[:, 0] - wanted.mean()), features[:BASES]
    means = np.kron(np.eye(len(QUANTILES)), np.full(len(bases), 1 / len(bases)))
    worse, better = np.triu_indices(len(QUANTILES), 1)
    gaps = means[worse] - means[better]
    # With few examples for each criterion, the widths and the noise are themselves in doubt.
    deviations = DEVIATIONS * (1 + (FEWEST + len(criteria)) / len(sample))
    names = []
    for feature in np.flatnonzero(directions):
        values = np.quantile(features[:, feature], QUANTILES, method="nearest")[:: int(directions[feature])]
        moved = np.tile(bases, (len(values), 1))
        moved[:, feature] = values.repeat(len(bases))
        shared = gaps @ process.covariance(moved, features)
        variances = ((gaps @ process.covariance(moved, moved)) * gaps).sum(axis=1)
        variances -= ((shared @ inverse) * shared).sum(axis=1)
        if (shared @ pulls > np.maximum(LEAST_FALL, deviations * np.sqrt(variances.clip(0)))).any():
            names.append(criteria[owner[feature]].name)
    return names


def require_directions(
    network: Predictor, criteria: Sequence[Criterion], outcome: Outcome, rows: Floats
) -> None:
    """Value units cannot be held to a direction, so one whose class turns the wrong way is refused."""
    rows = rows[:: 1 + len(rows) // SWEPT]
    for column, criterion in enumerate(criteria):
        if outcome.outputs == 2 and (direction := criterion.direction(outcome.name)):
            values = criterion.grid(STOPS)[::direction]
            swept = np.repeat(rows, len(values), axis=0)
            swept[:, column] = np.tile(values, len(rows))
            favoured = network.predict(swept)[:, 1].reshape(len(rows), -1) > 0.5
            if (favoured[:, :-1] & ~favoured[:, 1:]).any():
                raise WhyrankError(
                    f"the network learned that a better {quoted(criterion.name)} can turn "
                    f"{quoted(outcome.classes[1])} into {quoted(outcome.classes[0])}, and value units "
                    "cannot be held to a direction. List the better class last, say better: none, or use "
                    "network: inka."
                )
