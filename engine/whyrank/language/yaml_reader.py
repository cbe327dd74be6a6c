"""YAML text to a located document, with every scalar left as it was typed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from whyrank.language import limits
from whyrank.language.document import Faults, Node, Place
from whyrank.language.limits import TOO_DEEP

# What the parser's complaints mean to someone who typed the file.
ADVICE = {
    "mapping values are not allowed": "a colon cannot stand here. Check this line's indentation and that the "
    "line above ends its key with a colon, or put the text in quotes.",
    "could not find expected ':'": "this key needs a colon and a space after it.",
    "expected ',' or ']'": "this list needs commas between its items and a closing ]. Put text with "
    "punctuation in quotes.",
    "expected ',' or '}'": "these braces need commas between their entries and a closing }. Put text with "
    "punctuation in quotes.",
    "expected key": "this does not line up with the entries above it. Indent entries of one kind alike "
    "(a tab is 4 spaces), and put quotes around a whole text or none of it.",
    "expected '-' indicator": "this does not line up with the list above it. Start each item with a dash, "
    "and put quotes around a whole item or none of it.",
    "cannot start any token": 'a value cannot start with this character. Put it in quotes, as in "%".',
    "document start": "this line stands outside the model. Indent it like the others, or check the last.",
    "nesting depth": TOO_DEEP,
    "end of stream": "this quote is never closed.",
}
OPENED_EARLIER = ("expected ','", "could not find", "end of stream")


def read_yaml(text: str, file: Path, faults: Faults) -> Node:
    # YAML forbids the tabs and hard spaces that editors and pasting put in indentation.
    text = re.sub(r"(?m)^[ \t\xa0]+", lambda indent: indent[0].replace("\xa0", " ").expandtabs(4), text)
    text = text.replace(":\xa0", ": ")
    reader = _Reader(text, file, faults)
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        problem = error.problem or ""
        earlier = any(words in problem for words in OPENED_EARLIER)
        mark = (earlier and error.context_mark) or error.problem_mark
        advice = [advice for words, advice in ADVICE.items() if words in problem]
        faults.stop(reader.place(mark), advice[0] if advice else f"this is not valid YAML: {problem}.")
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n")
        place = Place(file, line + 1, text=reader.lines[line])
        faults.stop(place, "this line holds a control character. Remove it.")


class _Reader:
    """Builds nodes from the parser's events, so that depth and aliases are bounded as they come."""

    def __init__(self, text: str, file: Path, faults: Faults) -> None:
        self.events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)
        self.lines, self.file, self.faults = text.split("\n"), file, faults
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # with its count of values, and its height
        self.values = self.aliased = self.deepest = 0

    def place(self, start: Any, width: int = 1) -> Place:
        line = min(start.line, len(self.lines) - 1)
        return Place(self.file, line + 1, start.column + 1, width, self.lines[line])

    def document(self) -> Node:
        roots = [self.node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        roots = [root for root in roots if root.value]
        if len(roots) > 1:
            self.faults.stop(roots[1].place, "a second document starts here. Remove the --- above it.")
        return roots[0] if roots else Node({}, Place(self.file))

    def node(self, event: Any, depth: int) -> Node:
        place = self.place(event.start_mark, event.end_mark.index - event.start_mark.index)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event.anchor or "", place, depth)
        before, deepest, self.deepest = self.values, self.deepest, 0
        self.count(1 + len(getattr(event, "value", "")) // 10, depth, place)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, place)
        else:
            items = []
            while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
                items.append(self.node(inner, depth + 1))
            node = Node(self.mapping(items) if isinstance(event, yaml.MappingStartEvent) else items, place)
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - before, self.deepest - depth
        self.deepest = max(deepest, self.deepest)
        return node

    def count(self, values: int, depth: int, place: Place) -> None:
        self.values, self.deepest = self.values + values, max(self.deepest, depth)
        if depth > limits.NESTING:
            self.faults.stop(place, TOO_DEEP)

    def alias(self, anchor: str, place: Place, depth: int) -> Node:
        if anchor not in self.anchors:
            self.faults.stop(place, f"no value above is marked &{anchor}. Mark one, or put this in quotes.")
        node, values, height = self.anchors[anchor]
        self.count(values, depth + height, place)
        self.aliased += values
        if self.aliased > limits.ALIASED:
            self.faults.stop(place, f"aliases copy more than the limit of {limits.ALIASED:,} values.")
        return node

    def mapping(self, items: list[Node]) -> dict[str, Node]:
        inherited: dict[str, Node] = {}
        entries = []
        for key, value in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key.value, str):
                self.faults.add(key.place, "a key must be plain text. Put text with brackets in quotes.")
            elif key.value == "<<":
                for base in value.value if isinstance(value.value, list) else [value]:
                    inherited = base.entries | inherited
            else:
                entries.append((key.value, replace(value, key=key.place)))
        return inherited | self.faults.mapping(entries)
