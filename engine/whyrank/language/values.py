"""Numbers and choices, from the text that was typed. Each fault is a ValueError in an author's words."""

import re
from decimal import Decimal

from whyrank.errors import quoted, unknown

NUMBER = r"[+-]?(?:\d+(?:[_ ]\d{3})*\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?"
YES, NO = ("true", "yes", "on"), ("false", "no", "off")


def described(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "keys with values"
    return quoted(value) if value else "nothing"


def number(value: object) -> float:
    typed = value.strip().replace("−", "-") if isinstance(value, str) else ""
    if not re.fullmatch(NUMBER, typed):
        advice = "" if typed else " Put a space after each colon, and write decimals with a point."
        raise ValueError(f"found {described(value)}, but expected a number such as 200000 or 0.5.{advice}")
    if (found := float(typed.replace(" ", ""))) and not 1e-100 <= abs(found) <= 1e100:
        raise ValueError(f"found {described(value)}, but numbers are limited to sizes from 1e-100 to 1e100.")
    return found


def scaled(value: object) -> float:
    """A number, or a percentage."""
    if isinstance(value, str) and value.rstrip().endswith("%"):
        return float(Decimal(repr(number(value.rstrip()[:-1]))) / 100)  # so that 7% is the very 0.07
    return number(value)


def share(value: object) -> float:
    if not 0 <= (found := scaled(value)) <= 1:
        raise ValueError(f"found {described(value)}, but expected 0 to 1, or 0% to 100%.")
    return found


def whole(value: object, least: int, most: int) -> int:
    if not (least <= (found := number(value)) <= most and found.is_integer()):
        raise ValueError(f"found {described(value)}, but expected a whole number from {least} to {most:,}.")
    return int(found)


def choice(value: object, options: tuple[str, ...]) -> str:
    if (typed := str(value).strip().lower()) not in options:
        raise ValueError(unknown("value", str(value), options))
    return typed


def flag(value: object) -> bool:
    if (typed := str(value).strip().lower()) not in YES + NO:
        raise ValueError(f"found {described(value)}, but expected true or false.")
    return typed in YES
