"""Bayesian ridge regression, solved once for every variance of the noise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whyrank.arrays import Floats

CHUNK = 4_096  # examples whose design is held at once


class Gaussian(NamedTuple):
    """A posterior over coefficients."""

    mean: Floats  # coefficients by outputs
    root: Floats  # a square root of their covariance

    def deviations(self, count: int, random: np.random.Generator) -> Floats:
        """Coefficients by draws, which sum to 0. Given enough draws, their covariance is exact."""
        noise = random.standard_normal((count, len(self.root)))
        noise -= noise.mean(axis=0)
        if count > len(self.root):
            noise = np.linalg.qr(noise)[0] * np.sqrt(count)
        return self.root @ noise.T


@dataclass(frozen=True, eq=False)
class Regression:
    """The normal equations along their eigenvectors, where they are diagonal."""

    eigenvectors: Floats
    eigenvalues: Floats
    moments: Floats  # eigenvectors by outputs
    design: Floats  # of an even sample of the examples, by eigenvectors
    wanted: Floats  # of the same

    @classmethod
    def of(cls, design: Callable[[Floats], Floats], features: Floats, wanted: Floats) -> "Regression":
        chunks = 1 + len(features) // CHUNK
        gram, moments = np.zeros(1), np.zeros(1)
        for start in range(chunks):
            part, aims = design(features[start::chunks]), wanted[start::chunks]
            gram, moments = gram + part.T @ part, moments + part.T @ aims
        values, vectors = np.linalg.eigh(gram)
        return cls(vectors, np.maximum(values, 0), vectors.T @ moments, part @ vectors, aims)

    def posterior(self, noise: float) -> Gaussian:
        mean = self.eigenvectors @ (self.moments / (self.eigenvalues + noise)[:, None])
        return Gaussian(mean, self.eigenvectors * np.sqrt(noise / (self.eigenvalues + noise)))

    def natural(self, noise: float) -> tuple[Floats, Floats]:
        """What the examples add to the coefficients' precision, and to that times their mean."""
        vectors = self.eigenvectors
        return vectors * (self.eigenvalues / noise) @ vectors.T, vectors @ self.moments[:, 0] / noise

    def mean_squared_error(self, coefficients: Floats) -> float:
        return float(np.mean(np.square(self.design @ (self.eigenvectors.T @ coefficients) - self.wanted)))

    def best_noise(self, noises: Floats) -> tuple[float, float]:
        """The one with the least leave-one-out error, and that error (RMSE)."""
        shrinks = 1 / (self.eigenvalues[:, None] + noises)
        unexplained = np.maximum(1 - np.square(self.design) @ shrinks, 1e-12)
        squares = np.zeros(len(noises))
        for moments, wanted in zip(self.moments.T, self.wanted.T, strict=True):
            errors = self.design @ (moments[:, None] * shrinks) - wanted[:, None]
            squares += np.square(errors / unexplained).mean(axis=0)
        return float(noises[squares.argmin()]), float(np.sqrt(squares.min() / self.wanted.shape[1]))
