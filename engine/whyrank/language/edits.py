"""One value of a model's text changed in place, so that comments, order and layout survive.

Each way of making the change is a splice: some characters replaced by others. The first splice whose result
reads back as the same document, but for that value, is taken. So no edit can change anything else.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from whyrank.errors import WhyrankError, quoted
from whyrank.language.document import Node
from whyrank.language.faults import Faults, Place
from whyrank.language.reading import is_dsl, read_document
from whyrank.language.syntax.parsing import spelt
from whyrank.language.writing import dsl_features, dsl_names, dsl_statements, dsl_value, yaml_value

Keys = tuple[str, ...]
Value = str | list[str] | dict[str, Any] | None


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, path: Path, keys: Keys, value: Value) -> str:
    """The text of the model file at `path`, with `value` at these keys or, for None, with nothing there.

    A value that the text lacks, as one that comes through `extends`, is added to it.
    """
    document = _read(text, path)
    wanted = _meaning(
        _with_parts(document).updated(keys, None if value is None else Node.of(value, document.place))
    )
    if wanted == _meaning(document):
        return text
    if keys[::2] == ("concepts", "parts") and (concept := document.get(keys[:2])) and concept.items:
        keys = keys[:2]
    splices = _dsl_splices if is_dsl(path) else _yaml_splices
    for start, end, new in splices(text, document, keys, value):
        with suppress(WhyrankError):
            if _meaning(_read(result := text[:start] + new + text[end:], path)) == wanted:
                return result
    raise WhyrankError(f"{path}: {quoted(keys[-1])} cannot be changed without changing more. Edit the text.")


def _read(text: str, path: Path) -> Node:
    document = read_document(path, faults := Faults(), text)
    if faults.found:
        raise faults.error()
    return document


def _with_parts(document: Node) -> Node:
    """With each concept that is a bare list written out."""
    for name, concept in (document.get(("concepts",)) or Node({}, document.place)).entries.items():
        if concept.items:
            document = document.updated(("concepts", name), Node({"parts": concept}, concept.place))
    return document


def _meaning(document: Node) -> Any:
    """Plain values, in which what is empty is not there."""

    def filled(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: inner for key, held in value.items() if (inner := filled(held))}

    return filled(_with_parts(document).plain())


def _nested(keys: Keys, value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _deepest(document: Node, keys: Keys) -> tuple[Node, Keys]:
    """The innermost value on the way to these keys that was written, and the keys that are left."""
    while keys and keys[0] in document.entries:
        document, keys = document.entries[keys[0]], keys[1:]
    return document, keys


def _line_end(text: str, offset: int) -> int:
    return end if (end := text.find("\n", offset)) >= 0 else len(text)


def _removals(text: str, start: int, end: int) -> Iterator[Splice]:
    """Of an entry with a comma beside it, with its lines, or alone."""
    if after := re.match(r"[ \t]*,[ \t]*", text[end:]):
        yield Splice(start, end + after.end(), "")
    if before := re.search(r",\s*\Z", text[:start]):
        yield Splice(before.start(), end, "")
    first = text.rfind("\n", 0, start) + 1
    if not text[first:start].strip() and not text[end : _line_end(text, end)].strip():
        yield Splice(first, _line_end(text, end) + 1, "")
    yield Splice(start, end, "")


def _last_end(node: Node) -> int:
    """Where the last of a mapping's values ends."""
    return max(inner.place.end for inner in node.entries.values())


def _yaml_splices(text: str, document: Node, keys: Keys, value: Value) -> Iterator[Splice]:
    node, rest = _deepest(document, keys)
    start, end = node.place.start, node.place.end
    new = yaml_value(_nested(rest, value))
    if value is None:
        yield from _removals(text, (node.key or node.place).start, end)
    elif node is document and not node.entries:
        yield Splice(len(text), len(text), f"\n{new[1:-1]}\n")
    elif not (rest and node.entries):
        if rest and node.items:  # a concept that is a bare list
            new = f"{{parts: {node.place.typed}, {new[1:]}"
        yield Splice(start, end, new if end > start else f" {new}")
        yield Splice(start, end, f"  {new}")  # for a block that stood no deeper than its key
    elif node.place.typed.endswith("}") and re.match(r"(&\S+\s*)?{", node.place.typed):
        yield Splice(_last_end(node), _last_end(node), f", {new[1:-1]}")
        yield Splice(end - 1, end - 1, f", {new[1:-1]}")
    else:
        last: Place = max(
            (inner.key or inner.place for inner in node.entries.values()), key=lambda key: key.start
        )
        indent = text[text.rfind("\n", 0, last.start) + 1 : last.start]
        at = _line_end(text, end - 1)
        yield Splice(at, at, f"\n{indent}{new[1:-1]}")


def _dsl_splices(text: str, document: Node, keys: Keys, value: Value) -> Iterator[Splice]:
    node, rest = _deepest(document, keys)
    start, end = node.place.start, node.place.end
    if value is None:
        yield from _removals(text, min(start, (node.key or node.place).start), end)
        if before := re.search(r"(?i)weights\s+\Z", text[: (node.key or node.place).start]):
            yield from _removals(text, before.start(), end)
        return
    if not rest:
        yield Splice(start, end, dsl_value(value))
        if isinstance(value, list):
            yield Splice(start, end, dsl_names(value))
            yield Splice(start, end, " to ".join(map(spelt, value)))
        return
    added = _nested(rest, value)
    setting = f"{spelt(rest[0])} {dsl_value(added[rest[0]])}"
    if node is not document and keys[-2:-1] == ("weights",) and rest[0] == "weights":
        for block in re.finditer(r"(?i)\bpreference\b[^{\n]*{", text):
            yield Splice(block.end(), block.end(), f"\n  weights {dsl_value(added['weights'])[1:-1]}\n")
    if (
        len(keys) - len(rest) == 2
        and keys[0] in ("criteria", "concepts", "outcomes")
        and "weights" not in rest
    ):
        feature = ", ".join(dsl_features(dict(added)))
        yield from (Splice(end, end, joint + feature) for joint in (", ", ": "))
        if rest == ("parts",) and node.key:
            yield Splice(node.key.end, node.key.end, f" = {dsl_names(added['parts'])}")
    elif node is not document and node.entries:
        yield Splice(_last_end(node), _last_end(node), f", {setting}")
    statements = [line for line in dsl_statements(_nested(keys, value)) if line]
    for some in (statements, statements[1:]):  # an outcome may be declared already
        yield Splice(len(text), len(text), "\n" * (not text.endswith("\n")) + "\n".join(some) + "\n")
