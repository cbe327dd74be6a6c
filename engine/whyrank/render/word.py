"""Blocks of prose and tables, laid out as a Word document."""

import io
import re
import zipfile
from collections.abc import Iterable
from datetime import datetime

from docx import Document
from docx.document import Document as WordDocument
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Pt

from whyrank.escaping import escape_controls
from whyrank.render.layout import Block, Grid

WIDTH = 16.0  # of the text on an A4 page, in centimetres
LABELS = 5.5  # of a table's first column


def word(title: str, blocks: Iterable[Block], language: str) -> bytes:
    """A .docx file in Word's built-in styles, so that a house template can restyle it."""
    document = Document()
    about, page, normal = document.core_properties, document.sections[0], document.styles["Normal"]
    about.title, about.author, about.comments = _legal(title)[:255], "", ""
    about.created = about.modified = datetime(1980, 1, 1)
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm((21 - WIDTH) / 2)
    normal.font.name, normal.font.size = "Calibri", Pt(11)
    for setting in document.styles.element.iter(qn("w:lang")):
        setting.set(qn("w:val"), language)
    document.add_heading(_legal(title), 1)
    for block in blocks:
        if isinstance(block, Grid):
            _add_table(document, block)
        else:
            style = {"heading": "Heading 2", "item": "List Bullet"}.get(block.kind)
            document.add_paragraph(_legal(block.text), style)
    document.save(saved := io.BytesIO())
    return _undated(saved)


def _add_table(document: WordDocument, grid: Grid) -> None:
    table = document.add_table(0, len(grid.header), "Light List Accent 1")
    widths = [LABELS, *[(WIDTH - LABELS) / max(len(grid.header) - 1, 1)] * (len(grid.header) - 1)]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    for texts in [grid.header, *zip(*grid.columns, strict=True)]:
        for cell, text, align in zip(table.add_row().cells, texts, grid.align, strict=True):
            cell.text = _legal(text)
            cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if align == ">" else None
    document.add_paragraph()


def _legal(text: str) -> str:
    """XML can hold neither control characters nor these two."""
    return re.sub("[\ufffe\uffff]", "\ufffd", escape_controls(text))


def _undated(saved: io.BytesIO) -> bytes:
    """The same archive with a fixed date on its members, so that the same letter gives the same bytes."""
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(data := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return data.getvalue()
