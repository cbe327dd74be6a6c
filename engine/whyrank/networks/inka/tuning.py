"""Widths and smoothing, chosen to make the examples most likely.

A tuned network is the mean of a Gaussian process with INKA's own kernel:

    output = level + trend + bends + noise

The settings maximise its marginal likelihood, under weak beliefs that matter only with few examples.
"""

from dataclasses import dataclass

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.networks.inka.network import kernel

# Beliefs about the logarithms of variances, as (centre, deviation). Each is a share of the targets' variance.
VARIANCES = np.array(
    [
        (1.0, 3.0),  # bends of one height everywhere
        (-2.0, 2.5),  # bends that grow with merit, as where a high price fades every other criterion
        (-2.0, 2.0),  # a slope for each feature
        (-2.0, 2.0),  # one slope for all the directed criteria: equal weights are a good first guess
        (-3.0, 2.5),  # noise
    ]
)
WIDTH = (2.5, 1.0)  # likewise for the mean width, as a multiple of the examples' extent
WIDTHS_APART = 2.0  # the deviation of one criterion's width from that mean
UNHEEDED = 1e4  # an extent so great that nothing bends along it
LEAST_NOISE = 1e-5
LEVEL = 10.0  # the variance of the constant term: next to no belief
CLEARLY = 3.0  # by how much a sharper account must raise the log likelihood
MOST_STEPS = 40
BLOCK = 200  # examples whose likelihood is taken together, since its cost grows with the cube


@dataclass(frozen=True, eq=False)
class Process:
    """What is believed of a function before its values are seen. Variances are in the outputs' units."""

    middle: Floats  # by feature: where the trend is zero
    widths: Floats  # by feature
    directions: Floats  # by feature: 1 or -1 where the output must rise or fall with it, or else 0
    bends: float
    growing_bends: float
    slopes: Floats  # features by independent causes of a trend, each of variance 1
    level: float
    noise: float

    def points(self, features: Floats) -> Floats:
        return (features - self.middle) / self.widths

    def merits(self, features: Floats) -> Floats:
        """From 0, where every direction says that the output is lowest, to 2."""
        return 1 + (2 * features - 1) @ self.directions / max(np.abs(self.directions).sum(), 1)

    def linear(self, features: Floats) -> Floats:
        """Rows by causes: the constant, then the trend's."""
        trend = (features - self.middle) @ self.slopes
        return np.column_stack([np.full(len(features), np.sqrt(self.level)), trend])

    def bending(self, some: Floats, others: Floats) -> Floats:
        """The covariance of the bends."""
        heights = self.bends + self.growing_bends * np.outer(self.merits(some), self.merits(others))
        return heights * kernel(self.points(some), self.points(others))

    def covariance(self, some: Floats, others: Floats) -> Floats:
        """Of all but the noise."""
        return self.bending(some, others) + self.linear(some) @ self.linear(others).T


def extents(features: Floats) -> Floats:
    """By feature: the declared range, or the examples' own once they show many values within less."""
    shown = np.ptp(features, axis=0)
    values = 1 + np.count_nonzero(np.diff(np.sort(features, axis=0), axis=0), axis=0)
    return shown + (1 - shown) * 2 / (values + 1)


def tune(features: Floats, wanted: Floats, owner: Ints, directions: Floats) -> Process:
    """`owner` gives each feature's criterion. The features of one criterion share a width."""
    count = owner[-1] + 1
    middle, extent = features.mean(axis=0), extents(features) * np.sqrt(count) / 4
    # No bend can be learned along a criterion that never varies, and none must be made up.
    reach = np.where(np.bincount(owner, np.ptp(features, axis=0))[owner], extent, UNHEEDED)
    scale = float(wanted.var(axis=0).mean()) if np.ptp(wanted, axis=0).any() else 1.0
    wanted = (wanted - wanted.mean(axis=0)) / np.sqrt(scale)
    first = len(VARIANCES)  # where the widths start among the settings

    def process(logs: Floats, scale: float = 1.0) -> Process:
        bends, growing, slopes, alike, noise = scale * np.exp(logs[:first])
        causes = np.column_stack([np.sqrt(slopes) * np.eye(len(owner)), np.sqrt(alike) * directions])
        widths, noise = np.exp(logs[first:])[owner] * reach, noise + LEAST_NOISE * scale
        return Process(
            middle, widths, directions, bends, growing, causes / extent[:, None], LEVEL * scale, noise
        )

    blocks = np.array_split(np.arange(len(features)), -(-len(features) // BLOCK))
    believed = np.append(VARIANCES[:, 0], np.full(count, WIDTH[0]))
    doubt = np.diag(np.append(VARIANCES[:, 1], np.full(count, WIDTHS_APART)) ** 2)
    doubt[first:, first:] += WIDTH[1] ** 2
    firmness = np.linalg.inv(doubt)

    def judge(logs: Floats) -> tuple[float, Floats, Floats]:
        parts = [unlikelihood(process(logs), features[block], wanted[block], owner) for block in blocks]
        misfit, gradient, curvature = (np.sum(terms, axis=0) for terms in zip(*parts, strict=True))
        pull = firmness @ (logs - believed)
        return misfit + pull @ (logs - believed) / 2, gradient + pull, curvature + firmness

    def descend(logs: Floats) -> tuple[float, Floats]:
        """Newton's method, damped. It takes fewer steps than L-BFGS, and no slow import."""
        damping = 1.0
        misfit, gradient, curvature = judge(logs)
        for _ in range(MOST_STEPS):
            step = -np.linalg.solve(curvature + damping * np.eye(len(logs)), gradient)
            if -step @ gradient < 0.01:
                break
            step /= max(1, np.abs(step).max() / 1.5)
            if (trial := judge(logs + step))[0] < misfit:
                logs, (misfit, gradient, curvature), damping = logs + step, trial, damping / 3
            else:
                damping = 4 * damping + 1
        return misfit, logs

    # From the beliefs alone, sharp bends can be taken for noise. A second start has less noise and width.
    smooth, sharp = descend(believed), descend(believed - 2 * (np.arange(len(believed)) >= first - 1))
    return process((sharp if sharp[0] < smooth[0] - CLEARLY else smooth)[1], scale)


def unlikelihood(
    process: Process, features: Floats, wanted: Floats, owner: Ints
) -> tuple[float, Floats, Floats]:
    """Minus the log marginal likelihood, with its gradient and its average information.

    Both are by the logarithms of the variances, in the order of VARIANCES, and then of the widths.
    """
    points, linear, merits = process.points(features), process.linear(features), process.merits(features)
    near, unit = kernel(points, points), np.eye(len(points))
    slopes, alike = linear[:, 1:-1], linear[:, -1]
    parts = np.array(
        [
            process.bends * near,
            np.outer(process.growing_bends * merits, merits) * near,
            slopes @ slopes.T,
            np.outer(alike, alike),
            (process.noise - LEAST_NOISE) * unit,
        ]
    )
    covariance = parts.sum(axis=0) + process.level + LEAST_NOISE * unit
    inverse = np.linalg.inv(covariance)
    pulls = inverse @ wanted
    outputs = wanted.shape[1]
    misfit = np.vdot(wanted, pulls) / 2 + outputs * np.log(np.linalg.cholesky(covariance).diagonal()).sum()

    by_criterion = np.eye(owner[-1] + 1)[owner]
    steep = (parts[0] + parts[1]) * near * near  # times a squared difference, what a wider width adds
    excess = outputs * inverse - pulls @ pulls.T
    weighed = excess * steep
    by_width = weighed.sum(axis=0) @ points**2 - (points * (weighed @ points)).sum(axis=0)
    gradient = np.append(parts.reshape(len(parts), -1) @ excess.ravel() / 2, by_width @ by_criterion)

    information = np.zeros((len(gradient), len(gradient)))
    for pull in pulls.T:
        pulled = steep * pull
        moved = points**2 * pulled.sum(axis=1)[:, None] - 2 * points * (pulled @ points) + pulled @ points**2
        changes = np.hstack([(parts @ pull).T, moved @ by_criterion])
        information += changes.T @ inverse @ changes / 2
    return float(misfit), gradient, information
