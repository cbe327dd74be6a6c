"""A model file's text while it is being edited: its history, and how it stands to the file on disk."""

import codecs
import re
from collections.abc import Sequence
from difflib import SequenceMatcher, unified_diff
from pathlib import Path

from whyrank.errors import WhyrankError
from whyrank.files import decode, locked, read_bytes, replacing
from whyrank.language import limits

LINE_END = re.compile(r"\r\n?|\n")
MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
STEPS = 500  # that can be undone


class WorkingCopy:
    """Its text has line feeds alone. Saving restores the file's own line ends and encoding."""

    def __init__(self, path: Path, draft: str | None = None, remarks: Sequence[str] = ()) -> None:
        """`draft` is the text of a file that is not there yet, and `remarks` are on how it was made."""
        self.path, self.remarks = path, remarks
        self._base = None if draft is not None else read_bytes(path, limits.BYTES)  # as last read or written
        self._steps, self._at = [self.saved_text if draft is None else draft], 0
        self._gesture: str | None = None
        self.revision = 0  # rises with every change of the text

    @property
    def text(self) -> str:
        return self._steps[self._at]

    @property
    def saved_text(self) -> str:
        return LINE_END.sub("\n", self._decoded()[0])

    @property
    def unsaved(self) -> bool:
        return self.text != self.saved_text

    @property
    def can_undo(self) -> bool:
        return self._at > 0

    @property
    def can_redo(self) -> bool:
        return self._at < len(self._steps) - 1

    @property
    def changed_on_disk(self) -> bool:
        return self._on_disk() != self._base

    def change(self, text: str, gesture: str | None = None) -> None:
        """The changes of one `gesture`, such as a drag or a run of typing, are undone together."""
        if text != self.text:
            kept = self._at + (gesture is None or gesture != self._gesture)
            self._steps = [*self._steps[:kept], text][-STEPS:]
            self._gesture, self._at = gesture, len(self._steps) - 1
            self.revision += 1

    def step(self, by: int) -> None:
        """Undo with -1, and redo with 1."""
        if 0 <= self._at + by < len(self._steps):
            self._gesture, self._at = None, self._at + by
            self.revision += 1

    def reload(self) -> None:
        """Take the file as it is now. Undo brings back the text that it replaces."""
        self._base = self._on_disk()
        if self._base is not None:
            self.change(self.saved_text)

    def difference(self) -> list[str]:
        """What saving would change, as the lines of a unified diff."""
        return list(unified_diff(self.saved_text.splitlines(), self.text.splitlines(), n=2, lineterm=""))[2:]

    def save(self) -> None:
        data = self._encoded()
        with locked(self.path):
            if self.changed_on_disk:
                raise WhyrankError(f"{self.path}: this file has changed on disk, and was not overwritten.")
            with replacing(self.path) as file:
                file.write(data)
        self._base, self._gesture = data, None

    def _on_disk(self) -> bytes | None:
        return read_bytes(self.path, limits.BYTES) if self.path.exists() else None

    def _decoded(self) -> tuple[str, str]:
        return decode(self._base, self.path) if self._base else ("", "utf-8")

    def _encoded(self) -> bytes:
        """Lines that did not change keep their own ends, even where the file mixes them."""
        old, encoding = self._decoded()
        ends, lines = LINE_END.findall(old), self.text.split("\n")
        new = [max(ends, key=["\n", "\r", "\r\n"].index, default="\n")] * (len(lines) - 1)
        if len(set(ends)) > 1:
            matcher = SequenceMatcher(None, LINE_END.split(old)[:-1], lines[:-1])
            for _, start, end, first, last in matcher.get_opcodes():
                if end - start == last - first:
                    new[first:last] = ends[start:end]
        text = "".join(line + end for line, end in zip(lines, [*new, ""], strict=True))
        mark = next((mark for mark in MARKS if (self._base or b"").startswith(mark)), b"")
        try:
            return mark + text.encode(MARKS.get(mark, encoding))
        except UnicodeEncodeError:  # a character that the file's old encoding lacks
            return text.encode(errors="replace")
