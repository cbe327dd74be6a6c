"""CSV that is safe to open in a spreadsheet, and examples added to their file in its own form."""

import codecs
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, quoted
from whyrank.files import decode, read_bytes, replacing
from whyrank.spec import Criterion, Source, Spec
from whyrank.tables.formats.delimited import Records
from whyrank.tables.formats.opening import is_workbook
from whyrank.tables.reading import read_values
from whyrank.tables.structure.layout import Layout, lay_out, name_title, subjects_of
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


def check_can_add(source: Source, spec: Spec) -> None:
    """Raise whatever `add_example` would, short of faults in the example itself."""
    _ExamplesFile(source, spec)


def add_example(
    source: Source, spec: Spec, name: str, row: Floats, targets: Mapping[str, float], note: str = ""
) -> None:
    """`targets` holds each outcome's score, or its class's position. An absent one is left empty."""
    values = np.array([*row, *(targets.get(outcome.name, np.nan) for outcome in spec.outcomes)], float)
    _ExamplesFile(source, spec).add(name, values, note)


class _ExamplesFile:
    def __init__(self, source: Source, spec: Spec) -> None:
        if source.file is None:
            raise WhyrankError(
                "examples cannot be added to rows that are written in the model file. "
                "Move them to a CSV file, and name it with `examples: FILE`."
            )
        self.source, self.spec, self.path = source, spec, source.file
        self.data = _content(self.path)
        text, encoding = decode(self.data, self.path, source.encoding)
        self.encoding = _without_bom(encoding, self.data)
        line_end = re.search(r"\r\n?|\n", text)
        self.line_end = line_end[0] if line_end else "\n"
        if not text.strip():
            self.data += self._header().encode(self.encoding if self.data else encoding)
        elif not text.endswith(("\r", "\n")):
            self.data += self.line_end.encode(self.encoding)
        self.layout = self._lay_out(self.data)
        self.values, marks = read_values(self.layout)
        grid = self.layout.grid
        usual = "," if grid.separator == ";" else "."
        self.mark = source.decimal or (marks.pop() if len(marks) == 1 else usual)
        if grid.footer:
            raise WhyrankError(
                f"{self.path}, row {grid.footer}: examples cannot be added after totals or notes. "
                "Delete them first."
            )
        # Rows may all end with more or fewer separators than the header does.
        rows = [
            cells for cells in Records(text.encode(), grid.separator, self.path) if any(map(str.strip, cells))
        ]
        self.width = len(rows[-1]) if len(grid.lines) else len(grid.header)

    def _lay_out(self, data: bytes) -> Layout:
        return lay_out(self.source, self.spec, examples=True, data=data)

    def _header(self) -> str:
        columns = [subject.column or subject.name for subject in subjects_of(self.spec, examples=True)]
        titles = dict.fromkeys([name_title(self.source, self.spec), *columns, self.source.note or "note"])
        separator = "\t" if self.path.suffix.lower() == ".tsv" else ";" if self.source.decimal == "," else ","
        return csv_text([list(titles)], separator, self.line_end)

    def add(self, name: str, values: Floats, note: str) -> None:
        layout = self.layout
        if note and layout.note is None:
            raise WhyrankError(f'{self.path}: there is no column for the note. Add one called "note".')
        cells = {layout.name: name, layout.note: note}
        for position, subject, value in zip(layout.positions, layout.subjects, values, strict=True):
            cells[position] = self._cell(subject, value)
        line = csv_text([[cells.get(p, "") for p in range(self.width)]], layout.grid.separator, self.line_end)
        try:
            data = self.data + line.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise WhyrankError(
                f"{self.path}: its encoding, {self.encoding}, has no {quoted(line[error.start])}. "
                "Save it as UTF-8."
            ) from None
        # One more row may change how the others are read, as when it shows another decimal mark.
        read, _ = read_values(self._lay_out(data))
        expected = np.vstack([self.values, values])
        if read.shape != expected.shape or not np.allclose(read, expected, equal_nan=True):
            raise WhyrankError(
                f"{self.path}: with {quoted(name)} added, the file would not be read back as it was meant. "
                "Give it another name, or declare the file's `decimal:` and `encoding:` in the model."
            )
        with replacing(self.path) as file:
            file.write(data)

    def _cell(self, subject: Criterion, number: float) -> str:
        value = subject.value(number)
        if value is None or isinstance(value, str):
            return value or ""
        text = repr(value).replace(".", self.mark)
        written = numeral(text)
        return f"{text}0" if written and written.doubtful else text  # 1.1250 cannot be taken for 1125


def _content(path: Path) -> bytes:
    """The file's bytes, and none where it has yet to be made."""
    data = read_bytes(path) if path.exists() else b""
    if is_workbook(data) or (not data and path.suffix.lower().startswith(".xls")):
        raise WhyrankError(
            f"{path}: examples cannot be added to a workbook without harm to its formulas and formats. "
            "Save it as CSV, and name that file in the model."
        )
    folder = path.resolve().parent
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise WhyrankError(
            f"{path}: cannot be written: it is read-only, or its folder is missing or read-only."
        )
    return data


def _without_bom(encoding: str, data: bytes) -> str:
    """The codec that continues `data`, where its own would start again with a byte order mark."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return f"{name}-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else f"{name}-le"
    return name
