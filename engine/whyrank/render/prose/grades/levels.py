"""What is said of a concept's level: the entries of its table's row that suffice, and so on downwards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message
from whyrank.results.grades import Grades, Reason
from whyrank.spec import Concept, Criterion
from whyrank.spec.cells import Cells
from whyrank.spec.rule_tables import as_typed, merits

Paragraph = tuple[str, list[Message]]  # the concept that it is about, or "", and its sentences

MOST_STEPS = 8  # tables that are told one by one, unless a strategy's depth asks for more
MOST_MARKS = 11  # a number with no more values than this reads as a label, and needs no limits
MOST_LISTED = 4  # facts, parts or changes in one sentence


@dataclass(frozen=True, eq=False)
class Graded:
    """One row of a record of grades, as phrases and sentences."""

    lexicon: Lexicon
    grades: Grades
    cells: Cells  # as they were given, and not clamped
    row: int
    numbers: bool = True  # without them, a criterion is named but its value is not told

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
        shown = self.numbers or isinstance(node, Concept)
        return {
            "noun": self.lexicon.noun(name),
            "values": worded(self.lexicon, [name], self.values(name)),
            "labelled": labelled,
            "shown": shown,
        }

    def facts(self, concept: str, parts: Sequence[str]) -> list[Message]:
        """Clauses such as "its safety is low". Parts that have the same label share one."""
        alike: dict[object, list[str]] = {}
        for part in parts:
            slots = self.slots(part)
            shared = slots["labelled"] and len(slots["values"]) == 1
            alike.setdefault(tuple(self.values(part)) if shared else part, []).append(part)
        return [
            Message(
                "grade_facts",
                nouns=list(map(self.lexicon.noun, some)),
                values=worded(self.lexicon, some, self.values(some[0])),
            )
            if len(some) > 1
            else self._fact(concept, some[0])
            for some in alike.values()
        ]

    def _fact(self, concept: str, part: str) -> Message:
        """A number comes with the limits that the table sets."""
        node, own = self.lexicon.spec.nodes[concept], self.lexicon.spec.nodes[part]
        assert isinstance(node, Concept) and node.table
        at, limits = node.parts.index(part), []
        reason = self.reason(concept)
        others, bands = reason.entries[at][1:], (reason.widened or reason.entries)[at]
        if isinstance(own, Criterion) and not own.labels and own.count > MOST_MARKS and not others:
            limits = limits_of(self.lexicon, own, node.table.starts[at], bands[0], bands[-1])
        return self.level(part, limits)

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
        """A claim about its level, with the reason. `turn` counts the sentences before it, to vary them."""
        reason, told = self.reason(concept), self.told(concept)
        if not told:
            return [Message("grade_constant", claim=claim)]
        if not (self.numbers or all(map(self.is_concept, told))):
            return [Message("grade_because_of", claim=claim, nouns=list(map(self.lexicon.noun, told)))]
        kind = "grade_as" if turn and not turn % 2 else "grade_because"
        if len(self.values(concept)) > 1:
            kind = "grade_left_open" if reason.open else "grade_in_doubt"
        parts, rest = reason.alone or reason.enough, None
        if len(reason.alone) > 1:
            rest = Message("grade_each_enough", count=len(parts))
        elif spared := [self.lexicon.noun(p) for p in self.lexicon.spec.parts(concept) if p not in parts]:
            rest = Message(
                "grade_whatever" if len(spared) < MOST_LISTED else "grade_whatever_else", nouns=spared
            )
        return [Message(kind, claim=claim, facts=self.facts(concept, parts), rest=rest)]

    def step(self, concept: str, turn: int) -> list[Message]:
        """Its level with the reason, which leads with the parts that hold it back where only some do."""
        reason, claim = self.reason(concept), Message("grade_opening", clause=self.level(concept))
        others = [part for part in reason.enough if part not in reason.limiting]
        if not (others and reason.limiting and self.numbers):
            return self.because(concept, claim, turn)
        limiting = [Message("grade_valued", **self.slots(part)) for part in reason.limiting]
        return [Message("grade_held_back", claim=claim, limiting=limiting, facts=self.facts(concept, others))]

    def comes_down_to(self, concept: str, claim: Message | None) -> Message:
        """A level with the criteria behind it: the best first at the best level, and else the worst."""
        spec, node = self.lexicon.spec, self.lexicon.spec.nodes[concept]
        assert isinstance(node, Concept) and node.scale
        levels, level = merits(node.scale), self.grades.level(concept, self.row)
        best = levels is not None and level is not None and levels[level] == levels.max()

        def merit(name: str) -> float:
            [column] = spec.columns[name]
            own = merits(spec.criteria[column], [self.cells.values[self.row, column]])
            return 0.5 if own is None else float(np.nan_to_num(own[0], nan=0.5))

        behind = sorted(self.criteria_behind(concept), key=merit, reverse=bool(best))
        facts = shortened([Message("grade_valued", **self.slots(name)) for name in behind])
        return Message("grade_comes_down" if claim else "grade_that_comes_down", claim=claim, facts=facts)

    def doubts(self, concept: str) -> list[Message]:
        """The criteria whose unknown values leave its level open."""
        names = self.criteria_behind(concept, doubtful=True)
        return shortened([Message("own", noun=self.lexicon.noun(name)) for name in names])

    def level(self, name: str, limits: Sequence[Message] = ()) -> Message:
        """A clause with its level or its value. One that may be anything is not known."""
        levels = self.grades.levels.get(name)
        unknown = not self.values(name) if levels is None else levels.shape[1] == levels[self.row].sum() > 1
        return Message("grade_unknown" if unknown else "grade_fact", **self.slots(name), limits=list(limits))

    def paragraphs(self, concepts: Sequence[str], depth: int) -> Iterator[Paragraph]:
        """One for each of these concepts. Past `depth`, as many levels are told as keep the text short."""
        layers, seen = [list(concepts)], set(concepts)
        while layers[-1]:
            inner = (part for name in layers[-1] for part in self.told(name) if self.is_concept(part))
            layers.append([part for part in dict.fromkeys(inner) if part not in seen])
            seen.update(layers[-1])
        while len(layers) > max(1, depth - 1) and sum(map(len, layers)) > MOST_STEPS:
            layers.pop()
        waiting, turn = {name for layer in layers[1:] for name in layer}, 0
        named = waiting | set(concepts)
        for top in concepts:
            sentences, stack = [], [top]
            while stack:
                name, turn = stack.pop(), turn + 1
                parts = [part for part in self.told(name) if self.is_concept(part)]
                if named.issuperset(parts) or not self.criteria_behind(name):
                    sentences += self.step(name, turn)
                    stack += [part for part in reversed(parts) if part in waiting]
                    waiting.difference_update(parts)
                else:
                    sentences.append(self.comes_down_to(name, Message("grade_valued", **self.slots(name))))
            yield top, sentences


def worded(lexicon: Lexicon, names: Sequence[str], values: Sequence[str]) -> list[Message]:
    """Values of these parts. A concept's levels and a criterion's `words` are taken for adjectives."""
    node = lexicon.spec.nodes[names[0]]
    adjectives = isinstance(node, Concept) or (node.ordered and bool(node.labels and node.words))
    nouns = [lexicon.noun(name) for name in names]
    return [
        Message(
            "grade_word",
            word=word,
            nouns=nouns,
            agrees=adjectives and word.replace(" ", "").isalpha() and word.islower(),
        )
        for word in values
    ]


def shortened(items: list[Message]) -> list[Message]:
    """Of many, the first few and a count of the others."""
    if len(items) <= MOST_LISTED + 1:
        return items
    return [*items[:MOST_LISTED], Message("grade_more_criteria", count=len(items) - MOST_LISTED)]


def limits_of(
    lexicon: Lexicon, criterion: Criterion, starts: Sequence[float], first: int, last: int
) -> list[Message]:
    """The ends of a number's bands from `first` to `last`, where they are not those of its range."""
    limits = []
    if first > 0:
        limits.append(("at_least" if as_typed(starts[first]) == starts[first] else "above", starts[first]))
    if last + 1 < len(starts):
        end = starts[last + 1]
        if criterion.step:
            limits.append(("at_most", float(criterion.snap(np.array(end - criterion.step)))))
        else:
            limits.append(("below" if as_typed(end) == end else "at_most", end))
    return [Message(f"grade_{kind}", limit=lexicon.value(criterion, as_typed(at))) for kind, at in limits]
