"""The text of a .why file to the same located document that YAML gives."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from lark import Token, Transformer, Tree, v_args

from whyrank.language import limits
from whyrank.language.document import Faults, Node, Place
from whyrank.language.parsing import Unparsed, one_line, parse, text_of, transformed

Entries = list[tuple[str, Node]]
GATHERED = ("criteria", "concepts", "outcomes", "strategies", "terms")  # from one statement each
RETRIES = 200_000  # characters parsed again, in all, to find further faults


def read_dsl(text: str, file: Path, faults: Faults) -> Node:
    reader = _Reader(text, file, faults)
    lines = text.split("\n")
    for keyword in ("criterion", "concept"):  # counted first, since parsing so many would take long
        if beyond := list(re.finditer(rf"(?im)^[ \t]*{keyword}\b", text))[limits.CRITERIA :]:
            faults.stop(
                reader.place(beyond[0].start(), 1),
                f"this {keyword} is past the limit of {limits.CRITERIA:,}.",
            )
    for _ in range(min(20, 1 + RETRIES // (len(text) + 1))):
        try:
            return transformed(reader, parse("\n".join(lines), "start"))
        except Unparsed as error:
            place = reader.place(error.start, error.width)
            faults.add(place, str(error))
            if (file, place.line) in faults.unread or not _stands_alone(lines, place.line - 1):
                break
            faults.unread.add((file, place.line))
            # The name stays declared, so that its uses are not blamed as well.
            declared = re.match(r"\s*(criterion|concept|outcome)\s+[\w-]+|", place.text)
            lines[place.line - 1] = (declared[0] if declared else "").ljust(len(place.text))
    raise faults.error()


def _stands_alone(lines: list[str], index: int) -> bool:
    """Whether the rest of the file reads the same without this line."""
    before, line = (one_line(lines[i]).strip() if i >= 0 else "" for i in (index - 1, index))
    balanced = all(line.count(left) == line.count(right) for left, right in ("()", "[]", "{}"))
    return balanced and not any(text.endswith((",", ":", "=", "[", "(")) for text in (before, line))


@v_args(inline=True)
class _Reader(Transformer[Token, Node]):
    """Each method is named after a rule of the grammar, and gives a node or the entries that it fills."""

    def __init__(self, text: str, file: Path, faults: Faults) -> None:
        super().__init__()
        self.text, self.file, self.faults = text, file, faults
        self.lines = text.split("\n")
        self.starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def place(self, start: int, width: int) -> Place:
        line = bisect_right(self.starts, start)
        return Place(self.file, line, start - self.starts[line - 1] + 1, width, self.lines[line - 1])

    def span(self, meta: Any) -> Place:
        return self.place(meta.start_pos, meta.end_pos - meta.start_pos)

    def group(self, entries: Iterable[Entries | None], place: Place) -> Node:
        return Node(self.faults.mapping(entry for some in entries for entry in some or ()), place)

    def named(self, section: str, name: Node, *entries: Entries | None) -> Entries:
        return [(section, Node(dict(self.setting(name, self.group(entries, name.place))), name.place))]

    def WORD(self, token: Token) -> Node:
        return Node(text_of(token), self.place(token.start_pos or 0, len(token)))

    STRING = WORD

    def start(self, *statements: Entries) -> Node:
        entries = [entry for statement in statements for entry in statement]
        single = [(key, node) for key, node in entries if key not in GATHERED]
        for section in GATHERED:
            if nodes := [node for key, node in entries if key == section]:
                single.append((section, self.group((list(n.entries.items()) for n in nodes), nodes[0].place)))
        return self.group([single], Place(self.file))

    def title(self, title: Node) -> Entries:
        return [("title", title)]

    def criterion(self, name: Node, column: Entries | None, features: Entries | None) -> Entries:
        return self.named("criteria", name, column, features)

    def outcome(self, name: Node, column: Entries | None, features: Entries | None) -> Entries:
        features = [("classes" if key == "categories" else key, node) for key, node in features or ()]
        return self.named("outcomes", name, column, features)

    def concept(self, name: Node, parts: Node | None, features: Entries | None) -> Entries:
        return self.named("concepts", name, [("parts", parts)] if parts else None, features)

    def strategy(self, name: Node, *tactics: Entries) -> Entries:
        return self.named("strategies", name, *tactics)

    def view(self, parts: Node) -> Entries:
        return [("view", parts)]

    def terms(self, measure: Node, terms: Node) -> Entries:
        return [("terms", Node(dict(self.setting(measure, terms)), measure.place))]

    @v_args(meta=True)
    def preference(self, meta: Any, clauses: list[Node | Entries]) -> Entries:
        place = self.place(meta.start_pos, len("preference"))
        weights = self.group((clause for clause in clauses if isinstance(clause, list)), place)
        rules = Node([clause for clause in clauses if isinstance(clause, Node)], place)
        given = {key: node for key, node in (("weights", weights), ("rules", rules)) if node.value}
        return [("preference", Node(given, place))]

    def section(self, keyword: Token) -> Node:
        return replace(self.WORD(keyword), value=keyword.lower())

    def column(self, column: Node) -> Entries:
        return [("column", column)]

    def features(self, *features: Entries) -> Entries:
        return [entry for feature in features for entry in feature]

    weights = features

    def interval(self, low: Node, high: Node, unit: Node | None) -> Entries:
        return [("range", self.atoms(low, high)), *([("unit", unit)] if unit else [])]

    def levels(self, *levels: Node) -> Entries:
        return [("levels", self.atoms(*levels))]

    def one_of(self, choice: Tree[Node]) -> Entries:
        return [("categories", node) for node in choice.children if isinstance(node, Node)]

    def better(self, direction: Node) -> Entries:
        return [("better", direction)]

    @v_args(meta=True)
    def fixed(self, meta: Any, _: list[Node]) -> Entries:
        return [("fixed", Node("true", self.span(meta)))]

    def order(self, order: Node) -> Entries:
        return [("order", order)]

    def sentence(self, tree: Tree[Node]) -> Node:
        """Rules stay text, as in YAML, so that one checker reads both."""
        return Node(one_line(self.text[tree.meta.start_pos : tree.meta.end_pos]), self.span(tree.meta))

    def show(self, condition: Tree[Node]) -> Entries:
        return [("show", self.sentence(condition))]

    def setting(self, key: Node, value: Node) -> Entries:
        return [(str(key.value), replace(value, key=key.place))]

    def table(self, file: Node, name: Node | None, more: Node | None) -> Node:
        given = [("file", file), *([("name", name)] if name else [])]
        return self.group([given, list(more.entries.items()) if more else None], file.place)

    def atoms(self, *atoms: Node) -> Node:
        return Node(list(atoms), atoms[0].place)

    @v_args(meta=True)
    def sequence(self, meta: Any, values: list[Node]) -> Node:
        return Node(values, self.span(meta))

    @v_args(meta=True)
    def mapping(self, meta: Any, settings: list[Entries]) -> Node:
        return self.group(settings, self.span(meta))
