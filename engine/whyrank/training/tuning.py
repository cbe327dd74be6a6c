"""Widths and smoothing, chosen to make the examples most likely.

A tuned network is the mean of a Gaussian process with INKA's own kernel:

    output = level + trend + bends + noise

The settings maximise its marginal likelihood, under weak beliefs that matter only with few examples.
"""

from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.predictors.inka import kernel

# Beliefs about logarithms, as (centre, deviation). Variances are shares of the targets' variance.
BENDS, SLOPES, ALIKE, NOISE = (-1.0, 2.0), (-1.0, 1.5), (-1.0, 1.5), (-3.0, 2.5)
WIDTH = (1.5, 1.0)  # the mean width, as a multiple of the examples' extent
WIDTHS_APART = 1.2  # the deviation of one criterion's width from that mean
LEAST_NOISE = 1e-5
LEVEL = 10.0  # the variance of the constant term: next to no belief
MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Process:
    """What is believed of a function before its values are seen. Variances are in the outputs' units."""

    middle: Floats  # by feature: where the trend is zero
    widths: Floats  # by feature
    bends: float  # the kernel's variance
    slopes: Floats  # features by independent causes of a trend, each of variance 1
    level: float
    noise: float

    def linear(self, features: Floats) -> Floats:
        """Rows by causes: the constant, then the trend's."""
        trend = (features - self.middle) @ self.slopes
        return np.column_stack([np.full(len(features), np.sqrt(self.level)), trend])

    def points(self, features: Floats) -> Floats:
        return (features - self.middle) / self.widths

    def covariance(self, some: Floats, others: Floats) -> Floats:
        """Without the noise."""
        bends = self.bends * kernel(self.points(some), self.points(others))
        return bends + self.linear(some) @ self.linear(others).T


def extents(features: Floats, owner: Ints) -> Floats:
    """By feature: its criterion's declared range, or the examples' once they show many values within less."""
    shown = np.ptp(features, axis=0)
    values = 1 + np.count_nonzero(np.diff(np.sort(features, axis=0), axis=0), axis=0)
    return shown + (1 - shown) * 2 / (values + 1)


def tune(features: Floats, wanted: Floats, owner: Ints, directions: Floats) -> Process:
    """`directions` is by feature: 1 or -1 where the outputs must rise or fall with it, or else 0."""
    count = owner[-1] + 1
    middle, extent = features.mean(axis=0), extents(features, owner) * np.sqrt(count) / 4
    variance = float(wanted.var(axis=0).mean()) or 1.0
    wanted = (wanted - wanted.mean(axis=0)) / np.sqrt(variance)

    def process(logs: Floats, variance: float = 1.0) -> Process:
        bends, slopes, alike, noise = variance * np.exp(logs[:4])
        # The last cause is all the directed criteria counting alike, a good first guess at a preference.
        causes = np.column_stack([np.sqrt(slopes) * np.eye(len(owner)), np.sqrt(alike) * directions])
        widths = np.exp(logs[4:])[owner] * extent
        return Process(
            middle, widths, bends, causes / extent[:, None], LEVEL * variance, noise + LEAST_NOISE * variance
        )

    centres, deviations = np.array([BENDS, SLOPES, ALIKE, NOISE]).T
    believed = np.concatenate([centres, np.full(count, WIDTH[0])])
    doubt = np.diag(np.concatenate([deviations**2, np.full(count, WIDTHS_APART**2)]))
    doubt[4:, 4:] += WIDTH[1] ** 2
    firmness = np.linalg.inv(doubt)

    def judge(logs: Floats) -> tuple[float, Floats, Floats]:
        misfit, gradient, curvature = unlikelihood(process(logs), features, wanted, owner)
        pull = firmness @ (logs - believed)
        return misfit + pull @ (logs - believed) / 2, gradient + pull, curvature + firmness

    # Newton's method, damped. It needs a third of the steps of L-BFGS, and no slow import.
    logs, damping = believed, 1.0
    misfit, gradient, curvature = judge(logs)
    for _ in range(MOST_STEPS):
        step = -np.linalg.solve(curvature + damping * np.eye(len(logs)), gradient)
        if -step @ gradient < 0.002:
            break
        step /= max(1, np.abs(step).max() / 1.5)
        trial = judge(logs + step)
        if trial[0] < misfit:
            logs, (misfit, gradient, curvature), damping = logs + step, trial, damping / 3
        else:
            damping = 4 * damping + 1
    return process(logs, variance)


def unlikelihood(
    process: Process, features: Floats, wanted: Floats, owner: Ints
) -> tuple[float, Floats, Floats]:
    """Minus the log marginal likelihood, with its gradient and its average information.

    Both are by the logarithms of: the variances of bends, slopes, alike slopes and noise, then the widths.
    """
    points, linear = process.points(features), process.linear(features)
    near = kernel(points, points)
    slopes, alike = linear[:, 1:-1], linear[:, -1:]
    unit = np.eye(len(points))
    parts = [
        process.bends * near,
        slopes @ slopes.T,
        alike @ alike.T,
        (process.noise - LEAST_NOISE) * unit,
    ]
    covariance = sum(parts, process.level + LEAST_NOISE * unit)
    inverse = np.linalg.inv(covariance)
    pulls = inverse @ wanted
    outputs = wanted.shape[1]
    misfit = np.vdot(wanted, pulls) / 2 + outputs * np.log(np.linalg.cholesky(covariance).diagonal()).sum()

    by_criterion = np.eye(owner[-1] + 1)[owner]
    steep = parts[0] * near * near  # times a squared difference, the change that a wider width brings
    excess = outputs * inverse - pulls @ pulls.T
    weighed = excess * steep
    by_width = weighed.sum(axis=0) @ points**2 - (points * (weighed @ points)).sum(axis=0)
    gradient = np.concatenate([[np.vdot(excess, part) / 2 for part in parts], by_width @ by_criterion])

    information = np.zeros((len(gradient), len(gradient)))
    for pull in pulls.T:
        pulled = steep * pull
        moved = points**2 * pulled.sum(axis=1)[:, None] - 2 * points * (pulled @ points) + pulled @ points**2
        changes = np.column_stack([*(part @ pull for part in parts), moved @ by_criterion])
        information += changes.T @ inverse @ changes / 2
    return float(misfit), gradient, information
