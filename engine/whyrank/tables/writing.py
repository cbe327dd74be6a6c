"""CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterable, Sequence

from whyrank.spec import Criterion
from whyrank.spec.cells import Interval, Labels, ValueSet
from whyrank.tables.values.text import FORMULA, numeral

_NUMBER = re.compile(r"-\d+([.,]\d+)?(e[-+]?\d+)?")


def csv_text(rows: Iterable[Sequence[object]], separator: str = ",", line_end: str = "\n") -> str:
    return csv_columns(list(zip(*rows, strict=True)), separator, line_end)


def csv_columns(columns: Iterable[Sequence[object]], separator: str = ",", line_end: str = "\n") -> str:
    """Numbers in full, None and NaN as empty cells, and text that no spreadsheet takes for a formula."""
    # A spreadsheet that is set to another separator must not find a formula after it either.
    needs_quotes = re.compile(rf'["\r\n{separator}]|[,;\t]\s*[=+\-@]').search
    is_formula = FORMULA.match

    def cell(value: object) -> str:
        if not isinstance(value, str):
            return "" if value is None or value != value else str(value)
        if is_formula(value) and not _NUMBER.fullmatch(value):
            value = f"'{value}"
        return '"' + value.replace('"', '""') + '"' if needs_quotes(value) else value

    def cells(column: Sequence[object]) -> Iterable[str]:
        """Most columns hold nothing that needs care, which one look at the whole can tell."""
        texts = list(map(str, column))
        whole, kinds = "\0".join(texts), set(map(type, column))
        if kinds == {str}:
            careful = any(mark in whole for mark in f'"\r\n{separator}=+-@')
        else:
            careful = not kinds <= {int, float, bool} or "nan" in whole
        return map(cell, column) if careful else texts

    lines = list(map(separator.join, zip(*map(cells, columns), strict=True)))
    return line_end.join([*lines, ""])


def number_text(value: float, mark: str = ".") -> str:
    """In full, and so that it has one meaning: 1.1250 cannot be taken for 1125."""
    text = repr(value).replace(".", mark)
    written = numeral(text)
    return f"{text}0" if written and written.doubtful else text


def cell_text(subject: Criterion, number: float, possible: ValueSet = None, mark: str = ".") -> str:
    """A cell as the reader takes it."""
    if isinstance(possible, Interval):
        return "..".join(cell_text(subject, end, mark=mark) for end in (possible.low, possible.high))
    if isinstance(possible, Labels):
        labels = [subject.labels[position] for position in possible.positions]
        return (" | " if any(" or " in label for label in labels) else " or ").join(labels)
    value = subject.value(number)
    return value or "" if value is None or isinstance(value, str) else number_text(value, mark)


def __getattr__(name: str) -> object:
    from whyrank.tables import appending

    if name in ("add_example", "check_can_add"):
        return getattr(appending, name)
    raise AttributeError(name)
