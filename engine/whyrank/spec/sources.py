"""Where a table of alternatives or examples comes from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A file or, without one, rows written in the model file. None leaves a setting to the reader."""

    file: Path | None = None
    rows: tuple[Mapping[str, str], ...] = ()  # cells as typed, by column or criterion
    places: tuple[str, ...] = ()  # of those rows, as `model.yaml:12`
    name: str | None = None  # the column that names the rows
    note: str | None = None  # the column with a remark on each example
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None  # "." or ","
