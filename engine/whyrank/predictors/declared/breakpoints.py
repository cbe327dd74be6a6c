"""Where a declared preference can have its extremes, read from its curves and rules."""

from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Bools, Floats
from whyrank.predictors.protocols import Axis
from whyrank.spec import Criterion, Outcome, Weights
from whyrank.spec.rules import (
    Among,
    And,
    ClassRule,
    Compare,
    Condition,
    Is,
    Not,
    Or,
    Test,
    holds,
    literals,
    tests,
)

INSIDE = 16  # gaps left in a stretch where a peak may lie anywhere
MOST_FILLED = 256  # such a stretch has all its steps tried, up to this many
WITNESSES = 12  # for each rule, and fewer where there are many
MOST_AVOIDED = 64  # other rules that a witness tries not to meet


def _limits(test: Test) -> tuple[float, ...]:
    match test:
        case Compare(_, _, value):
            return (value,)
        case Among(_, values):
            return values
        case Is(_, term):
            halves = (term.start + term.top_start) / 2, (term.top_end + term.end) / 2
            return term.start, term.top_start, term.top_end, term.end, *halves


def _knots(criterion: Criterion, limits: Sequence[float]) -> Floats:
    """The ends, and the legal values at and on each side of every limit."""
    if criterion.labels:
        return criterion.grid(len(criterion.labels))
    at = criterion.snap(np.array(limits, dtype=float).clip(criterion.low, criterion.high))
    sides = [
        at + way * criterion.step if criterion.step else np.nextafter(at, way * np.inf) for way in (-1, 1)
    ]
    return np.unique(criterion.snap(np.concatenate([[criterion.low, criterion.high], at, *sides])))


def _alone(values: Floats, column: int) -> Floats:
    """Rows for something that reads only `column`."""
    return np.broadcast_to(values[:, None], (len(values), column + 1))


def truth_range(test: Test, criterion: Criterion) -> tuple[float, float]:
    """The least and the greatest truth that any value of the criterion gives."""
    values = _knots(criterion, _limits(test))
    if criterion.clamp:  # a value beyond the range may be met too
        values = np.concatenate([values, _limits(test), [-np.inf, np.inf]])
    truths = test.truth(_alone(values, test.column))
    return truths.min(), truths.max()


def weighted_axis(criterion: Criterion, column: int, outcome: Outcome, preference: Weights) -> Axis:
    """A criterion acts through its utility, tests and fades, and the score moves one way with each of them.

    Between two knots each of these "pulls" is monotone. Where they all pull together, no peak can lie.
    """
    rules = [(rule, np.sign(rule.final - 1)) for rule in preference.rules]
    own = [
        (test, sign if positive else -sign)
        for rule, sign in rules
        for test, positive in literals(rule.condition)
        if test.column == column
    ]
    fades = [(rule.fade, sign) for rule, sign in rules if rule.fade and rule.fade.column == column]
    limits = [limit for test, _ in own for limit in _limits(test)] + [at for at, _ in criterion.curve]
    knots = _knots(criterion, limits + [at for fade, _ in fades for at in (fade.start, fade.end)])
    rows, weighted = _alone(knots, column), preference.weights.get(criterion.name)
    pulls = np.array(
        [
            criterion.utility(knots, outcome.name) if weighted else np.zeros(len(knots)),
            *(sign * test.truth(rows) for test, sign in own),
            *(sign * fade.progress(rows) for fade, sign in fades),
        ]
    )
    worst, best = ((pulls == end(pulls, axis=1, keepdims=True)).all(axis=0) for end in (np.min, np.max))
    if worst.any() and best.any():
        ends = knots[worst.argmax()], knots[best.argmax()]
        return Axis(np.unique(ends), True, ends if outcome.better > 0 else ends[::-1])
    changes = np.diff(pulls, axis=1)
    rising, falling = (changes > 0).any(axis=0), (changes < 0).any(axis=0)
    # A knot is no peak if the score passes it on the way up, on the way down, or on the level.
    way = np.where(rising & falling, np.nan, np.subtract(rising, falling, dtype=float))
    passed = np.pad(way[:-1] == way[1:], 1)
    values, complete = [knots[~passed]], True
    for start, end in zip(knots[:-1][rising & falling], knots[1:][rising & falling], strict=True):
        if np.nextafter(start, end) < end:
            steps = round((end - start) / criterion.step) if criterion.step else np.inf
            complete &= steps <= MOST_FILLED
            values.append(
                criterion.snap(np.linspace(start, end, 1 + int(steps if steps <= MOST_FILLED else INSIDE)))
            )
    return Axis(np.unique(np.concatenate(values)), complete)


def class_axis(criterion: Criterion, column: int, rules: Sequence[ClassRule]) -> Axis:
    """One value for each way in which the tests of a criterion can come out."""
    own = [test for rule in rules for test in tests(rule.condition) if test.column == column]
    knots = _knots(criterion, [limit for test in own for limit in _limits(test)])
    values = np.concatenate([criterion.snap((knots[:-1] + knots[1:]) / 2), knots])
    rows = _alone(values, column)
    verdicts = [np.ones(len(values)), *(holds(way, rows) for test in own for way in (test, Not(test)))]
    return Axis(np.sort(values[np.unique(verdicts, axis=1, return_index=True)[1]]), complete=True)


def witnesses(conditions: Sequence[Condition], axes: Sequence[Axis]) -> Floats:
    """Rows that meet each condition, however narrow, and as far as they can meet none of the others."""
    random = np.random.default_rng(0)

    def narrowed(allowed: dict[int, Bools], condition: Condition, wanted: bool) -> dict[int, Bools] | None:
        """What is left of each axis once `condition` comes out as wanted; None if it no longer can."""
        match condition:
            case Not(inner):
                return narrowed(allowed, inner, not wanted)
            case And(parts) | Or(parts) if isinstance(condition, And) == wanted:
                left: dict[int, Bools] | None = allowed
                for part in parts:
                    left = left if left is None else narrowed(left, part, wanted)
                return left
            case And(parts) | Or(parts):
                ways = (narrowed(allowed, parts[place], wanted) for place in random.permutation(len(parts)))
                return next((way for way in ways if way is not None), None)
        if condition not in fitting:
            truth = condition.truth(_alone(axes[condition.column].values, condition.column))
            fitting[condition] = truth == truth.min(), truth == truth.max()
        kept = fitting[condition][wanted] & allowed.get(condition.column, True)
        return allowed | {condition.column: kept} if kept.any() else None

    fitting: dict[Test, tuple[Bools, Bools]] = {}
    each = WITNESSES if len(conditions) <= MOST_AVOIDED else 2
    rows = np.column_stack([random.choice(axis.values, each * len(conditions)) for axis in axes])
    for place, row in enumerate(rows):
        target = place // each
        allowed = narrowed({}, conditions[target], True) or {}
        for other in [*conditions[:target], *conditions[target + 1 :]][:MOST_AVOIDED]:
            allowed = narrowed(allowed, other, False) or allowed
        for column, kept in allowed.items():
            row[column] = random.choice(axes[column].values[kept])
    return rows
