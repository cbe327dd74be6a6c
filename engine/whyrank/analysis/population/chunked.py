"""Work on a table, a chunk at a time, with a progress bar."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import TypeVar

from whyrank.analysis.chunks import in_order, slices
from whyrank.progress import with_progress
from whyrank.spec.cells import Cells

T = TypeVar("T")


def by_chunks(work: Callable[[Cells], T], cells: Cells, executor: Executor | None) -> Iterator[T]:
    chunks = list(slices(len(cells) or 1))
    return with_progress(in_order(work, (cells[some] for some in chunks), executor), len(chunks))
