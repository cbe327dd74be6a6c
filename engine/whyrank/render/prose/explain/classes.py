"""Sentence planning for a class: what favours it, and what counts against it."""

import math
from collections.abc import Sequence

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import provisos
from whyrank.render.prose import references as refer
from whyrank.render.prose.explain.content import WORTH_TELLING, Part, by_lost, by_won
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.explain.standing import subject
from whyrank.render.prose.grounds import class_grounds
from whyrank.render.prose.plan import AT_ONCE, batched, sentence
from whyrank.render.prose.terms import BAD, GOOD
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.trace import RuleListTrace
from whyrank.spec import Criterion, External

# How far a degree lies from the one at which the class would change, as a share of the way to certainty.
CLOSE, CLEAR = 0.25, 0.8
LEANS = 0.6  # the utility from which a criterion favours a class
ALIKE = 0.9  # of the most that a criterion moves the degree: from here, others share the main reason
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
        self.top, trace = content.top, content.found.trace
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
            if all(map(self.said.is_new, main)):
                why = Message(
                    "both_because" if main[1:] else "above_all_because", clauses=self.said.clauses(main)
                )
            else:
                why = Message("above_all_for", facts=[self.said.fact(part) for part in main])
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
        return [Message(kind, cells=provisos.unknown_cells(content.refer, content.unknown))]

    def _open(self) -> Sentences:
        content, lexicon, outcome = self.content, self.lexicon, self.outcome
        cells = (
            provisos.unknown_cells(content.refer, content.unknown)
            if content.unknown
            else Message("left_open")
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

    def _main(self) -> list[Part]:
        """The criterion that most accounts for its class, or those that do so alike."""
        side = GOOD if self.reached else BAD
        leaves = self.content.leaves(self.top)
        leaning = self._leaning(leaves, side) or self._leaning(leaves, side, least=0)
        alike = [part for part in leaning if _moved(part, side) >= ALIKE * _moved(leaning[0], side)]
        return [] if self.content.outline.concept else alike[:AT_ONCE]

    def _leaning(self, leaves: Sequence[Part], side: str, least: float = LEANS) -> list[Part]:
        """The criteria that are on a side of the explained class, the most telling first."""
        found = [
            p
            for p in leaves
            if not p.doubtful and _moved(p, side) >= max(WORTH_TELLING, least * p.importance)
        ]
        return sorted((p for p in found if self._fits(p, side)), key=lambda part: -_moved(part, side))

    def _fits(self, part: Part, side: str) -> bool:
        """Near a degree of 1 even a poor value has a high utility, yet it is no reason for a good grade."""
        node, outcome = self.content.spec.nodes[part.name], self.outcome
        if isinstance(node, Criterion) and node.quantiles:  # nor is one that most of a population betters
            usual = float(self.content.found.parts.judged[self.content.row, part.slot])
            return not (usual < 0.5 if side == GOOD else usual > 0.5)
        if not outcome.ordered or not isinstance(node, Criterion) or not node.direction(outcome.name):
            return True
        own = float(node.utility(self.content.refer.values[self.lexicon.positions[part.name]], outcome.name))
        return not (own < 0.5 if side == GOOD else own > LEANS)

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
            verdict = Message("class_unsettled", source=provisos.learned_from(self.lexicon))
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
        way = "lose" if self.reached else "reach"
        kind = (
            f"could_{way}_grade" if outcome.ordered else "could_reverse" if binary else f"could_{way}_class"
        )
        labelled = any(content.refer.form(leaf.name) == "labelled" for leaf in turning)
        kind = "could_reverse_label" if kind == "could_reverse" and labelled else kind
        return Message(kind, names=names, name=self.lexicon.class_(outcome, self.explained))

    def _side(self, shown: Sequence[Part], side: str) -> Sentences:
        """The concepts on one side, with their criteria, and then the other criteria on that side."""
        content, said, outcome = self.content, self.said, self.outcome
        most = self.strategy.limit and (1 if self.strategy.depth == 1 else AT_ONCE)
        # Of two classes, what counts against one is more plainly said to favour the other.
        other = side == BAD and len(outcome.classes) == 2
        way, target = (
            "for" if side == GOOD or other else "against",
            self._target(1 - self.explained if other else None),
        )
        if other and outcome.ordered:
            way, target = "against", self._target()
        found: Sentences = []
        loose: list[Part] = []
        for part in sorted(shown, key=lambda part: -_moved(part, side)):
            leaves = content.leaves([part])
            behind = self._leaning(leaves, side)
            whole = not part.leaf and part.side == side and not any(leaf.name in said.told for leaf in leaves)
            if not whole or (not behind and any(leaf.importance >= WORTH_TELLING for leaf in leaves)):
                loose += [leaf for leaf in behind if leaf.name not in said.told][:most]
                continue
            said.told[part.name], force = part, _force(_moved(part, side))
            head = Message(
                "likewise"
                if any(each and each.slots["clause"].kind != "with_parts" for each in found)
                else f"speaks_{way}",
                name=said.own(part),
                noun=self.lexicon.noun(part.name),
                force=Message(force) if force else None,
                target=target,
            )
            harmless = (
                side == GOOD
                and self.explained == self._better_class()
                and (outcome.ordered or len(outcome.classes) == 2)
            )
            whole_only = Message("no_obstacle" if harmless else f"whole_{way}", **head.slots)
            together = (
                None if behind else Message("with_parts", clause=whole_only, parts=self._together(part))
            )
            found.append(
                sentence(said.grounds(head, behind[:most], favourable=False) if behind else together)
            )
        for some in batched(self._leaning(loose, side)[: self.strategy.limit]):
            more = bool(found) or (bool(said.told) and (side == GOOD) == self.reached)
            if content.numbers:
                kind, items = f"also_{way}" if more else f"weighs_{way}", said.clauses(some)
            else:
                kind, items = f"names_{way}", [said.fact(leaf) for leaf in some]
            kind = "further" if found and found[-1] and found[-1].kind == kind else kind
            found.append(Message(kind, items=items, target=target))
        return found

    def _together(self, concept: Part) -> Message | None:
        """The criteria of a concept that moves the degree, though none of them does alone."""
        said = self.said
        known = [leaf for leaf in self.content.leaves([concept]) if self.content.refer.value(leaf.name)][
            : AT_ONCE + 1
        ]
        if not known or not self.content.numbers:
            return Message("through_together", facts=[said.fact(leaf) for leaf in known]) if known else None
        return Message("jointly", clauses=said.clauses(known))

    def _one_way(self) -> Sentences:
        """Strengths favour the better class, and weaknesses stand between the alternative and it."""
        content, aim, wanted_for = self.content, self._better_class(), self.strategy.order in ("best", "won")
        parts = [*content.leaves(self.top), *(part for part in self.top if not part.leaf)]
        if (aim != self.explained) == wanted_for:
            parts = [part._replace(won=part.lost, lost=part.won) for part in parts]
        # From here on, `won` is what counts in the way that is asked for.
        telling = [p for p in by_won(parts) if p.won >= NO_EFFECT and (not wanted_for or p.won >= p.lost)]
        leaves = [part for part in telling if part.leaf]
        leaves = [p for p in leaves if p.won >= min(WORTH_TELLING, leaves[0].won)][: self.strategy.limit]
        kind = "favours_most" if wanted_for else "counts_most_against" if self._has(aim) else "stands_between"
        if leaves:
            first, others = self.said.apposition(leaves[0]), leaves[1:]
            following = Message("then_come", facts=[self.said.fact(p) for p in others if not content.numbers])
            following = (
                Message("after_that", clauses=self.said.clauses(others)) if content.numbers else following
            )
            return [Message(kind, fact=first, target=self._target(aim)), following if others else None]
        if telling:
            whole = Message("as_a_whole", name=self.said.own(telling[0]), through=self._together(telling[0]))
            return [Message(kind, fact=whole, target=self._target(aim))]
        kind = "nothing_for" if wanted_for else "nothing_against" if self._has(aim) else "no_single_gain"
        return [Message(kind, target=self._target(aim)), self._decisive()]

    def _better_class(self) -> int:
        """The one that was asked about or, of two, the last, unless its name is a word for a refusal."""
        classes, refusals = self.outcome.classes, self.lexicon.language.label("refusals").split(", ")
        if len(classes) > 2 or not self.content.found.own_class:
            return self.explained
        return int(self.outcome.ordered or classes[1].casefold() not in refusals)


def _moved(part: Part, side: str) -> float:
    return round(part.won if side == GOOD else part.lost, 9)


def _force(moved: float) -> str | None:
    return "strongly" if moved >= STRONG else "slightly" if moved < SLIGHT else None
