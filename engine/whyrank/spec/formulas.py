"""Utility formulas: arithmetic on a criterion's value and on the values of the listed alternatives."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np

from whyrank.arrays import Floats

STATISTICS = ("lowest", "highest", "mean")  # of the criterion, over the listed alternatives
VARIABLES = ("value", *STATISTICS)
OPERATIONS: Mapping[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": lambda top, bottom: np.divide(top, np.where(bottom == 0, np.nan, bottom)),
    "min": lambda *operands: reduce(np.minimum, operands),
    "max": lambda *operands: reduce(np.maximum, operands),
    "abs": np.abs,
}


@dataclass(frozen=True)
class Operation:
    """One of OPERATIONS. The four signs have two operands, so that -x is 0 - x."""

    operator: str
    operands: tuple["Expression", ...]


Expression = float | str | Operation  # text is one of VARIABLES


def evaluate(
    expression: Expression,
    variables: Mapping[str, Any],
    operations: Mapping[str, Callable[..., Any]] = OPERATIONS,
) -> Any:
    """The expression's value. Other `operations` give other arithmetics, such as that of intervals."""
    if isinstance(expression, Operation):
        operands = (evaluate(operand, variables, operations) for operand in expression.operands)
        return operations[expression.operator](*operands)
    return variables[expression] if isinstance(expression, str) else expression


def variables_in(expression: Expression) -> frozenset[str]:
    if isinstance(expression, Operation):
        return frozenset().union(*map(variables_in, expression.operands))
    return frozenset([expression] if isinstance(expression, str) else [])


@dataclass(frozen=True)
class Formula:
    expression: Expression
    among_all: bool = False  # the statistics range over the vetoed alternatives too
    text: str = field(default="", compare=False)  # as it was written

    @cached_property
    def statistics(self) -> frozenset[str]:
        """Those that it reads. With any, a score depends on which other alternatives are listed."""
        return variables_in(self.expression) - {"value"}

    def utility(self, values: Floats, statistics: Mapping[str, Any]) -> Floats:
        """Clipped to 0..1, and NaN where it divides by zero. Statistics broadcast against the values."""
        with np.errstate(over="ignore", invalid="ignore"):
            found = evaluate(self.expression, {"value": values, **statistics})
        return np.clip(found + np.zeros(np.shape(values)), 0, 1)
