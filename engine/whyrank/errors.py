"""The one error that bad input causes, and the phrases that its messages share."""

import warnings
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any

MOST_LISTED = 12


class WhyrankError(Exception):
    """Bad input. The message says where it is, what was found and what would be accepted."""


class Notice(UserWarning):
    """Something that was done to the input, or is legal but seldom meant. Commands print it on stderr."""


def notify(message: str) -> None:
    warnings.warn(message, Notice, stacklevel=2)


def either(options: Sequence[str], joint: str = "or") -> str:
    """`a, b or c`, cut short where the list is long."""
    if len(options) > MOST_LISTED:
        options = [*options[: MOST_LISTED - 1], f"{len(options) - MOST_LISTED + 1} more"]
    return f" {joint} ".join(filter(None, [", ".join(options[:-1]), *options[-1:]]))


def quoted(text: object) -> str:
    shown = str(text)
    return f'"{shown}"' if len(shown) <= 80 else f'"{shown[:77]}..."'


def unknown(kind: str, found: str, known: Iterable[str]) -> str:
    """The message for a name that is not one of `known`, offering the nearest."""
    names = {name.casefold(): name for name in known}
    message = f"unknown {kind} {quoted(found)}."
    nearest = get_close_matches(found.casefold()[:200], names, n=1)
    if not nearest and len(found) > 2:  # a word of a longer name
        nearest = [name for name in names if found.casefold() in name][:1]
    if nearest:
        message += f" Did you mean {quoted(names[nearest[0]])}?"
    if not names:
        return f"{message} There is none to choose from."
    if nearest and (len(names) == 1 or len(names) > MOST_LISTED):
        return message
    return f"{message} Expected {either([quoted(name) for name in names.values()])}."


def plain(number: float) -> str:
    """A number as one would type it: 300000, not 3e+05 or 300000.0."""
    return f"{number + 0.0:.15g}"


def positive_integer(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise WhyrankError(f"{name} is {value!r}, but must be a whole number from 1.")
    return int(value)
