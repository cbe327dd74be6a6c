"""A progress bar on standard error, or in a notebook."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
PATIENCE = 1.0  # seconds before a bar appears


def with_progress(items: Iterable[T], total: int) -> Iterator[T]:
    """The same items, with a bar once they turn out to take long and someone is watching."""
    started, items = time.monotonic(), iter(items)
    for done, item in enumerate(items, 1):
        yield item
        if done < total and time.monotonic() - started > PATIENCE and _watched():
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
                yield from progress.track(items, total, completed=done, description="Explaining")


def _watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
