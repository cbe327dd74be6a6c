"""A table that has been read and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from whyrank.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # the file's name, for messages
    names: Sequence[str]
    lines: Ints  # each row's number in its file, for messages
    rows: Floats
    # Of examples only. By outcome: its score, or its class's position; NaN where the cell is empty.
    targets: Mapping[str, Floats] = field(default_factory=dict)
    notes: Sequence[str] = ()
