"""Commas that were meant as part of a number, but split it in two."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

Span = tuple[int, int]
ADVICE = "Write numbers without commas, as in 200000 or 0.5"


def split_number(
    text: str, items: Sequence[Span], fits: Callable[[str], bool] = lambda number: False
) -> tuple[Span, str] | None:
    """Where the commas between a list's items split a number, with the message.

    A comma with digits on both sides does, if other items are set apart by spaces, or if what follows
    is padded with zeros. So [1,2,3] is three numbers, and [0, 1,500] and [0,1,000] are faults.
    It also does where the number that it may be part of, such as "4,500", `fits` in this place.
    """
    gaps = [(end, start) for (_, end), (start, _) in pairwise(items) if "," in text[end:start]]
    spaced = any(start - end > 1 for end, start in gaps)
    joined = {end: text[first:last] for (first, end), (_, last) in pairwise(items)}
    for end, start in gaps:
        if is_tight(text, end) and (spaced or re.match(r"0\d", text[start : start + 2]) or fits(joined[end])):
            span, message = splitting(text, end)
            return span, f"{message} Between two values, put a space after the comma."
    return None


def readings(number: str, decimal: bool = True) -> list[float]:
    """What "4,500" may mean: thousands where the digits allow it and, if `decimal`, a fraction."""
    found = [number.replace(",", "")] if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}(\.\d+)?", number) else []
    found += [number.replace(",", ".")] if decimal and re.fullmatch(r"[+-]?\d+,\d+", number) else []
    return list(map(float, found))


def is_tight(text: str, offset: int) -> bool:
    """Whether a comma stands here, with a digit on either side."""
    return bool(re.fullmatch(r"\d,\d", text[offset - 1 : offset + 2]))


def splitting(text: str, comma: int) -> tuple[Span, str]:
    """The number around a comma, with the message."""
    start, end = comma, comma
    while text[start - 1 : start].isdigit() or is_tight(text, start - 1):
        start -= 1
    while text[end : end + 1].isdigit() or is_tight(text, end):
        end += 1
    return (start, end), f"the comma splits {text[start:end][:80]} in two. {ADVICE}."
