"""Messages about many rows, cut short."""

from collections.abc import Iterable
from itertools import islice

from whyrank.errors import WhyrankError

MOST_LISTED = 10


def listing(messages: Iterable[str], count: int) -> str:
    """The first several of `count` messages, one a line."""
    shown = list(islice(messages, MOST_LISTED))
    return "\n".join(shown + [f"... and {count - len(shown):,} more."] * (count > len(shown)))


def refuse(faults: Iterable[str], count: int) -> WhyrankError:
    return WhyrankError(listing(faults, count))
