"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import numpy as np

from whyrank.tables.cells import FORMULA

_NUMBER = re.compile(r"-\d+([.,]\d+)?(e[-+]?\d+)?")


def csv_text(rows: Iterable[Sequence[object]], separator: str = ",", line_end: str = "\n") -> str:
    """Numbers in full, None and NaN as empty cells, and text that no spreadsheet takes for a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return None if isinstance(value, float | np.floating) and value != value else value
