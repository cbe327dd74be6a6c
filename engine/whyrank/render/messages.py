"""Messages: what a text says, before a language words it."""

from typing import Any


class Message:
    """A sentence or a phrase. Its `kind` names the block of a `messages*.j2` file that words it.

    The slots hold plain data, other messages or lists of them. None is worded as nothing.
    """

    __slots__ = ("kind", "slots")

    def __init__(self, kind: str, /, **slots: Any) -> None:
        self.kind, self.slots = kind, slots

    def __repr__(self) -> str:
        return f"Message({self.kind!r}, **{self.slots!r})"


Sentences = list[Message | None]
