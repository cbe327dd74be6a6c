"""What is said of a concept's level: the entries of its table's row that suffice, and so on downwards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message
from whyrank.results.grades import Grades, Reason
from whyrank.spec import Concept, Criterion
from whyrank.spec.cells import Cells
from whyrank.spec.rule_tables import as_typed
from whyrank.spec.strategies import EVERY_LEVEL

Paragraph = tuple[str, list[Message]]  # the concept that it is about, or "", and its sentences

MOST_STEPS = 8  # tables that are told one by one, short of a strategy that tells every level
MOST_MARKS = 11  # a number with no more values than this reads as a label, and needs no limits
MOST_LISTED = 4  # facts, parts or changes in one sentence


@dataclass(frozen=True, eq=False)
class Graded:
    """One row of a record of grades, as phrases and sentences."""

    lexicon: Lexicon
    grades: Grades
    cells: Cells  # as they were given, and not clamped
    row: int

    @property
    def possible_grades(self) -> tuple[int, ...]:
        """Of an outcome that is a concept's grade."""
        assert self.grades.changes
        return self.grades.changes.possible(self.row)

    def reason(self, concept: str) -> Reason:
        return self.grades.reasons[concept][self.row]

    def is_concept(self, name: str) -> bool:
        return name in self.grades.levels

    def values(self, name: str) -> list[str]:
        """The words for its value or its level: several where that is in doubt, and none if unknown."""
        lexicon, node = self.lexicon, self.lexicon.spec.nodes[name]
        if isinstance(node, Concept):
            assert node.scale
            return [lexicon.value(node.scale, level) or "" for level in self.grades.possible(name, self.row)]
        [column] = lexicon.spec.columns[name]
        text = lexicon.value(node, float(self.cells.values[self.row, column]))
        text = text or lexicon.possible(node, self.cells.possible(self.row, column))
        return [text] if text else []

    def slots(self, name: str) -> Data:
        node = self.lexicon.spec.nodes[name]
        labelled = isinstance(node, Concept) or bool(node.labels)
        return {"noun": self.lexicon.noun(name), "values": self.values(name), "labelled": labelled}

    def facts(self, concept: str, parts: Sequence[str]) -> list[Message]:
        """Clauses such as "its safety is low". A number comes with the limits that the table sets."""
        node, facts = self.lexicon.spec.nodes[concept], []
        assert isinstance(node, Concept) and node.table
        for part in parts:
            slots, at, own = self.slots(part), node.parts.index(part), self.lexicon.spec.nodes[part]
            starts, bands, limits = node.table.starts[at], self.reason(concept).entries[at], []
            if isinstance(own, Criterion) and not own.labels and len(bands) == 1 and own.count > MOST_MARKS:
                limits = limits_of(self.lexicon, own, starts, bands[0], bands[0])
            facts.append(
                Message("grade_fact" if slots["values"] else "grade_unknown", **slots, limits=limits)
            )
        return facts

    def told(self, concept: str) -> list[str]:
        """The parts that its sentence names, those that hold it back first."""
        reason = self.reason(concept)
        return list(dict.fromkeys([*reason.limiting, *reason.enough, *reason.alone]))

    def criteria_behind(self, concept: str, doubtful: bool = False) -> list[str]:
        """Those whose values settle its level or, with `doubtful`, leave it open."""
        return [name for name in self._walk(concept, doubtful) if not self.is_concept(name)]

    def _walk(self, concept: str, doubtful: bool) -> list[str]:
        seen, waiting = {}, [concept]
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen[name] = True
                if self.is_concept(name):
                    waiting += (self.reason(name).doubtful if doubtful else self.told(name))[::-1]
        return list(seen)

    def because(self, concept: str, claim: Message, turn: int = 0) -> list[Message]:
        """A claim about its level, with the reason. `turn` varies the frame from one sentence to the next."""
        reason, parts = self.reason(concept), self.lexicon.spec.parts(concept)
        kind = ("grade_because", "grade_as")[turn % 2]
        if len(reason.alone) > 1:
            alone = Message("grade_either_alone" if len(reason.alone) == 2 else "grade_any_alone")
            return [Message(kind, claim=claim, facts=self.facts(concept, reason.alone), whatever=None), alone]
        spared = [self.lexicon.noun(part) for part in parts if part not in reason.enough]
        whatever = Message("grade_whatever", nouns=spared) if spared else None
        if len(spared) >= MOST_LISTED:
            whatever = Message("grade_whatever_else")
        if len(self.values(concept)) > 1:
            kind, whatever = "grade_left_open" if reason.open else kind, None
            return [
                Message(kind, claim=claim, facts=self.facts(concept, reason.enough or parts), whatever=None)
            ]
        if not reason.enough:
            return [Message("grade_constant", claim=claim)]
        supporting = [part for part in reason.enough if part not in reason.limiting]
        if supporting and reason.limiting:
            good, poor = self.facts(concept, supporting), self.facts(concept, reason.limiting)
            return [Message("grade_but", claim=claim, facts=good, limiting=poor, whatever=whatever)]
        return [Message(kind, claim=claim, facts=self.facts(concept, reason.enough), whatever=whatever)]

    def comes_down_to(self, concept: str, claim: Message | None) -> Message:
        """A level with the criteria behind it, and none of the concepts in between."""
        behind = self.criteria_behind(concept)
        shown = behind if len(behind) <= MOST_LISTED + 1 else behind[:MOST_LISTED]
        facts = [Message("grade_valued", **self.slots(name)) for name in shown]
        if len(behind) > len(shown):
            facts.append(Message("grade_more_criteria", count=len(behind) - len(shown)))
        return Message("grade_comes_down" if claim else "grade_that_comes_down", claim=claim, facts=facts)

    def level(self, concept: str) -> Message:
        return Message("grade_fact", **self.slots(concept), limits=[])

    def paragraphs(self, concepts: Sequence[str], depth: int) -> Iterator[Paragraph]:
        """One for each of these concepts. Under them, as many levels are told as keep the text short."""
        layers, seen = [list(concepts)], set(concepts)
        while layers[-1]:
            inner = (part for name in layers[-1] for part in self.told(name) if self.is_concept(part))
            layers.append([part for part in dict.fromkeys(inner) if part not in seen])
            seen.update(layers[-1])
        while depth < EVERY_LEVEL and len(layers) > 1 and sum(map(len, layers)) > MOST_STEPS:
            layers.pop()
        waiting, turn = {name for layer in layers[1:] for name in layer}, 1
        named = waiting | set(concepts)
        for top in concepts:
            sentences, stack = [], [top]
            while stack:
                name, turn = stack.pop(), turn + 1
                parts = [part for part in self.told(name) if self.is_concept(part)]
                if named.issuperset(parts) or not self.criteria_behind(name):
                    sentences += self.because(name, Message("grade_opening", clause=self.level(name)), turn)
                    stack += [part for part in reversed(parts) if part in waiting]
                    waiting.difference_update(parts)
                else:
                    sentences.append(self.comes_down_to(name, Message("grade_valued", **self.slots(name))))
            yield top, sentences


def limits_of(
    lexicon: Lexicon, criterion: Criterion, starts: Sequence[float], first: int, last: int
) -> list[Message]:
    """The ends of a number's bands from `first` to `last`, where they are not those of its range."""
    limits = []
    if first > 0:
        limits.append(("at_least" if as_typed(starts[first]) == starts[first] else "above", starts[first]))
    if last + 1 < len(starts):
        end = starts[last + 1]
        limits.append(("below" if as_typed(end) == end else "at_most", end))
    return [Message(f"grade_{kind}", limit=lexicon.value(criterion, as_typed(at))) for kind, at in limits]
