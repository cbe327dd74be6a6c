"""The located document that both readers give, and the faults found in it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

from whyrank.errors import WhyrankError, quoted
from whyrank.language import limits
from whyrank.spec import Spec

Address = tuple[str | int, ...]  # the keys and positions that lead to a value
TABLES = (("alternatives",), ("learn", "examples"))
PATHS = (("templates",), *TABLES, *((*table, "file") for table in TABLES))
EXCERPT = 100  # characters of a line shown with a fault


@dataclass(frozen=True)
class Place:
    file: Path
    line: int = 0  # 0 where the document has no text, as in a saved model
    column: int = 1
    width: int = 1
    text: str = ""  # of the whole line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else str(self.file)

    def marked(self) -> str:
        """The line, with this place marked under it."""
        start = max(0, self.column - EXCERPT // 2) if len(self.text) > EXCERPT else 0
        shown, offset = self.text[start : start + EXCERPT].replace("\t", " "), self.column - 1 - start
        marks = "^" * max(1, min(self.width, len(shown) - offset))
        return f"\n{self.line:>5} | {shown}\n      | {' ' * offset}{marks}" if self.line else ""


@dataclass(frozen=True)
class Node:
    """Text, a list or a mapping, with where it and its key were written."""

    value: "str | list[Node] | dict[str, Node]"
    place: Place
    key: Place | None = None

    @classmethod
    def of(cls, data: Any, place: Place) -> "Node":
        if isinstance(data, Mapping):
            return cls({key: cls.of(value, place) for key, value in data.items()}, place)
        return cls([cls.of(item, place) for item in data] if isinstance(data, list) else str(data), place)

    @property
    def entries(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value

    def at(self, address: Address) -> "Node":
        """The value at this address or, where it was not written, the nearest around it."""
        node = self
        for step in address:
            if isinstance(step, str):
                node = node.entries.get(step, node)
            elif isinstance(node.value, list) and step < len(node.value):
                node = node.value[step]
        return node

    def moved(self, folder: Path, address: Address = ()) -> "Node":
        """A document, with its paths relative to another folder."""
        if isinstance(self.value, str) and self.value and address in PATHS:
            target = (self.place.file.parent / self.value).resolve()
            return replace(self, value=Path(os.path.relpath(target, folder.resolve())).as_posix())
        entries = {key: node.moved(folder, (*address, key)) for key, node in self.entries.items()}
        return replace(self, value=entries or self.value)

    def over(self, base: "Node") -> "Node":
        """Merged key by key with what it extends. Lists are replaced whole."""
        if not (isinstance(self.value, dict) and isinstance(base.value, dict)):
            return self
        own = {k: node.over(base.value[k]) if k in base.value else node for k, node in self.value.items()}
        return replace(self, value=base.value | own)


@dataclass(frozen=True)
class Declaration:
    """A checked model, with the merged document that it came from and every file that it names."""

    spec: Spec
    document: Node
    files: tuple[Path, ...] = ()


@dataclass
class Faults:
    """Collects faults, so that all are reported at once."""

    found: list[tuple[Place, str]] = field(default_factory=list)
    unread: set[tuple[Path, int]] = field(default_factory=set)  # lines whose syntax is at fault

    def add(self, place: Place, message: str) -> None:
        if (place.file, place.line) not in self.unread:
            self.found.append((place, message))
        if len(self.found) > limits.FAULTS:  # each costs a search for the nearest name
            raise self.error()

    def stop(self, place: Place, message: str) -> NoReturn:
        """Add a fault past which nothing can be read."""
        self.found.append((place, message))
        raise self.error()

    def error(self) -> WhyrankError:
        found = sorted(dict.fromkeys(self.found), key=lambda f: (str(f[0].file), f[0].line, f[0].column))
        told = [f"{place}: {message}{place.marked()}" for place, message in found[: limits.FAULTS]]
        if len(found) > 1:
            told.append(
                "There are more faults." if len(self.found) > limits.FAULTS else f"{len(found)} faults."
            )
        return WhyrankError("\n\n".join(told))

    def mapping(self, entries: Iterable[tuple[str, Node]]) -> dict[str, Node]:
        """Entries by key, where a key may stand only once."""
        seen: dict[str, Node] = {}
        for key, node in entries:
            if (first := seen.setdefault(key, node)) is not node:
                here, there = node.key or node.place, first.key or first.place
                lines = f"on line {there.line} and on line {here.line}"
                self.add(here, f"{quoted(key)} is declared twice, {lines}. Keep one.")
        return seen
