"""Whether the examples, left to themselves, clearly go against a declared direction."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats
from whyrank.predictors.coding import encode, owners
from whyrank.spec import Criterion, Outcome
from whyrank.training.outputs import directions_wanted, outputs_wanted
from whyrank.training.sampling import distinct
from whyrank.training.tuning import BLOCK, tune

FEWEST = 6  # distinct examples, below which nothing is clear
BASES = 40  # examples over which a criterion's effect is averaged
QUANTILES = np.linspace(0.02, 0.98, 5)  # of the examples' values, between which effects are compared
DEVIATIONS = 4.0  # by which a fall must stand out
LEAST_FALL = 0.02  # as a share of the outcome's range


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
