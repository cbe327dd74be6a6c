"""Utility formulas that read the other listed alternatives, and where a formula can turn.

`others` is, along its last axis, their lowest value, their highest, their sum and their count. An alternative
is always scored as one of those that the statistics range over, so changing its value changes them too.
"""

from collections.abc import Callable
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np

from whyrank.arrays import TOLERANCE, Bools, Floats
from whyrank.spec import Criterion
from whyrank.spec.formulas import Formula, evaluate

ALONE = np.array([np.inf, -np.inf, 0, 0])
MOST_BRANCHES = 256

Ratio = tuple[np.poly1d, np.poly1d]  # a numerator and a denominator


def leave_one_out(formula: Formula, values: Floats, counted: Bools) -> Floats:
    """Each row's `others`, among the rows `counted`. What the formula does not read is as for none."""
    ordered = np.sort(values[counted])
    lowest, next_lowest = np.append(ordered[:2], [np.inf] * 2)[:2]
    next_highest, highest = np.append([-np.inf] * 2, ordered[-2:])[-2:]
    found = (
        np.where(counted & (values == lowest), next_lowest, lowest),
        np.where(counted & (values == highest), next_highest, highest),
        ordered.sum() - np.where(counted, values, 0),
        len(ordered) - counted,
    )
    read = [name in formula.statistics for name in ("lowest", "highest", "mean", "mean")]
    return np.where(read, np.column_stack(found), ALONE)


def including(others: Floats, values: Floats) -> Floats:
    """`others` once an alternative with each of these values has joined them."""
    lowest, highest, total, count = others.T
    joined = np.minimum(lowest, values), np.maximum(highest, values), total + values, count + 1
    return np.column_stack(np.broadcast_arrays(*joined))


def defined_utility(formula: Formula, values: Floats, others: Floats) -> Floats:
    """NaN where the formula divides by zero."""
    lowest, highest, total, count = including(others, values).T
    return formula.utility(values, {"lowest": lowest, "highest": highest, "mean": total / count})


def formula_utility(criterion: Criterion, values: Floats, others: Floats) -> Floats:
    """A search may meet a division by zero that no alternative does, and gets the utility just beside it."""
    assert criterion.formula
    utilities = defined_utility(criterion.formula, values, others)
    if (undefined := np.isnan(utilities) & ~np.isnan(values)).any():
        beside = values + np.where(values < criterion.high, TOLERANCE, -TOLERANCE) * criterion.span
        utilities[undefined] = np.nan_to_num(defined_utility(criterion.formula, beside, others))[undefined]
    return utilities


def turning_points(criterion: Criterion, others: Floats) -> list[float] | None:
    """Values between which the utility is monotone, given one set of `others`. None where too intricate.

    The formula is a rational function of the value on each branch of its `min`, `max` and `abs`. It can turn
    only where two branches cross, at a pole, or where a branch's derivative is zero.
    """
    assert criterion.formula
    one = np.poly1d([1.0])
    zeros: list[np.poly1d] = []

    def branches(operand: Any) -> list[Ratio]:
        return operand if isinstance(operand, list) else [(one * operand, one)]

    def arithmetic(combine: Callable[..., Ratio], left: Any, right: Any) -> list[Ratio]:
        if len(left := branches(left)) * len(right := branches(right)) > MOST_BRANCHES:
            raise OverflowError
        return [combine(*a, *b) for a, b in product(left, right)]

    def either(*operands: Any) -> list[Ratio]:
        def both(left: list[Ratio], right: list[Ratio]) -> list[Ratio]:
            zeros.extend(top for top, _ in operations["-"](left, right))
            return left + right

        return reduce(both, map(branches, operands))

    operations: dict[str, Callable[..., list[Ratio]]] = {
        "+": partial(arithmetic, lambda a, b, c, d: (a * d + c * b, b * d)),
        "-": partial(arithmetic, lambda a, b, c, d: (a * d - c * b, b * d)),
        "*": partial(arithmetic, lambda a, b, c, d: (a * c, b * d)),
        "/": partial(arithmetic, lambda a, b, c, d: (a * d, b * c)),
        "min": either,
        "max": either,
        "abs": lambda operand: either(operand, operations["-"](0, operand)),
    }
    value, (lowest, highest, total, count) = np.poly1d([criterion.span, criterion.low]), others.tolist()
    own = [(value, one)]
    variables = {
        "value": own,
        "lowest": either(own, lowest) if np.isfinite(lowest) else own,
        "highest": either(own, highest) if np.isfinite(highest) else own,
        "mean": [(value + total, one * (count + 1))],
    }
    try:
        for top, bottom in branches(evaluate(criterion.formula.expression, variables, operations)):
            zeros += [bottom, top.deriv() * bottom - top * bottom.deriv()]
        roots = [root for polynomial in zeros for root in polynomial.roots.real.tolist()]
    except (OverflowError, np.linalg.LinAlgError):
        return None
    # A root is known only to rounding, and at a pole the two sides differ.
    return [value(root + side) for root in roots if 0 <= root <= 1 for side in (-TOLERANCE, 0, TOLERANCE)]
