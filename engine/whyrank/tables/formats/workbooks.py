"""xlsx workbooks. Calamine reads the values; what it does not tell is looked up in the sheet's XML."""

import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from operator import eq, ge, gt, le, lt, ne
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from whyrank.errors import WhyrankError, either, notify, plain, quoted
from whyrank.spec.spec import pick
from whyrank.tables.structure.raw import HEADER_ROWS, SYMBOLS, HeaderFinder, RawTable
from whyrank.tables.values.columns import ArrayColumn
from whyrank.tables.values.text import BadCell, Percent, as_text

MOST_UNPACKED = 500_000_000  # bytes
MOST_CELLS = 10_000_000  # of one sheet, from A1 to the last that holds something
PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}  # built into every workbook
MERGED = BadCell.of("", "this cell is merged with the one on its left. Unmerge them, and fill in each.")

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^<>=\]]*\]')  # a format's mere text, padding and colours
_CURRENCY = re.compile(rf"(?<![\[_*])[{SYMBOLS}]")  # "[$" only opens a name, and "_€" is padding
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *([^\]]+)\]")
_TESTS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}

_DAMAGE = (CalamineError, BadZipFile, ElementTree.ParseError, zlib.error, EOFError, OSError)
_ODD_PARTS = (KeyError, ValueError, RuntimeError)  # missing, malformed, or packed in an unknown way


def read_workbook(data: bytes, path: Path, sheet: str | None, find: HeaderFinder) -> RawTable:
    """The cells of the named sheet, or else of the one that shows the header best."""
    try:
        book = _Book(data)
        names = [pick("sheet", sheet, {name: name for name in book.sheets})] if sheet else book.visible
        found = {name: find(book.rows(name, HEADER_ROWS)) for name in names}
        if len(certain := [quoted(name) for name in found if found[name][0] == 1]) > 1:
            raise WhyrankError(
                f"the sheets {either(certain, 'and')} each have the model's columns. "
                "Choose one with `sheet:` beside the name of this file in the model."
            )
        sheet = max(found, key=lambda name: found[name][0])
        start = found[sheet][1]
        rows = book.rows(sheet, header=start)
    except WhyrankError as error:
        raise WhyrankError(f"{path}: {error}") from None
    except _DAMAGE + _ODD_PARTS:
        raise WhyrankError(
            f"{path}: this is no xlsx workbook, or it is damaged or has a password. Save it as xlsx or CSV."
        ) from None
    header = [as_text(cell) for cell in rows[start]] if rows else []
    columns = [
        ArrayColumn.of([row[position] for row in rows[start + 1 :]]) for position in range(len(header))
    ]
    several = len(book.sheets) > 1
    source = f"{path}, sheet {quoted(sheet)}" if several else str(path)
    if hidden := [
        str(row + 1) for row in book.hidden if start < row < len(rows) and any(map(as_text, rows[row]))
    ]:
        told = f"rows {either(hidden, 'and')} are" if hidden[1:] else f"row {hidden[0]} is"
        notify(f"{source}: {told} hidden, and read all the same. To leave a row out, delete it.")
    lines = np.arange(start + 2, len(rows) + 1)
    raw = RawTable(source, header, columns, lines, None, sheet if several else None, above=rows[:start])
    return replace(raw, currencies=[(*key, line) for key, line in book.currencies.items()])


class _Currency(str):
    """The symbol with which a format shows an amount."""


class _Book:
    def __init__(self, data: bytes) -> None:
        self.archive = ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in self.archive.infolist()) > MOST_UNPACKED:
            raise WhyrankError(f"unpacked, it is over the limit of {MOST_UNPACKED:,} bytes. Save it as CSV.")
        contents = self._part("xl/workbook.xml")
        targets = {link.get("Id"): link.attrib["Target"] for link in self._part("xl/_rels/workbook.xml.rels")}
        self.parts = {
            sheet.attrib["name"]: "xl/" + targets[link].removeprefix("/xl/")
            for sheet in contents.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        # Programs that write formulas without working them out ask for this, and put 0 meanwhile.
        self.uncalculated = any(
            c.get("fullCalcOnLoad") in ("1", "true") for c in contents.iterfind("{*}calcPr")
        )
        self.telling_styles = dict(self._telling_styles())
        self.hidden: list[int] = []  # rows of the sheet last opened
        self.currencies: dict[tuple[int, str], int] = {}  # by its column and symbol, the first line
        self.values = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self.values.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        self._opened: tuple[str, Any, list[tuple[int, int, Any]]] | None = None

    def rows(self, name: str, most: int | None = None, header: int = -1) -> list[list[Any]]:
        """The sheet's first rows, or all. A cell merged down from the `header` row is part of the header."""
        if not self._opened or self._opened[0] != name:
            marked = list(self._marked(name))  # first, since it refuses a sheet too large to load
            self._opened = name, self.values.get_sheet_by_name(name, load_merged_cells=True), marked
        _, sheet, marked = self._opened
        rows: list[list[Any]] = [
            [_no_value(cell.value) if type(cell) is CellError else cell for cell in row]
            for row in sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
        ]
        self.currencies = {}
        for row, column, mark in marked:
            if row < len(rows) and column < len(rows[row]):
                cell = rows[row][column]
                if isinstance(mark, BadCell):
                    rows[row][column] = mark
                elif isinstance(mark, _Currency):
                    if type(cell) in (int, float) and row > header:
                        self.currencies.setdefault((column, str(mark)), row + 1)
                elif type(cell) in (int, float) and _shows_percent(mark, cell):
                    rows[row][column] = Percent(plain(cell * 100))
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            for covered in rows[top : (min(header, bottom) if top <= header else bottom) + 1]:
                if left < len(covered) and as_text(rows[top][left]):
                    covered[left] = rows[top][left]  # a cell that spans rows speaks for each
                    covered[left + 1 : right + 1] = [MERGED] * len(covered[left + 1 : right + 1])
        return rows

    def _part(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.archive.read(name))

    def _telling_styles(self) -> Iterator[tuple[str, str]]:
        """By number, the format of each style that may show a percentage, or else its currency."""
        if "xl/styles.xml" not in self.archive.namelist():
            return
        styles = self._part("xl/styles.xml")
        formats = PERCENT_FORMATS | {
            own.attrib["numFmtId"]: own.get("formatCode", "")
            for own in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            code = formats.get(style.get("numFmtId", ""), "")
            if "%" in (format := _LITERAL.sub("", code)):
                yield str(number), format
            elif symbol := _CURRENCY.search(code):
                yield str(number), _Currency(symbol[0])

    def _marked(self, name: str) -> Iterator[tuple[int, int, Any]]:
        """The row and column of each formula that has no value, and of each percentage or currency."""
        self.hidden = []
        xml = self.archive.read(self.parts[name])
        size = re.search(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', xml[:5000])
        small = size and _column(size[1].decode()) * int(size[2]) <= MOST_CELLS
        if small and not self.telling_styles and not re.search(rb"[<:]f[ >]|hidden=.[1t]", xml):
            return
        row = width = 0
        for _, element in ElementTree.iterparse(io.BytesIO(xml)):
            if not element.tag.endswith("row"):
                continue
            row, column = int(element.get("r", row + 1)), 0
            self.hidden += [row - 1] * (element.get("hidden") in ("1", "true"))
            space = element.tag.removesuffix("row")
            for cell in element:
                column = _column(cell.get("r", "").rstrip("0123456789")) or column + 1
                if not len(cell):
                    continue
                width = max(width, column)
                if row * width > MOST_CELLS:
                    raise WhyrankError(
                        f"by row {row:,}, the sheet {quoted(name)} spans more than the limit of "
                        f"{MOST_CELLS:,} cells. Delete stray cells far from the table, or save it as CSV."
                    )
                formula, value = cell.find(f"{space}f"), cell.findtext(f"{space}v")
                pending = value == "0" and self.uncalculated if value else cell.get("t") != "str"
                if formula is not None and pending:
                    yield row - 1, column - 1, _no_value(f"={formula.text or ''}")
                elif format := self.telling_styles.get(cell.get("s", "0")):
                    yield row - 1, column - 1, format
            element.clear()


def _no_value(shown: str) -> BadCell:
    advice = "Mend it, or open the workbook in a spreadsheet and save it."
    return BadCell.of(shown, f"its formula has no value ({shown}). {advice}")


def _shows_percent(format: str, number: float) -> bool:
    """A format's first section that fits shows the number: by its own condition, or else by the sign."""
    *sections, last = [section for section in format.split(";")[:3] if "@" not in section] or [""]
    by_sign = [number > 0, number < 0] if len(sections) == 2 else [number >= 0]
    for section, fits in zip(sections, by_sign, strict=False):
        if _TESTS[found[1]](number, float(found[2])) if (found := _CONDITION.search(section)) else fits:
            return "%" in section
    found = _CONDITION.search(last)
    return "%" in last and (not found or _TESTS[found[1]](number, float(found[2])))


def _column(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
