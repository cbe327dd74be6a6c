"""Reading text, and writing files whole or not at all."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from whyrank.errors import WhyrankError, quoted


def read_bytes(path: Path, limit: int = -1) -> bytes:
    """The file's content, refused past `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1 if limit >= 0 else -1)
    except OSError as error:
        raise WhyrankError(f"{path}: cannot be read: {error.strerror}.") from None
    if 0 <= limit < len(data):
        raise WhyrankError(f"{path}: the file is larger than the limit of {limit:,} bytes.")
    return data


def decode(data: bytes, path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text, with no byte order mark, and the encoding that it came in."""
    if encoding is None:
        from charset_normalizer import from_bytes

        # Text that is valid UTF-8 is never meant as Windows-1252, however odd a table of signs may look.
        matches = from_bytes(
            data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, preemptive_behaviour=False
        )
        if not matches:
            raise WhyrankError(
                f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. "
                "Save it as UTF-8 or, for a table, name its `encoding:` in the model."
            )
        encoding = min((match.encoding for match in matches), key="cp1252".__eq__)
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise WhyrankError(
            f"{path}: unknown encoding {quoted(encoding)}. Expected a name such as cp1250 or shift_jis."
        ) from None
    except ValueError:
        raise WhyrankError(f"{path}: this is not text in {encoding}. Save it as UTF-8.") from None


def as_utf8(data: bytes, path: Path, encoding: str | None = None) -> bytes:
    """The same text in UTF-8, with no byte order mark. A long table is not copied without need."""
    if encoding is None and data.isascii():
        return data
    return decode(data, path, encoding)[0].encode(errors="replace")


def read_text(path: Path, limit: int = -1) -> str:
    """The file's text, with no byte order mark and with line feeds alone."""
    text, _ = decode(read_bytes(path, limit), path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete, and never that of an input."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:40]}.{os.urandom(4).hex()}.part"
    try:
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise WhyrankError(f"{path}: this file is an input and would be lost. Choose another name.")
        if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
            with path.open("wb") as file:
                yield file
            return
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise WhyrankError(f"{path}: cannot be written: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
