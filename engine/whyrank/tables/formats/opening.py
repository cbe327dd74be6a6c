"""From a file of any kind to the rows that are its table."""

from whyrank.files import as_utf8, read_bytes
from whyrank.spec import Source
from whyrank.tables.formats.delimited import read_delimited
from whyrank.tables.structure.grid import HeaderFinder, RawTable
from whyrank.tables.structure.margins import trim


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # zipped, or of the older kind


def open_file(source: Source, find: HeaderFinder, data: bytes | None = None) -> RawTable:
    """`data` stands for the content of the source's file."""
    assert source.file
    data = read_bytes(source.file) if data is None else data
    if is_workbook(data):
        from whyrank.tables.formats.workbooks import read_workbook

        return trim(read_workbook(data, source.file, source.sheet, find))
    data = as_utf8(data, source.file, source.encoding)
    return trim(read_delimited(data, source.file, find))
