"""Switching weights (weight stability intervals), and the smallest joint shift that changes the winner.

With a share t on one part, the weighting is t * inside + (1 - t) * outside. A linear merit is then a straight
line in t, and the winner changes where two lines cross. A concept's mean passes a limit at the root of such a
line too, so with thresholds the merits are straight between known points.
"""

from collections.abc import Callable

import numpy as np

from whyrank.analysis.robustness.reweighting import Reweighting, leader, leading
from whyrank.arrays import TOLERANCE, Bools, Floats
from whyrank.results.robustness import JointShift, Switch
from whyrank.spec.rules import Compare, Is, columns_read, tests
from whyrank.spec.weights import TOP

STEP = 1e-8  # to either side of a threshold, and in from each end of the scale
HUGE = 1e40  # a factor that leaves a weight's siblings nothing
GRID = 64  # steps at which curved merits are looked at
MOST_SCORED = 2_000_000  # merits along one weight
HALVINGS = 36
RIVALS = 20  # whose ways up are tried, where the smallest shift has no closed form


def directions(model: Reweighting) -> tuple[Floats, Floats]:
    """For each of its members, the weightings that lie wholly inside it and wholly outside."""
    members = np.array(list(model.members.values()))
    inside, outside = (
        some / np.maximum(some.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        for some in (model.shares * members, model.shares * ~members)
    )
    return inside, np.where(members.all(axis=1, keepdims=True), inside, outside)


def along(inside: Floats, outside: Floats, shares: Floats) -> Floats:
    shares = np.clip(shares, STEP, 1 - STEP)[:, None]
    return shares * inside + (1 - shares) * outside


def switches(model: Reweighting, rows: Floats, winner: int) -> tuple[tuple[Switch, ...], bool]:
    """Of each criterion and concept, for complete `rows`, and whether they are exact."""
    tree, names = model.preference.tree, list(model.members)
    levels = {name: (own, sum(level.values())) for level in tree.values() for name, own in level.items()}
    # A weight inside a concept takes from its siblings alone, and so has a line of its own.
    nested = [name for name in names if name not in tree[TOP] and levels.get(name, (0, 0))[1]]
    lines = [[model.shifted({name: factor}) for name in nested] for factor in (HUGE, 1 / HUGE)]
    one, zero = (np.array([*ways, *more]) for ways, more in zip(directions(model), lines, strict=True))
    shares = np.array(list(model.members.values())) @ model.shares
    shares = np.append(shares, [levels[name][0] / levels[name][1] for name in nested]).round(12)
    search = _crossings if model.linear else _scanned
    low, high, below, above, exact = search(model, rows, winner, one, zero, shares)
    ends = np.column_stack([np.minimum(low, shares), np.maximum(high, shares)]).tolist()
    written = {
        name: tuple(
            (levels[name][1] - levels[name][0]) * end / (1 - end) if end < 1 else np.inf for end in pair
        )
        for name, pair in zip([*names, *nested], ends, strict=True)
        if name in levels
    }
    found = zip(names, shares.tolist(), ends, below, above, strict=False)
    return tuple(Switch(n, share, e[0], e[1], b, a, written.get(n)) for n, share, e, b, a in found), exact


Found = tuple[Floats, Floats, list[int | None], list[int | None], bool]


def _crossings(
    model: Reweighting, rows: Floats, winner: int, inside: Floats, outside: Floats, _: Floats
) -> Found:
    found = model.utilities(rows[None], model.shares[None])
    rivals = np.flatnonzero(~found.excluded[0])
    leads = found.scaled[0, winner] - found.scaled[0, rivals]
    at_one, at_zero = inside @ leads.T, outside @ leads.T

    def nearest(start: Floats, end: Floats) -> tuple[Floats, list[int | None]]:
        """The least share of the way from `start` to `end` at which a lead is lost."""
        roots = np.divide(start, start - end, out=np.ones_like(end), where=end < -TOLERANCE)
        first = roots.min(axis=1, keepdims=True)
        # Of several that draw level at once, the steepest takes over.
        takers = rivals[np.where(roots <= first + 1e-12, end, np.inf).argmin(axis=1)]
        return first[:, 0], [
            int(taker) if root < 1 else None for taker, root in zip(takers, first[:, 0], strict=True)
        ]

    (high, above), (fall, below) = nearest(at_zero, at_one), nearest(at_one, at_zero)
    return 1 - fall, high, below, above, True


def _scanned(
    model: Reweighting, rows: Floats, winner: int, inside: Floats, outside: Floats, weights: Floats
) -> Found:
    """The winner's lead is concave between thresholds, so it is enough to look just beside each."""
    spec, rules = model.spec, model.scorer.outcome.rules
    means = model.means_read(rules)
    read = [test for rule in rules for test in tests(rule.condition) if test.column in means]
    scalings = [rule for rule in model.preference.rules if set(columns_read(rule)) & set(means)]
    exact = not any(
        model.relative or r.fade or any(isinstance(t, Is) for t in tests(r.condition)) for r in scalings
    )
    limits = {
        (test.column, limit)
        for test in read
        for limit in (
            [test.value]
            if isinstance(test, Compare)
            else _halves(test)
            if isinstance(test, Is)
            else test.values
        )
    }
    plain = model.utilities(rows[None], model.shares[None]).plain[0]
    excess = [(plain - limit) * model.members[spec.subjects[column].name] for column, limit in limits]
    excesses = np.concatenate(excess) if excess else plain[:0]

    def stays(shares: Floats) -> Bools:
        return leading(model.merits(rows[None], shares))[:, winner]

    brackets, most = [], max(MOST_SCORED // len(rows), 8)
    for one, zero, weight in zip(inside, outside, weights, strict=True):
        at_one, at_zero = excesses @ one, excesses @ zero
        crossing = at_one * at_zero < 0
        knots = at_zero[crossing] / (at_zero - at_one)[crossing]
        points = np.unique(
            np.concatenate([knots - STEP, knots + STEP, np.linspace(0, 1, GRID + 1)]).clip(0, 1)
        )
        exact &= len(points) <= most
        points = points[np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(np.intp)]
        lost = points[~stays(along(one, zero, points))]
        for way, side in ((-1, lost[lost < weight][::-1]), (1, lost[lost > weight])):
            kept = np.append(points[way * (points - weight) > 0], weight)
            if len(side):
                brackets.append((way * (way * kept[way * (kept - side[0]) < 0]).max(), side[0]))
            else:
                brackets.append((max(way, 0),) * 2)
    inside, outside, (near, far) = (
        inside.repeat(2, axis=0),
        outside.repeat(2, axis=0),
        np.array(brackets, float).T,
    )
    lost = np.flatnonzero(near != far)
    takers: list[int | None] = [None] * len(near)
    if len(lost):
        inside, outside = inside[lost], outside[lost]
        near[lost], far[lost] = _bisected(lambda t: stays(along(inside, outside, t)), near[lost], far[lost])
        for side, merits in zip(
            lost, model.merits(rows[None], along(inside, outside, far[lost])), strict=True
        ):
            takers[side] = leader(merits)
    return near[::2], near[1::2], takers[::2], takers[1::2], exact


def _halves(test: Is) -> list[float]:
    """Where its truth passes a half."""
    term = test.term
    return [(term.start + term.top_start) / 2, (term.top_end + term.end) / 2]


def _bisected(holds: Callable[[Floats], Bools], true: Floats, false: Floats) -> tuple[Floats, Floats]:
    for _ in range(HALVINGS):
        middle = (true + false) / 2
        held = holds(middle)
        true, false = np.where(held, middle, true), np.where(held, false, middle)
    return true, false


def joint_shift(model: Reweighting, rows: Floats, winner: int) -> JointShift | None:
    """By bisection on its size. With thresholds, only some likely ways to shift the weights are tried."""
    found = model.utilities(rows[None], model.shares[None])
    leads = found.scaled[0, winner] - found.scaled[0]
    if model.linear:
        leads = leads[~found.excluded[0]]

        def all_kept(size: Floats) -> Bools:
            nonlocal leads
            lost = _least(model, leads, size[0])[0] < -TOLERANCE
            leads = leads[lost] if lost.any() else leads  # a smaller shift can lose no other lead
            return np.array([not lost.any()])

        if all_kept(np.array([1 - STEP]))[0]:
            return None
        size = _bisected(all_kept, np.zeros(1), np.array([1 - STEP]))[1]
        signs = _least(model, leads[:1], size[0])[1]
    else:
        near = np.union1d(np.argsort(leads @ model.shares)[:RIVALS], [winner])
        aims = [leads[near]]
        for column in model.means_read(model.scorer.outcome.rules):
            own = model.members[model.spec.subjects[column].name]
            mean = found.plain[0, near] @ (model.shares * own) / (model.shares @ own)
            aims += [way * (found.plain[0, near] - mean[:, None]) * own for way in (-1, 1)]
        signs = _least(model, np.concatenate(aims), 0.1)[1]

        def kept(size: Floats) -> Bools:
            shares = model.shifted({name: 1 + size * sign for name, sign in signs.items()})
            return leading(model.merits(rows[None], shares))[:, winner]

        ways = np.ones(sum(map(len, aims)))
        end = next((s for s in np.linspace(0, 1 - STEP, GRID + 1)[1:] if not kept(s * ways).all()), None)
        if end is None:
            return None
        lost = ~kept(end * ways)
        signs = {name: sign[lost] for name, sign in signs.items()}
        size = _bisected(kept, (end - 1 / GRID).clip(0) * ways[lost], end * ways[lost])[1]
    factors = {name: float((1 + size * sign)[size.argmin()]) for name, sign in signs.items()}
    rival = leader(model.merits(rows[None], model.shifted(factors)[None])[0])
    weights = {name: weight * factors[name] for name, weight in model.preference.declared.items()}
    return JointShift(float(size.min()), rival, weights, model.linear)


def _least(
    model: Reweighting, values: Floats, size: float, whole: str = TOP
) -> tuple[Floats, dict[str, Floats]]:
    """The least weighted mean of each row of leaves' values, and which way each declared weight then moves.

    The lowest levels come first. On each, weights go up where the value is below the mean, and down where it
    is above, until the mean falls no further (Dinkelbach's method).
    """
    preference, means = model.preference, []
    signs: dict[str, Floats] = {}
    level = preference.tree[whole]
    for name in level:
        if name in preference.tree:
            mean, inner = _least(model, values, size, name)
            signs |= inner
        else:
            mean = values[:, [leaf.name for leaf in model.leaves.values()].index(name)]
        means.append(mean)
    parts, free = np.column_stack(means), np.array([name in preference.declared for name in level])
    weights, ways = np.array(list(level.values())) + np.finfo(float).tiny, np.zeros((1, len(level)))
    least = np.full(len(values), np.inf)
    while True:
        shifted = weights * (1 + size * ways)
        mean = (parts * shifted).sum(axis=1) / shifted.sum(axis=1)
        ways = np.sign(mean[:, None] - parts) * free
        if not (mean < least - 1e-15).any():
            return mean, signs | {
                name: way for name, way in zip(level, ways.T, strict=True) if name in preference.declared
            }
        least = np.minimum(least, mean)
