"""Finding where a network with one output goes against a direction."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.networks.encoding import encode, owners
from whyrank.networks.inka.layers import kernel, powers, trend_slopes
from whyrank.networks.inka.network import Inka
from whyrank.spec import Criterion

STOPS_A_WIDTH, FEWEST_STOPS, MOST_STOPS = 14, 7, 129  # values on a sweep
CHUNK = 256  # sweeps worked on at once
AT_ENDS = 0.15  # how far past each end of a range a draw may fall, to be moved to that end


def scatter(
    criteria: Sequence[Criterion], features: Floats, count: int, random: np.random.Generator
) -> Floats:
    """Some of `features` with one criterion, several or all drawn afresh."""
    low, high, ordered = np.array([(c.low, c.high, c.ordered) for c in criteria]).T
    draws = random.random((count, len(criteria)))
    numbers = np.clip(draws + AT_ENDS * (2 * draws - 1), 0, 1) * (high - low) + low
    fresh = encode(criteria, np.where(ordered, numbers, np.floor(draws * (high + 1))))
    turns = random.random(draws.shape)
    redrawn = turns <= np.maximum(random.random((count, 1)) ** 2, turns.min(axis=1, keepdims=True))
    return np.where(redrawn[:, owners(criteria)], fresh, features[random.integers(len(features), size=count)])


def stops(network: Inka, directions: Floats) -> Floats:
    """Features by stops: legal values, in the order in which the output must not fall.

    A wide kernel under a straight trend needs few values, so they are repeated.
    """
    fewest = FEWEST_STOPS if len(network.trend) == len(directions) else 2 * FEWEST_STOPS
    counts = np.clip(STOPS_A_WIDTH / network.widths, fewest, MOST_STOPS).astype(int)
    owner, most = owners(network.criteria), counts[directions != 0].max()
    legal = np.zeros((len(directions), most))
    for feature in np.flatnonzero(directions):
        criterion = network.criteria[owner[feature]]
        grid = criterion.grid(counts[feature])[:: int(directions[feature])]
        legal[feature] = (grid[np.arange(most) * len(grid) // most] - criterion.low) / criterion.span
    return legal


def falls(network: Inka, starts: Floats, along: Ints, values: Floats) -> tuple[Floats, Floats, Floats]:
    """For the sweep from each start along its feature: its greatest fall, and that fall's top and foot."""
    curves, novel = np.empty((len(starts), values.shape[1])), np.diff(values, prepend=np.inf) != 0
    for first in range(0, len(starts), CHUNK):
        part = slice(first, first + CHUNK)
        sweep, stop = np.nonzero(novel[along[part]])
        points, feature = starts[part][sweep], along[part][sweep]
        points[np.arange(len(points)), feature] = values[feature, stop]
        outputs = network.outputs(points)[:, 0].clip(*_limits(network))
        curves[part] = outputs[np.cumsum(novel[along[part]]) - 1].reshape(-1, values.shape[1])
    fallen = np.maximum.accumulate(curves, axis=1) - curves
    foot = fallen.argmax(axis=1)
    top = np.where(np.arange(values.shape[1]) <= foot[:, None], curves, -np.inf).argmax(axis=1)
    swept = np.arange(len(values)) == along[:, None]
    tops, feet = (np.where(swept, values[along, stop, None], starts) for stop in (top, foot))
    return fallen.max(axis=1), tops, feet


def _limits(network: Inka) -> tuple[float, float]:
    """The outputs beyond which a fall is never seen."""
    return (-np.inf, np.inf) if network.outcome.open else (0, 1)


class Probes:
    """Points at which to take the slopes of many networks that differ only in their weights and trend."""

    def __init__(self, network: Inka, features: Floats) -> None:
        self.features = features
        self.points, self.centres = (
            (features - 0.5) / network.widths,
            (network.centroids - 0.5) / network.widths,
        )
        self.activities = kernel(self.points, self.centres)
        self.cubes = np.square(self.activities)
        self.activities /= self.activities.sum(axis=1, keepdims=True)
        self.cubes *= self.activities
        self.drift = self._towards(np.ones((len(self.centres), 1)))

    def _towards(self, weights: Floats) -> Floats:
        sums = self.cubes @ np.hstack([weights * self.centres, weights])
        return sums[:, :-1] - self.points * sums[:, -1:]

    def slopes(self, network: Inka) -> Floats:
        """Points by features. Zero where the score is clipped."""
        means = self.activities @ network.weights
        slopes = (self._towards(network.weights) - means * self.drift) / network.widths
        outputs = means + powers(self.features, len(network.trend)) @ network.trend
        low, high = _limits(network)
        return (slopes + trend_slopes(self.features, network.trend)) * ((low < outputs) & (outputs < high))
