"""The prior's hyperparameters, chosen to maximise the marginal likelihood of the examples.

Each has a weak log-normal hyperprior, which matters only with few examples.
"""

from collections.abc import Callable

import numpy as np

from whyrank.arrays import Floats, Ints
from whyrank.networks.inka.layers import kernel
from whyrank.networks.inka.prior import CONSTANT_VARIANCE, Prior, extents

# Hyperpriors on the logarithms of variances, as (mean, deviation). Each is a share of the targets' variance.
VARIANCES = np.array(
    [
        (1.0, 3.0),  # the signal variance
        (-2.0, 2.5),  # the part of it that grows with merit
        (-2.0, 2.0),  # a slope for each feature
        (-2.0, 2.0),  # one slope for all the directed criteria: equal weights are a good first guess
        (-3.0, 2.5),  # noise
    ]
)
LENGTH = (2.5, 1.0)  # likewise for the mean length scale, as a multiple of the examples' extent
LENGTHS_APART = 2.0  # the deviation of one criterion's length scale from that mean
FLAT = 1e4  # an extent so great that the kernel is constant along it
LEAST_NOISE = 1e-5
CLEARLY = 3.0  # by how much the second start must raise the log likelihood
MOST_STEPS = 40
BLOCK = 200  # examples whose likelihood is taken together, since its cost grows with the cube


def tune(features: Floats, wanted: Floats, owner: Ints, directions: Floats) -> Prior:
    """`owner` gives each feature's criterion. The features of one criterion share a length scale."""
    count = owner[-1] + 1
    centre, extent = features.mean(axis=0), extents(features) * np.sqrt(count) / 4
    # No curve can be learned along a criterion that never varies, and none must be made up.
    unit = np.where(np.bincount(owner, np.ptp(features, axis=0))[owner], extent, FLAT)
    scale = float(wanted.var(axis=0).mean()) if np.ptp(wanted, axis=0).any() else 1.0
    wanted = (wanted - wanted.mean(axis=0)) / np.sqrt(scale)
    first = len(VARIANCES)  # where the length scales start among the hyperparameters

    def prior(logs: Floats, scale: float = 1.0) -> Prior:
        signal, merit, own, common, noise = scale * np.exp(logs[:first])
        root = (
            np.column_stack([np.sqrt(own) * np.eye(len(owner)), np.sqrt(common) * directions])
            / extent[:, None]
        )
        lengths, noise = np.exp(logs[first:])[owner] * unit, noise + LEAST_NOISE * scale
        return Prior(centre, lengths, directions, signal, merit, root, CONSTANT_VARIANCE * scale, noise)

    blocks = np.array_split(np.arange(len(features)), -(-len(features) // BLOCK))
    mean = np.append(VARIANCES[:, 0], np.full(count, LENGTH[0]))
    covariance = np.diag(np.append(VARIANCES[:, 1], np.full(count, LENGTHS_APART)) ** 2)
    covariance[first:, first:] += LENGTH[1] ** 2
    precision = np.linalg.inv(covariance)

    def objective(logs: Floats) -> tuple[float, Floats, Floats]:
        trial = prior(logs)
        parts = [negative_log_likelihood(trial, features[block], wanted[block], owner) for block in blocks]
        value, gradient, information = (sum(terms) for terms in zip(*parts, strict=True))
        penalty = precision @ (logs - mean)
        return value + penalty @ (logs - mean) / 2, gradient + penalty, information + precision

    # From the mean alone, a sharp curve can be taken for noise. A second start has less noise and length.
    smooth, sharp = (
        minimise(objective, mean - less * (np.arange(len(mean)) >= first - 1)) for less in (0, 2)
    )
    return prior((sharp if sharp[0] < smooth[0] - CLEARLY else smooth)[1], scale)


def minimise(
    objective: Callable[[Floats], tuple[float, Floats, Floats]], logs: Floats
) -> tuple[float, Floats]:
    """Levenberg and Marquardt's damped Newton steps. `benchmarks/learning.py solvers` times SciPy's."""
    damping = 1.0
    value, gradient, information = objective(logs)
    for _ in range(MOST_STEPS):
        step = -np.linalg.solve(information + damping * np.eye(len(logs)), gradient)
        if -step @ gradient < 0.01:
            break
        step /= max(1, np.abs(step).max() / 1.5)
        if (trial := objective(logs + step))[0] < value:
            logs, (value, gradient, information), damping = logs + step, trial, damping / 3
        else:
            damping = 4 * damping + 1
    return value, logs


def negative_log_likelihood(
    prior: Prior, features: Floats, wanted: Floats, owner: Ints
) -> tuple[float, Floats, Floats]:
    """The marginal one, with its gradient and its average information (Gilmour and others, 1995).

    Both are by the logarithms of the variances, in the order of VARIANCES, and then of the length scales.
    """
    points, trend, merits = prior.points(features), prior.trend_design(features), prior.merits(features)
    correlation, identity = kernel(points, points), np.eye(len(points))
    own, common = trend[:, 1:-1], trend[:, -1]
    parts = np.array(
        [
            prior.signal_variance * correlation,
            np.outer(prior.merit_variance * merits, merits) * correlation,
            own @ own.T,
            np.outer(common, common),
            (prior.noise_variance - LEAST_NOISE) * identity,
        ]
    )
    covariance = parts.sum(axis=0) + prior.constant_variance + LEAST_NOISE * identity
    precision = np.linalg.inv(covariance)
    alphas = precision @ wanted
    outputs = wanted.shape[1]
    value = np.vdot(wanted, alphas) / 2 + outputs * np.log(np.linalg.cholesky(covariance).diagonal()).sum()

    by_criterion = np.eye(owner[-1] + 1)[owner]
    # Times a squared difference, this is the covariance's derivative by a log length scale.
    derivative = (parts[0] + parts[1]) * correlation * correlation
    residual = outputs * precision - alphas @ alphas.T
    weighted = residual * derivative
    by_length = weighted.sum(axis=0) @ points**2 - (points * (weighted @ points)).sum(axis=0)
    gradient = np.append(parts.reshape(len(parts), -1) @ residual.ravel() / 2, by_length @ by_criterion)

    information = np.zeros((len(gradient), len(gradient)))
    for alpha in alphas.T:
        scaled = derivative * alpha
        moved = points**2 * scaled.sum(axis=1)[:, None] - 2 * points * (scaled @ points) + scaled @ points**2
        changes = np.hstack([(parts @ alpha).T, moved @ by_criterion])
        information += changes.T @ precision @ changes / 2
    return float(value), gradient, information
