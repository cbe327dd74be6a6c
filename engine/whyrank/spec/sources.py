"""Where a table of alternatives or examples comes from."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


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
    evaluator: str | None = None  # the column that names who gave a row's marks
    combine: Literal["mean", "median"] = "mean"  # the evaluators' marks
