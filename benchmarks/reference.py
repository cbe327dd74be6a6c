"""The extremes by main force, sharing nothing with whyrank's search but the predictor."""

import numpy as np
from scipy.optimize import minimize

POOL, STARTS, POLISHED = 2000, 40, 6


def true_extremes(predictor, criteria, row, group, output=0):
    """A fine grid for one criterion. For more: coordinate descent from many starts, then L-BFGS-B."""
    group = list(group)
    own = [criteria[column] for column in group]

    def score(points):
        rows = np.tile(row, (points.size // len(group), 1))
        rows[:, group] = points.reshape(-1, len(group))
        return predictor.predict(rows)[:, output].reshape(points.shape[:-1])

    if len(group) == 1:
        scores = score(np.append(own[0].grid(4001), row[group])[:, None])
        return scores.min(), scores.max()
    random = np.random.default_rng(1)
    pool = np.column_stack([random.choice(c.grid(1001), POOL) for c in own])
    if hasattr(predictor, "centroid_rows"):
        pool = np.vstack([pool, predictor.centroid_rows[:, group]])
    scores = score(pool)
    ends = []
    for sign in (1, -1):
        starts = pool[[*np.argsort(sign * scores)[: STARTS // 2], *range(STARTS // 2)]]
        ends.append(sign * _lowest(lambda points, sign=sign: sign * score(points), own, starts))
    return tuple(ends)


def _lowest(cost, criteria, points):
    free = [place for place, c in enumerate(criteria) if not c.step]
    for _ in range(3):
        points = _descend(cost, criteria, points)
    costs, first = np.unique(cost(points).round(9), return_index=True)
    if not free:
        return costs[0]
    points = np.array([_polish(cost, criteria, free, point) for point in points[first[:POLISHED]]])
    return min(costs[0], cost(_descend(cost, criteria, points)).min())


def _descend(cost, criteria, points):
    for place, criterion in enumerate(criteria):
        values = criterion.grid(101 if criterion.step else 15)
        tried = np.repeat(points[:, None], 1 + len(values), axis=1)
        tried[:, 1:, place] = values
        points = tried[np.arange(len(points)), cost(tried).argmin(axis=1)]
    return points


def _polish(cost, criteria, free, point):
    low, span = np.array([(criteria[place].low, criteria[place].span) for place in free]).T

    def at(shares):
        points = np.tile(point, (len(shares), 1))
        points[:, free] = low + span * shares
        return points

    def with_gradient(shares):
        nudges = np.where(shares > 0.5, -1e-6, 1e-6)
        costs = cost(at(np.vstack([shares, shares + np.diag(nudges)])))
        return costs[0], (costs[1:] - costs[0]) / nudges

    found = minimize(with_gradient, (point[free] - low) / span, jac=True, bounds=[(0, 1)] * len(free))
    return at(found.x[None])[0]
