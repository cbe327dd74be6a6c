"""What the checks of one document share: its values, and the faults found so far."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from whyrank.errors import quoted, unknown
from whyrank.language.document import Address, Node
from whyrank.language.faults import Faults, Place
from whyrank.language.schema import Entry, ModelFile
from whyrank.language.values import unexpected

T = TypeVar("T")
SHAPES = {"list_type": "a list such as [a, b]", "string_type": "text"}
QUOTE = "Put all of a text that holds a colon or braces in 'single quotes'."


class Checker:
    def __init__(self, document: Node, faults: Faults) -> None:
        self.document, self.faults = document, faults
        self.faulty: set[Address] = set()  # every address with a fault at or under it
        self.file = self._validated(document.plain())
        self._check_keys(self.file, ())

    def place(self, address: Address, on_key: bool = False) -> Place:
        node = self.document.at(address)
        return node.key if node.key and (on_key or node.entries) else node.place

    def fault(
        self, address: Address, message: str, expected: Iterable[str] = (), *, on_key: bool = False
    ) -> None:
        self.faults.add(self.place(address, on_key), message, expected)
        self.mark_faulty(address)

    def notice(self, address: Address, message: str, *, on_key: bool = False) -> None:
        self.faults.notice(self.place(address, on_key), message)

    def is_typed(self, address: Address) -> bool:
        """Whether it comes from a file's text. What a saved model holds was accepted once, and stays so."""
        return self.place(address).text is not None

    def mark_faulty(self, address: Address) -> None:
        self.faulty.update(address[:end] for end in range(1, len(address) + 1))

    def lacks(self, address: Address, message: str) -> None:
        """A fault of omission, unless what is missing was written and is at fault already."""
        if address not in self.faulty:
            self.fault(address, message, on_key=True)

    def names(self, *sections: str) -> list[str]:
        """Those declared in these sections, sound or not."""
        entries = self.document.entries
        return [name for section in sections if section in entries for name in entries[section].entries]

    def knows(
        self, address: Address, kind: str, name: str, known: Collection[str], *, on_key: bool = False
    ) -> bool:
        if name not in known:
            self.fault(address, unknown(kind, name, known), known, on_key=on_key)
        return name in known

    def read(self, address: Address, reader: Callable[[str], T], text: str) -> T | None:
        try:
            return reader(text)
        except ValueError as error:
            self.fault(address, str(error), getattr(error, "expected", ()), on_key=True)
            return None

    def _validated(self, data: Any) -> ModelFile:
        """The document as typed values, less those that are at fault, so that the rest is checked too."""
        while True:
            try:
                return ModelFile.model_validate(data)
            except ValidationError as invalid:
                errors = invalid.errors()
            for error in errors:
                expected = SHAPES.get(error["type"], "keys with values, such as {key: value}")
                advice = QUOTE if error["type"] == "string_type" and isinstance(error["input"], dict) else ""
                cause = error.get("ctx", {}).get("error") or unexpected(error["input"], expected, advice)
                self.fault(error["loc"], str(cause), getattr(cause, "expected", ()))
            for holder, name in [_holder(data, error["loc"]) for error in errors]:
                with suppress(KeyError):
                    del holder[name]

    def _check_keys(self, value: object, address: Address) -> None:
        if isinstance(value, Entry):
            known = type(value).model_fields
            for name in value.model_extra or ():
                message = unknown("key", name, known)
                if ":" in name:
                    message = f"{quoted(name)} needs a space after its colon."
                self.fault((*address, name), message, known, on_key=True)
            value = {name: getattr(value, name) for name in value.model_fields_set if name in known}
        if isinstance(value, dict):
            for name, inner in value.items():
                self._check_keys(inner, (*address, name))


def _holder(data: dict[str, Any], address: Address) -> tuple[dict[str, Any], str]:
    """The innermost mapping and key on the way to an address."""
    name = str(address[0])
    for step in address[1:]:
        if not isinstance(data[name], dict) or step not in data[name]:
            break
        data, name = data[name], str(step)
    return data, name
