"""The bands in a hidden unit's activity, and what the unit detects."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from whyrank.analysis.rule_extraction.features import definite_features, leading
from whyrank.arrays import Floats, Ints
from whyrank.networks.rule_learning.boxes import Discretisation, joined, roundest
from whyrank.networks.value_units.cost import by_rarity
from whyrank.results.inspection import Band, Detection, Unit

GAP = 0.04  # an empty stretch wider than this parts two bands, so the alphabet always suffices
WIDEST = 0.1  # past which a band is a smear
MAIN = 0.1  # of the greatest effect on a unit: the least that makes a criterion one of its main ones


def banding(activity: Floats) -> Ints:
    """Each example's band, counted from the least active."""
    rising = np.sort(activity)
    return np.searchsorted(rising[1:][np.diff(rising) > GAP], activity, side="right")


def commonest(classes: Ints) -> tuple[int, float]:
    """The commonest class, and its share."""
    class_ = int(by_rarity(classes)[-1])
    return class_, float(np.mean(classes == class_))


def wiretap(grid: Discretisation, activity: Floats, effects: Floats, classes: Ints, class_count: int) -> Unit:
    """One unit. `effects` is how far each criterion moves its activity."""
    columns = [int(c) for c in np.argsort(-effects, kind="stable") if effects[c]]
    places = banding(activity)
    groups = [places == place for place in range(places.max() + 1)]
    bands = tuple(
        Band(
            ascii_uppercase[place],
            float(activity[members].min()),
            float(activity[members].max()),
            int(members.sum()),
            tuple(np.bincount(classes[members], minlength=class_count).tolist()),
            bool(np.ptp(activity[members]) > WIDEST),
            definite_features(grid, members, groups[:place] + groups[place + 1 :], columns),
        )
        for place, members in enumerate(groups)
    )
    silent = len(bands) == 1 and not bands[0].smear
    return Unit(bands, None if silent else detection(grid, activity, effects, classes, columns))


def detection(
    grid: Discretisation, activity: Floats, effects: Floats, classes: Ints, columns: Sequence[int]
) -> Detection:
    level = roundest(*activity.min() + np.ptp(activity) * np.array([0.4, 0.6]))
    active = activity > level
    tests, box = grid.conjunction(leading(grid, active, columns), np.ones(grid.size, dtype=bool))
    return Detection(
        tuple(column for column in columns if effects[column] >= MAIN * effects.max()),
        level,
        int(active.sum()),
        *commonest(classes[active]),
        joined(tests),
        np.array_equal(grid.inside(box), active),
    )
