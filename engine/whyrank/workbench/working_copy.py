"""A model file's text while it is being edited: its history, and how it stands to the file on disk."""

import codecs
import re
from collections.abc import Mapping
from difflib import SequenceMatcher, unified_diff
from itertools import pairwise
from pathlib import Path

from whyrank.errors import WhyrankError
from whyrank.files import decode, locked, read_bytes, replacing
from whyrank.language import limits

LINE_END = re.compile(r"\r\n?|\n")
MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
STEPS = 500  # that can be undone


class WorkingCopy:
    """Its text has line feeds alone. Saving restores the file's own line ends and encoding."""

    def __init__(self, path: Path, draft: str | None = None, left_out: Mapping[str, str] = {}) -> None:
        """`draft` is the text of a file that is not there yet, and `left_out` why it omits some columns."""
        self.path, self.left_out = path, left_out
        self._base = None if draft is not None else read_bytes(path, limits.BYTES)  # as last read or written
        self._steps, self._at = [self.saved_text if draft is None else draft], 0
        self._gesture: str | None = None
        self._loaded = 0  # the steps before this one were made on an earlier state of the file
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
    def predates_file(self) -> bool:
        """Whether the text lacks a change that has since been made on disk."""
        return self._at < self._loaded

    @property
    def changed_on_disk(self) -> bool:
        return self._on_disk() != self._base

    def change(self, text: str, gesture: str | None = None) -> None:
        """The changes of one `gesture`, such as a drag or a run of typing, are undone together."""
        if text != self.text:
            kept = self._at + (gesture is None or gesture != self._gesture)
            self._loaded = (kept + 1 if self.predates_file else self._loaded) - (kept == STEPS)
            self._steps = [*self._steps[:kept], text][-STEPS:]
            self._gesture, self._at = gesture, len(self._steps) - 1
            self.revision += 1

    def step(self, by: int) -> None:
        """Undo with -1, and redo with 1."""
        if 0 <= self._at + by < len(self._steps):
            self._gesture, self._at = None, self._at + by
            self.revision += 1

    def reload(self) -> None:
        """Take the file as it is now, and then unsaved changes that touch other lines. Undo goes back."""
        old, mine = self.saved_text, self.text
        self._base = self._on_disk()
        if self._base is not None:
            self.change(self.saved_text)
            self._loaded = self._at
            self.change(_merged(old, mine, self.text) or self.text)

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
        self._base, self._gesture, self._loaded = data, None, min(self._loaded, self._at)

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


def _merged(old: str, mine: str, theirs: str) -> str | None:
    """A three-way merge by lines, or None where both changed the same ones."""
    lines, changes = old.split("\n"), set()
    for new in (mine.split("\n"), theirs.split("\n")):
        opcodes = SequenceMatcher(None, lines, new).get_opcodes()
        changes |= {(start, end, tuple(new[a:b])) for kind, start, end, a, b in opcodes if kind != "equal"}
    if any(later[0] < earlier[1] or later[0] == earlier[0] for earlier, later in pairwise(sorted(changes))):
        return None
    for start, end, own in sorted(changes, reverse=True):
        lines[start:end] = own
    return "\n".join(lines)
