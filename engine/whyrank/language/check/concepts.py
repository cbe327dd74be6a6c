"""Concepts and views, checked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from whyrank.errors import quoted
from whyrank.language import limits
from whyrank.language.check.checker import Checker
from whyrank.language.check.criteria import noun
from whyrank.language.document import Address
from whyrank.spec import Concept


class Hierarchy:
    """The sound concepts, each after its parts, and the criteria under each."""

    def __init__(self, check: Checker) -> None:
        self.check = check
        self.known = dict.fromkeys(check.names("criteria", "concepts"))
        self.under: dict[str, frozenset[str]] = {name: frozenset([name]) for name in check.names("criteria")}
        self.concepts: list[Concept] = []
        entries = check.file.concepts
        depths: dict[str, int] = {}
        for name in self._in_order({name: entry.parts for name, entry in entries.items()}):
            here, parts = ("concepts", name), entries[name].parts
            depths[name] = 1 + max((depths.get(part, 0) for part in parts), default=0)
            if name in self.under:
                check.fault(here, f"{quoted(name)} is a criterion too. Rename one.", on_key=True)
            elif not parts:
                check.lacks(here, f"{quoted(name)} needs parts, as in parts: [power, speed].")
            elif depths[name] == limits.CONCEPT_DEPTH + 1:
                check.fault(here, f"concepts are nested deeper than the limit of {limits.CONCEPT_DEPTH}.")
            else:
                self.under[name] = frozenset(self._criteria(self.view((*here, "parts"), parts)))
                self.concepts.append(Concept(name, tuple(parts), noun(name, entries[name])))

    def _in_order(self, parts: Mapping[str, Sequence[str]]) -> list[str]:
        try:
            return [name for name in TopologicalSorter(parts).static_order() if name in parts]
        except CycleError as error:
            cycle = error.args[1][::-1]
            message = f"these concepts form a cycle: {' → '.join(cycle)}. No concept can be a part of itself."
            self.check.fault(("concepts", cycle[0]), message, on_key=True)
            return []

    def _criteria(self, parts: Iterable[str]) -> Counter[str]:
        return Counter(criterion for part in parts for criterion in self.under.get(part, ()))

    def view(self, here: Address, parts: Sequence[str]) -> tuple[str, ...]:
        """Parts that stand side by side, and so may share no criterion."""
        for position, part in enumerate(parts):
            self.check.knows((*here, position), "criterion or concept", part, self.known)
        if twice := sorted(name for name, count in self._criteria(parts).items() if count > 1):
            self.check.fault(here, f"{quoted(twice[0])} stands twice under these parts. Keep it in one.")
        return tuple(parts)

    def default_view(self) -> tuple[str, ...]:
        if self.check.file.view:
            return self.view(("view",), self.check.file.view)
        inner = {part for concept in self.concepts for part in concept.parts}
        tops = [name for name in self.known if name not in inner]
        overlap = max(self._criteria(tops).values(), default=0) > 1
        return tuple(self.check.names("criteria") if overlap else tops)
