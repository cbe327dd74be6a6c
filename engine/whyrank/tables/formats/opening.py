"""From a file of any kind to the rows that are its table."""

from collections.abc import Collection, Sequence

import numpy as np

from whyrank.files import decode, read_bytes
from whyrank.language.values import folded
from whyrank.spec import Source
from whyrank.tables.formats.delimited import read_delimited
from whyrank.tables.structure.headers import Header, declared_header
from whyrank.tables.structure.margins import check_above, trim
from whyrank.tables.structure.raw import HeaderFinder, RawTable
from whyrank.tables.values.columns import ArrayColumn


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # zipped, or of the older kind


def open_table(
    source: Source, wanted: Sequence[Sequence[str]], data: bytes | None = None, labels: Collection[str] = ()
) -> RawTable:
    """A file or rows written in the model. `wanted` gives, for each column needed, what it may be called.

    In the model, `null` and `~` are empty cells unless they are among the `labels`.
    """
    if not source.file:
        return _inline(source, wanted, {"null", "~"} - set(labels))
    raw = open_file(source, declared_header(wanted), data)
    if raw.above:
        check_above(raw, [at for at in Header(raw.header, raw.source).match(wanted) if at is not None])
    return raw


def open_file(source: Source, find: HeaderFinder, data: bytes | None = None) -> RawTable:
    """`data` stands for the content of the source's file."""
    assert source.file
    data = read_bytes(source.file) if data is None else data
    if is_workbook(data):
        from whyrank.tables.formats.workbooks import read_workbook  # slow to import, and seldom needed

        return trim(read_workbook(data, source.file, source.sheet, find))
    data = _as_utf8(decode(data, source.file, source.encoding)[0], data)
    return trim(read_delimited(data, source.file, find))


def _as_utf8(text: str, data: bytes) -> bytes:
    """A long table in ASCII is not copied."""
    return data if text.isascii() and len(text) == len(data) else text.encode(errors="replace")


def _inline(source: Source, wanted: Sequence[Sequence[str]], empty: Collection[str]) -> RawTable:
    """Rows written in the model file, each of which may call a column by any of its titles."""
    places = source.places or [f"the model:{number + 1}" for number in range(len(source.rows))]
    spelt: dict[str, str] = {}
    rows = []
    for place, row in zip(places, source.rows, strict=True):
        header = Header(list(row), place)
        named = {
            header.cells[at]: called[0]
            for called, at in zip(wanted, header.require(wanted, "value for"), strict=True)
        }
        rows.append(
            {
                named.get(key) or spelt.setdefault(folded(key), key): cell
                for key, cell in row.items()
                if cell not in empty
            }
        )
    keys = list(dict.fromkeys([*(called[0] for called in wanted if rows), *spelt.values()]))
    columns = [ArrayColumn.of([row.get(key) for row in rows]) for key in keys]
    lines = np.array([int(place.rpartition(":")[2]) for place in places], np.intp)
    return RawTable(
        places[0].rpartition(":")[0] if places else "the model", keys, columns, lines, places=places
    )
