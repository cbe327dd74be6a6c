"""The text of a utility formula, checked."""

import re
from typing import Any

from lark import Token, v_args

from whyrank.errors import quoted
from whyrank.language import limits, values
from whyrank.language.check.checker import Checker
from whyrank.language.check.sentences import SentenceReader
from whyrank.language.document import Address
from whyrank.spec.formulas import VARIABLES, Expression, Formula, Operation, variables_in

FUNCTIONS = ("min", "max", "abs")
SIGNS = str.maketrans("−–×÷", "--*/")  # as word processors write them


def read_formula(check: Checker, here: Address, text: str, among_all: bool) -> Formula | None:
    if len(text) > limits.FORMULA:
        check.fault(here, f"this formula is longer than the limit of {limits.FORMULA} characters.")
    elif (expression := _Reader(check).read(here, text.translate(SIGNS), "formula")) is not None:
        if "value" in variables_in(expression):
            return Formula(expression, among_all, " ".join(text.split()))
        check.fault(here, "this formula does not read `value`, so it gives every alternative the same.")
    return None


@v_args(inline=True)
class _Reader(SentenceReader):
    """Each method is named after a rule of the grammar."""

    def formula(self, expression: Expression) -> Expression:
        return expression

    def number(self, token: Token) -> float:
        return self.meaning(token, values.scaled)

    def variable(self, token: Token) -> str:
        return self.named(token, "name", {name: name for name in VARIABLES})

    def binary(self, left: Expression, sign: Token, right: Expression) -> Operation:
        if sign == "/" and right == 0:
            self.fault(sign, "this divides by zero.")
        return Operation(sign.value, (left, right))

    def negative(self, sign: Token, operand: Expression) -> Operation:
        return Operation(sign.value, (0.0, operand))

    def call(self, token: Token, *operands: Expression) -> Any:
        name = self.named(token, "function", {name: name for name in FUNCTIONS})
        if name and (len(operands) == 1) != (name == "abs"):
            count = "one number" if name == "abs" else "two numbers or more"
            return self.fault(token, f"{quoted(name)} takes {count}, with a decimal point in each.")
        return Operation(name, operands)

    def read(self, here: Address, text: str, start: str) -> Any:
        # In min(value, 1,500) the comma would part two numbers.
        spans = [found.span() for found in re.finditer(r"[^,\s]+", text)]
        self.here = here
        self.check_commas(text, spans)
        return super().read(here, text, start)
