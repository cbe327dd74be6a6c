"""Sentence planning for a class: what points to it, and what points away."""

import math
from collections.abc import Sequence
from dataclasses import replace

from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.content import WORTH_TELLING, Content, Part, by_lost, by_won
from whyrank.render.prose.grounds import class_grounds
from whyrank.render.prose.plan import AT_ONCE, Paragraph, Variation, batched, grouped, sentence
from whyrank.render.prose.remarks import remarks
from whyrank.render.prose.standing import is_changed, subject, unknown_cells
from whyrank.render.prose.terms import BAD, GOOD
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.trace import RuleListTrace
from whyrank.spec import External, Outcome

CLOSE, CLEAR = 0.15, 0.4  # how far a degree lies from the one at which the class would change
STRONG, SLIGHT = 0.3, 0.05  # how far a part moves the degree


def degree(lexicon: Lexicon, outcome: Outcome, value: float, beside: Sequence[float] = ()) -> str:
    """A percentage that is never rounded to certainty, across the threshold or onto one `beside` it."""
    language, within = lexicon.language, min(max(value, 0.01), 0.99)
    if within != value and all(abs(other - value) > 0.01 for other in beside):
        return language.label("over" if value > within else "under", figure=language.percent(within))
    limits = [0.5] if outcome.threshold is None else [outcome.threshold, 1 - outcome.threshold]
    return language.percent(value, strict=True, beside=[*limits, *beside])


class ClassText:
    """Its methods are called in the order of the text, since each leaves out what has been said."""

    def __init__(self, content: Content) -> None:
        self.content, self.lexicon, self.outcome = content, content.lexicon, content.outcome
        self.strategy, self.vary, trace = content.strategy, Variation(), content.found.trace
        self.own = int(content.analysis.predicted[content.row])
        self.explained = int(content.analysis.explained[content.row])
        self.by_rules = isinstance(trace, RuleListTrace)
        self.deciding = int(trace.deciding[content.row]) if isinstance(trace, RuleListTrace) else -1
        self.reached = self.own >= self.explained if self.outcome.ordered else self.own == self.explained
        self.told: list[Part] = []

    def standing(self, with_reason: bool = True) -> Sentences:
        """The class and its main reason, and then how sure it is."""
        content, lexicon = self.content, self.lexicon
        if self.own < 0:
            cells = unknown_cells(content.refer, content.unknown) if content.unknown else None
            name = refer.alternative(content.found.cases.names[content.row])
            return [
                Message("class_open" if cells else "class_left_open", alternative=name, cells=cells),
                self._range(),
            ]
        why, more = class_grounds(content.refer, self.deciding) if self.deciding >= 0 else (None, None)
        if not why and with_reason and (main := self._main()):
            why = Message("above_all_for", fact=self._fact(main))
        missed = (
            None if self.reached else Message("not_class", name=lexicon.class_(self.outcome, self.explained))
        )
        name = lexicon.class_(self.outcome, self.own)
        missed = None if self.outcome.ordered and self.own == 0 and self.explained == 1 else missed
        classed = Message(
            "classed", subject=subject(content), would=is_changed(content), name=name, missed=missed, why=why
        )
        return [classed, more, self._confidence()]

    def unknown(self) -> Sentences:
        content = self.content
        if self.own < 0 or not content.unknown:
            return []
        return [Message("class_stands", cells=unknown_cells(content.refer, content.unknown))]

    def _main(self) -> Part | None:
        """The criterion that most accounts for its class."""
        leaves = self.content.leaves(self.content.level(self.content.outline.concept))
        first = (by_won(leaves) if self.reached else by_lost(leaves))[0]
        moved = first.won if self.reached else first.lost
        return (
            first
            if moved >= WORTH_TELLING and not first.doubtful and not self.content.outline.concept
            else None
        )

    def _range(self) -> Message | None:
        if self.by_rules or not self.content.numbers or not self.content.unknown:
            return None
        ends = self.content.analysis.score_range[self.content.row].tolist()
        low, high = (degree(self.lexicon, self.outcome, end) for end in ends)
        return Message("degree_range", target=self._target(), low=low, high=high)

    def _target(self, position: int | None = None) -> Message:
        return refer.class_(self.lexicon, self.outcome, self.explained if position is None else position)

    def _confidence(self) -> Message | None:
        """Rules leave no doubt. Of any other model, how near the degree lies to another class."""
        content, outcome = self.content, self.outcome
        value = float(content.analysis.score[content.row])
        if self.by_rules or math.isnan(value):
            return None
        threshold = outcome.threshold
        limit = 0.5 if threshold is None else threshold if self.explained else 1 - threshold
        margin = (value - limit) * (1 if self.reached else -1)
        binary = len(outcome.classes) == 2
        kind = None
        if abs(margin) < CLOSE * 2 * min(limit, 1 - limit) or (margin < 0 and self.reached and not binary):
            kind = "close_call"
        elif margin >= CLEAR * 2 * ((1 - limit) if self.reached else limit) and (
            binary or (self.reached and not outcome.ordered)
        ):
            kind = "clear_call"
        figure = None
        if content.numbers:
            against = threshold is not None and Message(
                "against_threshold", limit=self.lexicon.language.percent(limit, beside=[value])
            )
            figure = Message(
                "probability" if isinstance(outcome.preference, External) else "support",
                target=self._target(),
                value=degree(self.lexicon, outcome, value),
                threshold=against or None,
            )
        return sentence(kind and Message(kind), figure)

    # The parts.

    def paragraphs(self) -> list[Paragraph]:
        content = self.content
        top = content.level(content.outline.concept)
        if self.strategy.order == "importance":
            sentences = self._decisive(top) if self.by_rules else self._both_ways(top)
        else:
            sentences = self._one_way(top)
        closing = remarks(content, self.told, idle=self.strategy.template == "detailed")
        return [Paragraph([*sentences, *closing])]

    def _decisive(self, top: Sequence[Part]) -> Sentences:
        """Under rules a part either decides or does nothing."""
        turning = [leaf for leaf in self.content.leaves(top) if leaf.judged]
        if not turning:
            return [Message("no_single_change")] if self.own >= 0 and not self.content.outline.concept else []
        kind = "could_lose_class" if self.reached else "could_reach_class"
        names = [refer.own(self.lexicon, leaf.name) for leaf in turning]
        return [Message(kind, names=names, target=self._target())]

    def _both_ways(self, top: Sequence[Part]) -> Sentences:
        """First what accounts for its own class, and then what tells the other way."""
        shown = self.content.selected(top)[0]
        shown = [part for part in shown if part.importance >= WORTH_TELLING]
        if not shown:
            return [Message("no_single_change")] if self.own >= 0 and not self.content.outline.concept else []
        found: Sentences = []
        first = GOOD if self.reached or self.own < 0 else BAD
        for side in (first, BAD if first == GOOD else GOOD):
            found += self._side(shown, side, turning=bool(found))
        return found

    def _side(self, shown: Sequence[Part], side: str, turning: bool) -> Sentences:
        """The parts on one side, and the criteria on that side within the other parts."""
        content, most = self.content, self.strategy.limit and (1 if self.strategy.depth == 1 else AT_ONCE)

        def moved(part: Part) -> float:
            return part.won if side == GOOD else part.lost

        def leaning(leaves: Sequence[Part]) -> list[Part]:
            near = [p for p in leaves if not p.doubtful and moved(p) >= max(WORTH_TELLING, p.importance / 2)]
            return sorted(near, key=lambda part: -round(moved(part), 9))

        clauses, loose = [], []
        for part in sorted(shown, key=lambda part: -round(moved(part), 9)):
            leaves = content.leaves([part])
            if part.leaf or part.side != side:
                loose += leaning(leaves)[:most]
                continue
            self.told.append(part)
            known = [leaf for leaf in leaves if content.refer.value(leaf.name)]
            behind = leaning(leaves)[:most]
            kind = "through" if behind else "through_together"
            facts = [self._fact(leaf) for leaf in behind or known[: AT_ONCE + 1]]
            through = Message(kind, facts=facts) if facts else None
            clauses.append(([part], refer.own(self.lexicon, part.name), through))
        for alike in grouped(leaning(loose)[: self.strategy.limit], lambda part: _force(moved(part))):
            clauses += [
                (some, Message("list", items=[self._fact(p) for p in some]), None) for some in batched(alike)
            ]
        clauses.sort(key=lambda clause: -round(moved(clause[0][0]), 9))
        way = "for" if side == GOOD else "against"
        return [
            Message(
                self.vary("points_likewise", 2) if nth else f"points_{way}",
                subject=who,
                nouns=[self.lexicon.noun(part.name) for part in parts],
                force=_force(moved(parts[0])) and Message(_force(moved(parts[0]))),
                target=self._target(),
                through=through,
                however=Message("however") if turning and not nth else None,
            )
            for nth, (parts, who, through) in enumerate(clauses)
        ]

    def _one_way(self, top: Sequence[Part]) -> Sentences:
        """Strengths point to the better class, and weaknesses stand between the alternative and it."""
        content, aim = self.content, self._better_class()
        wanted_for = self.strategy.order in ("best", "won")
        parts = [*content.leaves(top), *(part for part in top if not part.leaf)]
        if aim != self.explained:
            parts = [replace(part, won=part.lost, lost=part.won) for part in parts]
        moved = {part.name: part.won if wanted_for else part.lost for part in parts}
        telling = [p for p in (by_won if wanted_for else by_lost)(parts) if moved[p.name] >= NO_EFFECT]
        self.told += [part for part in telling if part.doubtful]
        leaves = [p for p in telling if p.leaf and not p.doubtful and (not wanted_for or p.won >= p.lost)]
        leaves = [p for p in leaves if moved[p.name] >= min(WORTH_TELLING, moved[leaves[0].name])][
            : self.strategy.limit
        ]
        has_it = self.own >= aim if self.outcome.ordered else self.own == aim
        kind = "points_most" if wanted_for else "counts_most_against" if has_it else "stands_between"
        target = self._target(aim)
        if leaves:
            first, *others = [self._fact(leaf) for leaf in leaves]
            return [
                Message(kind, fact=first, target=target),
                Message("then_come", facts=others) if others else None,
            ]
        joint = [p for p in telling if not p.leaf and not p.doubtful and (not wanted_for or p.won >= p.lost)]
        if joint:
            facts = [self._fact(leaf) for leaf in content.leaves(joint[:1])[: AT_ONCE + 1]]
            whole = Message("as_a_whole", name=refer.own(self.lexicon, joint[0].name), facts=facts)
            return [Message(kind, fact=whole, target=target)]
        return [
            Message(
                "nothing_for" if wanted_for else "nothing_against" if has_it else "no_single_gain",
                target=target,
            )
        ]

    def _better_class(self) -> int:
        """The one that was asked about or, of two, the last, unless its name is a word for a refusal."""
        classes, refusals = self.outcome.classes, self.lexicon.language.label("refusals").split(", ")
        if len(classes) > 2 or not getattr(self.content.found, "own_class", True):
            return self.explained
        return int(self.outcome.ordered or classes[1].casefold() not in refusals)

    def _fact(self, part: Part) -> Message:
        self.told.append(part)
        refer_to = self.content.refer
        return (
            refer.own(self.lexicon, part.name)
            if part.name in refer_to.mentioned
            else refer_to.fact(part.name, part.side)
        )


def _force(moved: float) -> str | None:
    return "strongly" if moved >= STRONG else "slightly" if moved < SLIGHT else None
