"""Ridge regression, solved once for every strength of smoothing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Floats

CHUNK = 4_096  # examples whose design is held at once


@dataclass(frozen=True, eq=False)
class Regression:
    """The normal equations along their own axes, where they are diagonal."""

    axes: Floats  # coefficients by axes
    sizes: Floats  # by axis
    moments: Floats  # axes by outputs
    design: Floats  # of an even sample of the examples, by axes
    wanted: Floats  # of the same

    @classmethod
    def of(cls, design: Callable[[Floats], Floats], features: Floats, wanted: Floats) -> "Regression":
        chunks = 1 + len(features) // CHUNK
        gram, moments = np.zeros(1), np.zeros(1)
        for start in range(chunks):
            part, aims = design(features[start::chunks]), wanted[start::chunks]
            gram, moments = gram + part.T @ part, moments + part.T @ aims
        sizes, axes = np.linalg.eigh(gram)
        return cls(axes, np.maximum(sizes, 0), axes.T @ moments, part @ axes, aims)

    def coefficients(self, noise: float) -> Floats:
        return self.axes @ (self.moments / (self.sizes + noise)[:, None])

    def doubt(self, noise: float) -> Floats:
        """A square root of the coefficients' covariance, once the examples are seen."""
        return self.axes * np.sqrt(noise / (self.sizes + noise))

    def misfit(self, coefficients: Floats) -> float:
        """The mean squared error on the examples."""
        return float(np.mean(np.square(self.design @ (self.axes.T @ coefficients) - self.wanted)))

    def best_noise(self, noises: Floats) -> tuple[float, float]:
        """The one that best predicts each example from the others, and the RMSE of that."""
        shrinks = 1 / (self.sizes[:, None] + noises)
        unexplained = np.maximum(1 - np.square(self.design) @ shrinks, 1e-12)
        squares = sum(
            np.square((self.design @ (moments[:, None] * shrinks) - wanted[:, None]) / unexplained).mean(
                axis=0
            )
            for moments, wanted in zip(self.moments.T, self.wanted.T, strict=True)
        )
        return float(noises[np.argmin(squares)]), float(np.sqrt(np.min(squares) / self.wanted.shape[1]))
