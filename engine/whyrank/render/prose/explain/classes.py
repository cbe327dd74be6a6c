"""Sentence planning for a class: what favours it, and what counts against it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.explain.content import WORTH_TELLING, Part, by_lost, by_won
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.explain.standing import subject
from whyrank.render.prose.grounds import class_grounds
from whyrank.render.prose.plan import AT_ONCE, batched, grouped, sentence
from whyrank.render.prose.terms import BAD, GOOD
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.trace import RuleListTrace
from whyrank.spec import External

# How far a degree lies from the one at which the class would change, as a share of the way to certainty.
CLOSE, CLEAR = 0.25, 0.8
STRONG, SLIGHT = 0.3, 0.05  # how far a part moves the degree


class ClassText:
    def __init__(self, said: Discourse) -> None:
        content = self.content = said.content
        self.said, self.lexicon, self.outcome, self.strategy = (
            said,
            said.lexicon,
            content.outcome,
            content.strategy,
        )
        self.top, trace = content.level(content.outline.concept), content.found.trace
        self.own = int(content.analysis.predicted[content.row])
        self.explained = int(content.analysis.explained[content.row])
        self.by_rules = isinstance(trace, RuleListTrace)
        self.deciding = int(trace.deciding[content.row]) if isinstance(trace, RuleListTrace) else -1
        self.reached, threshold = self._has(self.explained), self.outcome.threshold
        self.limit = 0.5 if threshold is None else threshold if self.explained else 1 - threshold

    def _has(self, position: int) -> bool:
        return self.own >= position if self.outcome.ordered else self.own == position

    def _target(self, position: int | None = None) -> Message:
        return refer.class_(self.lexicon, self.outcome, self.explained if position is None else position)

    # The class.

    def standing(self, with_reason: bool = True) -> Sentences:
        """The class and its main reason, and then how sure it is."""
        content, lexicon, outcome = self.content, self.lexicon, self.outcome
        if self.own < 0:
            return self._open()
        why, more = class_grounds(content.refer, self.deciding) if self.deciding >= 0 else (None, None)
        if not why and with_reason and (main := self._main()):
            why = Message("above_all_for", fact=self._fact(main))
        asked = not self.reached and not content.found.own_class
        missed = Message("not_class", name=lexicon.class_(outcome, self.explained)) if asked else None
        name = lexicon.class_(outcome, self.own)
        classed = Message(
            "classed", subject=subject(content), would=content.changed, name=name, missed=missed, why=why
        )
        return [classed, more, self._confidence()]

    def unknown(self) -> Sentences:
        content = self.content
        if self.own < 0 or not content.unknown:
            return []
        kind = "class_stands" if content.analysis.range_exact[content.row] else "class_stands_in_search"
        return [Message(kind, cells=refer.unknown_cells(content.refer, content.unknown))]

    def _open(self) -> Sentences:
        content, lexicon, outcome = self.content, self.lexicon, self.outcome
        cells = (
            refer.unknown_cells(content.refer, content.unknown) if content.unknown else Message("left_open")
        )
        possible = [
            lexicon.class_(outcome, at)
            for at, can in enumerate(content.analysis.possible[content.row])
            if can
        ]
        told: Sentences = [Message("class_open", subject=subject(content), names=possible, cells=cells)]
        if content.numbers and not self.by_rules and content.analysis.range_exact[content.row]:
            low, high = (
                refer.degree(lexicon, outcome, end)
                for end in content.analysis.score_range[content.row].tolist()
            )
            told.append(Message("degree_range", target=self._target(), low=low, high=high))
        return told

    def _main(self) -> Part | None:
        """The criterion that most accounts for its class."""
        leaves = self.content.leaves(self.top)
        first = (by_won(leaves) if self.reached else by_lost(leaves))[0]
        moved = first.won if self.reached else first.lost
        return (
            first
            if moved >= WORTH_TELLING and not first.doubtful and not self.content.outline.concept
            else None
        )

    def _confidence(self) -> Message | None:
        """Rules leave no doubt. Of any other model: how near the degree lies to another class."""
        content, outcome, limit = self.content, self.outcome, self.limit
        value, intervals = float(content.analysis.score[content.row]), content.found.intervals
        if self.by_rules or math.isnan(value):
            return None
        margin = (value - limit) / ((1 - limit) if value > limit else limit) * (1 if self.reached else -1)
        low, high = intervals.score[content.row].tolist() if intervals else (value, value)
        # Of several classes, the degree of one tells how near another is only where it is the own class.
        telling = len(outcome.classes) == 2 or (self.reached and not outcome.ordered)
        verdict = None
        if low < limit < high:
            verdict = Message("class_unsettled")
        elif abs(margin) < CLOSE or (margin < 0 and telling and len(outcome.classes) > 2):
            verdict = Message("close_call")
        elif margin >= CLEAR and telling and not content.found.guessing:
            verdict = Message("clear_call")
        if not content.numbers:
            return sentence(verdict)
        threshold = Message("against_threshold", limit=self.lexicon.language.percent(limit, beside=[value]))
        figure = Message(
            "probability" if isinstance(outcome.preference, External) else "support",
            target=self._target(),
            value=refer.degree(self.lexicon, outcome, value),
            threshold=None if limit == 0.5 else threshold,
        )
        return sentence(verdict, figure)

    # The parts.

    def parts(self) -> Sentences:
        if self.strategy.order != "importance":
            return self._one_way()
        found: Sentences = []
        if not self.by_rules:
            shown = [part for part in self.content.selected(self.top)[0] if part.importance >= WORTH_TELLING]
            for side in (GOOD, BAD) if self.reached or self.own < 0 else (BAD, GOOD):
                found += self._side(shown, side)
        return [*found, self._decisive()]

    def _decisive(self) -> Message | None:
        """The criteria that could change the class alone. A fitted model may draw that line elsewhere."""
        content, outcome = self.content, self.outcome
        known_line = self.by_rules or outcome.ordered or len(outcome.classes) == 2
        if (
            content.unknown
            or self.own < 0
            or not known_line
            or (self.strategy.template == "brief" and not self.by_rules)
        ):
            return None
        value, leaves = float(content.analysis.score[content.row]), content.leaves(self.top)
        if (value > self.limit) != self.reached:
            return None
        turning = [
            leaf
            for leaf in (by_won(leaves) if self.reached else by_lost(leaves))
            if (value - leaf.won < self.limit if self.reached else value + leaf.lost > self.limit)
        ]
        binary = len(outcome.classes) == 2
        if not turning:
            proved = content.analysis.exact[content.row, : len(content.spec.criteria)].all()
            whole = len(leaves) == len(content.spec.criteria) and (
                binary or (self.by_rules and self.reached and not outcome.ordered)
            )
            return Message("no_single_change" if proved else "no_single_change_found") if whole else None
        names = [self.said.own(leaf) for leaf in turning[: AT_ONCE + 1]]
        names += [Message("more_parts", count=len(turning) - len(names))] if turning[len(names) :] else []
        kind = "could_reverse" if binary else "could_lose_class" if self.reached else "could_reach_class"
        return Message(kind, names=names, target=self._target())

    def _side(self, shown: Sequence[Part], side: str) -> Sentences:
        """The parts on one side, and the criteria on that side within the other parts."""
        content, said = self.content, self.said
        most = self.strategy.limit and (1 if self.strategy.depth == 1 else AT_ONCE)

        def moved(part: Part) -> float:
            return round(part.won if side == GOOD else part.lost, 9)

        def leaning(leaves: Sequence[Part]) -> list[Part]:
            near = [p for p in leaves if not p.doubtful and moved(p) >= max(WORTH_TELLING, p.importance / 2)]
            return sorted((p for p in near if p.name not in said.told), key=moved, reverse=True)

        subjects: list[tuple[Sequence[Part], Sequence[Part]]] = []  # with the criteria behind a concept
        loose: list[Part] = []
        for part in shown:
            leaves = content.leaves([part])
            if part.leaf or part.side != side or any(leaf.name in said.told for leaf in leaves):
                loose += leaning(leaves)[:most]
            else:
                subjects.append(([part], leaning(leaves)[:most]))
        for alike in grouped(leaning(loose)[: self.strategy.limit], lambda part: _force(moved(part))):
            subjects += [(some, ()) for some in batched(alike)]
        subjects.sort(key=lambda each: -moved(each[0][0]))
        way, sentences = "for" if side == GOOD else "against", list[Message | None]()
        accounts = (side == GOOD) == self.reached
        for nth, (parts, behind) in enumerate(subjects):
            force, facts = _force(moved(parts[0])), [self._fact(part) for part in parts]
            turn = (
                "however"
                if not accounts and self.own >= 0
                else "besides"
                if len(said.told) > len(parts)
                else None
            )
            sentences.append(
                Message(
                    said.vary("likewise", 2) if nth else f"speaks_{way}",
                    subject=Message("list", items=facts),
                    nouns=[refer.as_subject(fact)["noun"] for fact in facts],
                    force=force and Message(force),
                    turn=turn and Message(turn),
                    target=self._target(),
                    through=None if parts[0].leaf else self._through(parts[0], behind),
                )
            )
        return sentences

    def _through(self, concept: Part, behind: Sequence[Part]) -> Message | None:
        """The criteria behind a concept or, where none moves the degree alone, those that do together."""
        known = [leaf for leaf in self.content.leaves([concept]) if self.content.refer.value(leaf.name)]
        facts = [self._fact(leaf) for leaf in behind or known[: AT_ONCE + 1]]
        return (
            Message("through" if behind or not facts[1:] else "through_together", facts=facts)
            if facts
            else None
        )

    def _one_way(self) -> Sentences:
        """Strengths favour the better class, and weaknesses stand between the alternative and it."""
        content, aim, wanted_for = self.content, self._better_class(), self.strategy.order in ("best", "won")
        parts = [*content.leaves(self.top), *(part for part in self.top if not part.leaf)]
        if (aim != self.explained) == wanted_for:
            parts = [replace(part, won=part.lost, lost=part.won) for part in parts]
        # From here on, `won` is what counts in the way that is asked for.
        telling = [p for p in by_won(parts) if p.won >= NO_EFFECT and (not wanted_for or p.won >= p.lost)]
        leaves = [part for part in telling if part.leaf]
        leaves = [p for p in leaves if p.won >= min(WORTH_TELLING, leaves[0].won)][: self.strategy.limit]
        kind = "favours_most" if wanted_for else "counts_most_against" if self._has(aim) else "stands_between"
        if leaves:
            first, *others = [self._fact(leaf) for leaf in leaves]
            following = Message("then_come", facts=others) if others else None
            return [Message(kind, fact=first, target=self._target(aim)), following]
        if telling:
            whole = Message(
                "as_a_whole", name=self.said.own(telling[0]), through=self._through(telling[0], ())
            )
            return [Message(kind, fact=whole, target=self._target(aim))]
        kind = "nothing_for" if wanted_for else "nothing_against" if self._has(aim) else "no_single_gain"
        return [Message(kind, target=self._target(aim))]

    def _better_class(self) -> int:
        """The one that was asked about or, of two, the last, unless its name is a word for a refusal."""
        classes, refusals = self.outcome.classes, self.lexicon.language.label("refusals").split(", ")
        if len(classes) > 2 or not self.content.found.own_class:
            return self.explained
        return int(self.outcome.ordered or classes[1].casefold() not in refusals)

    def _fact(self, part: Part) -> Message:
        again = part.name in self.said.told or not part.leaf
        self.said.told[part.name] = part
        return self.said.own(part) if again else self.content.refer.fact(part.name, part.side, judging=False)


def _force(moved: float) -> str | None:
    return "strongly" if moved >= STRONG else "slightly" if moved < SLIGHT else None
