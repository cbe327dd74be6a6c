"""What the checks of one document share: its values, and the faults found so far."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError

from whyrank.errors import quoted, unknown
from whyrank.language.document import Address, Faults, Node
from whyrank.language.schema import Entry, ModelFile
from whyrank.language.values import described

T = TypeVar("T")
SHAPES = {"list_type": "a list such as [a, b]", "string_type": "text"}


class Checker:
    def __init__(self, document: Node, faults: Faults) -> None:
        self.document, self.faults = document, faults
        self.faulty: set[Address] = set()  # every address with a fault at or under it
        self.file = self._shaped(document.plain())
        self._check_keys(self.file, ())

    def fault(self, address: Address, message: str, *, on_key: bool = False) -> None:
        node = self.document.at(address)
        self.faults.add(node.key if node.key and (on_key or node.entries) else node.place, message)
        self.taint(address)

    def taint(self, address: Address) -> None:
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
            self.fault(address, unknown(kind, name, known), on_key=on_key)
        return name in known

    def read(self, address: Address, reader: Callable[[str], T], text: str) -> T | None:
        try:
            return reader(text)
        except ValueError as error:
            self.fault(address, str(error), on_key=True)
            return None

    def _shaped(self, data: Any) -> ModelFile:
        """The document as typed values, less those that are at fault, so that the rest is checked too."""
        while True:
            try:
                return ModelFile.model_validate(data)
            except ValidationError as invalid:
                errors = invalid.errors()
            for error in errors:
                expected = SHAPES.get(error["type"], "keys with values, such as {key: value}")
                message = f"found {described(error['input'])}, but expected {expected}."
                if error["type"] == "string_type" and isinstance(error["input"], dict):
                    message += " Put all of a text that holds a colon or braces in 'single quotes'."
                self.fault(error["loc"], str(error.get("ctx", {}).get("error", message)))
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
                self.fault((*address, name), message, on_key=True)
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
