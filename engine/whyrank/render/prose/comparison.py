"""The document plan of a comparison: who is ahead, and where the gap comes from."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import grounds
from whyrank.render.prose import references as refer
from whyrank.render.prose.grades import Graded, GradedPair, grade_comparison
from whyrank.render.prose.plan import AT_ONCE, Paragraph, Variation, batched, chosen, grouped, sentence
from whyrank.render.prose.references import CLOSE, References, degree, unknown_cells
from whyrank.render.rounding import apportioned, rounded
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.comparison import Comparison
from whyrank.results.explanation import PARTS
from whyrank.results.ranking import FAILED
from whyrank.results.trace import RuleListTrace
from whyrank.results.uncertainty import FIRM
from whyrank.spec import Criterion, External, Grade, Strategy

WORTH_TELLING = 0.1  # of all that a concept's criteria give either side: the least that one is told for


class Gap:
    """Content determination: each part's share of the gap, and which parts a strategy tells."""

    def __init__(self, lexicon: Lexicon, found: Comparison, strategy: Strategy) -> None:
        self.spec, self.found, self.strategy, self.outcome = lexicon.spec, found, strategy, found.outcome
        self.lexicon = lexicon
        # A degree of a class is seldom quite 0 or 1, and what is left of it is not worth telling.
        self.negligible = NO_EFFECT if self.outcome.classes else self.outcome.tolerance
        self.before_vetoes = float(found.shares.sum())
        self.leader = int(self.before_vetoes * self.outcome.better < -self.outcome.tolerance)

    @cached_property
    def sides(self) -> list[References]:
        found = self.found
        sides = [
            References(self.lexicon, self.outcome, found.cells, i, None, self.strategy.numbers)
            for i in (0, 1)
        ]
        for side in sides:
            side.read(found.requirements, found.trace)
        return sides

    @cached_property
    def taken_as_equal(self) -> list[str]:
        """The criteria that are not known of one of them, and on which they could be equal."""
        unknown = np.isnan(self.found.rows).any(axis=0) & (self.found.supposed[0] == self.found.supposed[1])
        return [self.spec.criteria[column].name for column in np.flatnonzero(unknown)]

    @property
    def unsettled(self) -> bool:
        """Whether a learned lead is too slight to rely on."""
        found, size = self.found, abs(float(self.found.scores[0] - self.found.scores[1]))
        if found.chance is not None and size > self.outcome.tolerance:
            return bool((1 - found.chance if found.ahead else found.chance) < FIRM)
        return bool(found.error and self.outcome.tolerance < size < found.error)

    def share(self, name: str) -> float:
        """Of A's score less B's. NaN within a graded concept that moves as one."""
        return float(self.found.part_shares[name]) + 0.0

    def favours(self, name: str) -> int:
        return int(self.share(name) * self.outcome.better < 0)

    def stake(self, name: str) -> float:
        """Shares that cancel within a concept are a trade-off, and as worth telling as any."""
        node = self.spec.nodes[name]
        if isinstance(node, Criterion) or node.scale:
            return abs(self.share(name))
        return sum(map(self.stake, node.parts))

    def selected(self, level: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
        """The parts that favour one side and are told, those told as a trade-off, and the rest.

        To a strategy, a part is as important as its shares are large, and good where it favours A.
        """
        names = [name for name in level if self.stake(name) > self.negligible]
        stakes, for_a = (
            np.array([self.stake(n) for n in names]),
            1.0 - np.array([self.favours(n) for n in names]),
        )
        relative = stakes / (stakes.sum() or 1)
        prominence = relative if self.spec.importance_terms else np.minimum(relative * len(names) / PARTS, 1)
        measures = np.column_stack([relative, for_a, relative, relative * (1 - for_a), prominence])
        shown, rest = ([names[i] for i in some] for some in chosen(self.strategy, measures))
        sided = [name for name in names if abs(self.share(name)) > self.negligible]
        told = [name for name in shown if name in sided]
        if self.strategy.order == "importance":  # the leader comes first, and both sides are heard
            told += [n for n in rest if n in sided and self.favours(n) not in map(self.favours, told)][:1]
            told.sort(
                key=lambda n: (
                    self.favours(n) != self.leader,
                    -round(abs(self.share(n)) / self.outcome.span, 9),
                )
            )
        return (
            told,
            [name for name in shown if name not in sided],
            [name for name in rest if name not in told],
        )


class ComparisonText:
    def __init__(self, lexicon: Lexicon, gap: Gap, concept: str | None) -> None:
        found = self.found = gap.found
        self.lexicon, self.gap, self.concept, self.spec = lexicon, gap, concept, lexicon.spec
        self.outcome, self.strategy, self.numbers = found.outcome, gap.strategy, gap.strategy.numbers
        self.more, self.vary = lexicon.more_decimals(self.outcome, *found.scores), Variation()
        self.refer = gap.sides
        self.told: list[str] = []  # the parts whose values have been set side by side
        self.excluded = (found.requirements.states == FAILED).any(axis=1).tolist()
        self.unknown = [
            [self.spec.criteria[c].name for c in np.flatnonzero(np.isnan(row))] for row in found.rows
        ]
        self.plain = not any(self.excluded) and not np.isnan(found.scores).any()

    def document(self) -> Data:
        """Messages, by the name of the block of compare.j2 that says them."""
        brief = self.strategy.template == "brief"
        found, lexicon, graded = self.found, self.lexicon, self._graded()
        if graded and isinstance(self.outcome.preference, Grade):
            concept = self.concept if self.concept in graded.sides[0].grades.levels else None
            (_, opening), *others = grade_comparison(graded, self.outcome, self.strategy, concept)
            standing, points, unknown = list[Message | None](opening), [], []
        else:
            standing = self._classes() if self.outcome.classes else self._standing()
            points, unknown = list(self._paragraphs()), [] if self.plain else self._reservations()
            others = (
                graded.beneath(self.told, self.strategy.depth) if graded and self.strategy.depth > 1 else []
            )
        points += [Paragraph([*sentences], about) for about, sentences in others]
        listed = found.originals or found.cells
        return {
            "supposing": [
                said
                for i in (0, 1)
                for said in refer.supposing(
                    lexicon, found.names[i], listed[[i]], found.cells[[i]], self.numbers
                )
            ],
            "standing": [refer.guessing(self.lexicon, self.found.guessing), *standing],
            "requirements": [
                Message("also_failed" if nth else "side_excluded", side=self._side(i, True), clause=clause)
                for i in (0, 1)
                for nth, clause in enumerate(
                    grounds.failures(self.refer[i], self.found.requirements.states[i])
                )
            ],
            "unknown": unknown,
            "points": [paragraph.to_dict() for paragraph in points],
            "rules": [
                said
                for i in (() if brief else (0, 1))
                for said in grounds.scalings(self.refer[i], self.found.trace, self._side(i))
            ],
        }

    def _graded(self) -> GradedPair | None:
        found = self.found
        if not (grades := found.trace and found.trace.grades):
            return None
        a, b = (Graded(self.lexicon, grades, found.cells, row, self.numbers) for row in (0, 1))
        return GradedPair((a, b), found.names, found.partings)

    # Who is ahead.

    def _standing(self) -> Sentences:
        found, about = self.found, self.lexicon.outcome(self.outcome)
        whose = Message("for_outcome", noun=about) if about["named"] and not about["unit"] else None
        pair = {"a": self._side(0, True), "b": self._side(1), "whose": whose}
        if all(self.excluded):
            return [Message("both_excluded", **pair)]
        if found.ahead is None:
            if any(self.excluded):
                return []
            if not self.plain:
                return [Message("lead_open", **pair | {"a": self._side(0)})]
            same = (
                "same_values"
                if np.array_equal(*found.rows)
                else None
                if found.shares.any()
                else "no_difference"
            )
            return [Message("level", **pair, at=self._at_score()), Message(same) if same else None]
        first, second = found.ahead, 1 - found.ahead
        pair |= {"a": self._side(first, True), "b": self._side(second)}
        if not self.plain:
            return [
                Message(
                    "ahead"
                    if self.excluded[second]
                    else "ahead_in_any_case"
                    if found.ranges_exact
                    else "ahead_in_search",
                    **pair,
                    by=None,
                )
            ]
        size = abs(self._lead)
        close, by = size <= CLOSE * self.outcome.span, None
        if self.numbers:
            a, b = (self.lexicon.score(self.outcome, found.scores[i], self.more) for i in (first, second))
            by = Message(
                "by_margin",
                amount=Message("only", amount=self._amount(size)) if close else self._amount(size),
                a=a,
                b=b,
            )
        return [
            Message("just_ahead" if close and not by else "ahead", **pair, by=by),
            self._doubt(),
            Message("dominant") if found.dominant is not None else None,
        ]

    def _doubt(self) -> Message | None:
        """How far the examples settle a learned lead."""
        found, error = self.found, self.found.error
        if found.chance is not None:
            chance = 1 - found.chance if found.ahead else found.chance
            within = degree(self.lexicon, self.outcome, chance, [FIRM]) if self.numbers else None
            return sentence(
                Message(
                    "firm_lead" if chance >= FIRM else "unsettled_lead",
                    source=refer.learned_from(self.lexicon),
                ),
                Message("chance_ahead", chance=within) if within else None,
            )
        if not error or not self.gap.unsettled:
            return None
        return Message("within_error", error=refer.aside(self._amount(error)) if self.numbers else None)

    def _at_score(self) -> Message | None:
        score = self.lexicon.score(self.outcome, self.found.scores[0])
        return Message("at_score", score=score) if self.numbers else None

    def _classes(self) -> Sentences:
        found, lexicon, outcome = self.found, self.lexicon, self.outcome
        pair = {"a": self._side(0, True), "b": self._side(1), "target": self._target()}
        own = (
            [lexicon.class_(outcome, int(c)) for c in found.classes]
            if found.classes is not None
            else [None, None]
        )
        classed = None
        if all(own):
            classed = Message(
                "same_class" if own[0] == own[1] else "two_classes", **pair, first=own[0], second=own[1]
            )
        if np.array_equal(*found.rows):
            return [classed, Message("same_values" if classed else "level", **pair, whose=None, at=None)]
        if classed and isinstance(found.trace, RuleListTrace):
            return [classed]
        if found.ahead is None and any(self.unknown):
            return [classed, Message("nearer_open", **pair | {"a": self._side(0)})]
        first = found.ahead or 0
        pair |= {"a": self._side(first, True), "b": self._side(1 - first)}
        level = found.ahead is None or (self.plain and abs(self.gap.before_vetoes) < self.gap.negligible)
        detail = None
        if self.numbers and self.plain and not level:
            a, b = (float(found.scores[i]) for i in (first, 1 - first))
            kind = "probabilities" if isinstance(outcome.preference, External) else "supports"
            detail = Message(kind, a=degree(lexicon, outcome, a, [b]), b=degree(lexicon, outcome, b, [a]))
        nearer = Message(
            ("both_as_near" if classed else "equally_near") if level else "nearer", **pair, detail=detail
        )
        return [classed, nearer, None if level else self._doubt()]

    def _reservations(self) -> Sentences:
        """What is unknown of each, and the lead that the parts below account for."""
        found, lexicon, told = self.found, self.lexicon, []
        for i in (0, 1):
            figures = self.numbers and not self.excluded[i] and not self.outcome.classes
            low, high = lexicon.apart(self.outcome, *found.ranges[i].tolist())
            if self.unknown[i]:
                kind = (
                    "side_range_found"
                    if not found.ranges_exact
                    else "side_range"
                    if low != high
                    else "side_score_anyway"
                )
                kind = kind if figures else "side_unknown"
                cells = unknown_cells(self.refer[i], self.unknown[i])
                told.append(Message(kind, side=self._side(i), cells=cells, low=low, high=high))
            elif figures and low != high:
                told.append(Message("side_between", side=self._side(i, True), low=low, high=high))
            elif figures:
                told.append(Message("side_score", side=self._side(i, True), score=low))
        unknown = self.gap.taken_as_equal
        bounded = set(self.unknown[0] + self.unknown[1]).difference(unknown)
        provisos = [
            *([Message("requirements_aside")] if any(self.excluded) else []),
            *([Message("if_equal_on", names=refer.names(lexicon, unknown))] if unknown else []),
            *([Message("at_nearest")] if bounded else []),
        ] or [Message("at_middle")]
        if abs(self.gap.before_vetoes) <= self.gap.negligible:
            return [*told, Message("would_be_level", provisos=provisos)]
        figure = self.numbers and not self.outcome.classes
        by = Message("by_amount", amount=self._amount(self.gap.before_vetoes)) if figure else None
        kind = "would_be_nearer" if self.outcome.classes else "would_lead"
        return [
            *told,
            Message(kind, provisos=provisos, side=self._side(self.gap.leader), by=by, target=self._target()),
        ]

    # Where the gap comes from.

    def _paragraphs(self) -> Iterator[Paragraph]:
        gap = self.gap
        told, traded, rest = gap.selected([self.concept] if self.concept else self.found.view)
        told = [name for name in told if abs(gap.share(name)) >= self._least] or told
        if self.concept and not told + traded:
            noun = self.lexicon.noun(self.concept)
            yield Paragraph(
                [Message("makes_no_difference", name=refer.name(self.lexicon, self.concept), noun=noun)]
            )
        paragraphs = [list(self._one_side(names)) for names in grouped(told, gap.favours)]
        paragraphs += [[self._trade_off(name) for name in traded]]
        left = sum(self._shares[name] for name in rest)
        if abs(left) >= self._least and self._figures and self.strategy.template != "brief":
            side = self._side(int(left * self.outcome.better < 0))
            last = next(p for p in reversed(paragraphs) if p)
            last.append(
                Message(
                    "the_rest", names=refer.names(self.lexicon, rest), side=side, amount=self._amount(left)
                )
            )
        yield from map(Paragraph, [list(chain(*paragraphs))] if self.strategy.depth == 1 else paragraphs)

    @property
    def _figures(self) -> bool:
        """Whether shares are told in figures. Those of a class would be no use to a reader."""
        return self.numbers and not self.outcome.classes

    @cached_property
    def _lead(self) -> float:
        """A's over B, before vetoes. Where both scores are told, it is their difference as printed."""
        decimals = self.lexicon.decimals(self.outcome) + self.more
        a, b = (rounded(score, decimals) for score in self.found.scores.tolist())
        return a - b if self.plain and not self.outcome.classes else self.gap.before_vetoes

    @cached_property
    def _shares(self) -> dict[str, float]:
        """Rounded so that each level adds up to its whole."""
        decimals, found = self.lexicon.decimals(self.outcome) + self.more, {}

        def level(names: Sequence[str], total: float | None) -> None:
            exact = [self.gap.share(name) for name in names]
            for name, share, told in zip(names, exact, apportioned(exact, decimals, total), strict=True):
                found[name] = told if told * share > 0 else share
                if not self._is_leaf(name):
                    level(self.spec.parts(name), told)

        level(self.found.view, self._lead)
        if self.concept and self.concept not in found:
            level([self.concept], None)
        return found

    def _one_side(self, names: Sequence[str]) -> Iterator[Message | None]:
        """Each concept with the criteria behind it, and the other criteria together."""
        side = self.gap.favours(names[0])
        if self.outcome.classes:  # a share of a degree would be no use to a reader
            leaves = [
                leaf for name in names for leaf in self._telling(name) if self.gap.favours(leaf) == side
            ]
            leaves = sorted(leaves or names, key=lambda name: -abs(self.gap.share(name)))[
                : self.strategy.limit
            ]
            # A worse value can point to a class too, but beside a better one it would sound like a merit.
            leaves = [
                name for name in leaves if self._better(name, side) * self._better(leaves[0], side) >= 0
            ]
            for nth, some in enumerate(batched(leaves)):
                clauses = self.numbers and all(map(self._is_leaf, some))
                items = [self._fact(name, side, clause=clauses) for name in some]
                kind = "further" if nth and clauses else "edge_because" if clauses else "edge_on"
                yield Message(kind, side=self._side(side), items=items, target=self._target())
            return
        groups = [
            some for group in grouped(names, lambda n: self._is_leaf(n) or n) for some in batched(group)
        ]
        for nth, some in enumerate(groups):
            kind = "gains" if self.numbers else "better_on"
            items = [self._item(name, side, bare=n > 0) for n, name in enumerate(some)]
            within = None if self._is_leaf(some[0]) else self._within(some[0], side)
            kind = self.vary(f"{kind}_more", 2) if nth else kind
            yield Message(kind, side=self._side(side, True), items=items, within=within)

    def _better(self, name: str, side: int) -> float:
        """Above 0 if the side's value is the better one by the declared direction, below if the worse."""
        node, column = self.spec.nodes[name], self.lexicon.positions[name]
        if not isinstance(node, Criterion):
            return 0
        own, other = self.found.supposed[[side, 1 - side], column].tolist()
        return float(np.sign(own - other)) * node.direction(self.outcome.name)

    def _telling(self, name: str) -> list[str]:
        """The criteria under it whose shares would not be printed as nothing, the largest first."""
        sizes = {leaf: round(abs(self.gap.share(leaf)) / self.outcome.span, 9) for leaf in self._leaves(name)}
        leaves = sorted(sizes, key=lambda leaf: -sizes[leaf])
        return [leaf for leaf in leaves if abs(self.gap.share(leaf)) >= self._least] or leaves[:1]

    @property
    def _least(self) -> float:
        """A share below this is lost in the rounding of the gap."""
        return (
            0.01 if self.outcome.classes else 0.5 * 10.0 ** -(self.lexicon.decimals(self.outcome) + self.more)
        )

    def _within(self, concept: str, side: int) -> Message:
        gap, deep, leaves = self.gap, self.strategy.depth > 1 or bool(self.concept), self._telling(concept)
        most = 1 if not deep else self.strategy.limit and min(self.strategy.limit, AT_ONCE)
        least = WORTH_TELLING * gap.stake(concept) * bool(most)
        own = [name for name in leaves if gap.favours(name) == side] or leaves
        told = [name for name in own if name == own[0] or abs(gap.share(name)) >= least][:most]
        against = [n for n in leaves if n not in own and abs(gap.share(n)) >= least][: most and most - 1]
        if self.numbers and len(told) == 1 and not against:
            half = 2 * abs(gap.share(told[0])) > gap.stake(concept)
            kind = "because_alone" if len(leaves) == 1 else "mostly_because" if half else "chiefly_because"
            return Message(kind, clause=self._fact(told[0], side, clause=True))
        items, less = ([self._item(name, side, bare=True) for name in some] for some in (told, against))
        despite = Message("less" if self.numbers else "despite", items=less) if less else None
        if not self.numbers:
            return Message(
                "all_through" if told == own else "above_all_through", items=items, despite=despite
            )
        rest = self._shares.get(concept, 0) - sum(self._shares.get(name, 0) for name in (*told, *against))
        return Message(
            "made_of" if abs(rest) < self._least else "including_for", items=items, despite=despite
        )

    def _trade_off(self, concept: str) -> Message:
        gap, leaves = self.gap, self._leaves(concept)
        best = [
            max(leaves, key=lambda name: gap.share(name) * sign * self.outcome.better) for sign in (1, -1)
        ]
        a, b = (self._fact(name, side) for side, name in enumerate(best))
        return Message(
            "trade_off",
            name=refer.name(self.lexicon, concept),
            a=self._side(0),
            b=self._side(1),
            first=a,
            second=b,
        )

    def _is_leaf(self, name: str) -> bool:
        node = self.spec.nodes[name]
        return isinstance(node, Criterion) or node.scale is not None

    def _leaves(self, name: str) -> list[str]:
        parts = (leaf for part in self.spec.parts(name) for leaf in self._leaves(part))
        return [name] if self._is_leaf(name) else list(dict.fromkeys(parts))

    # Noun phrases.

    def _side(self, side: int, first: bool = False) -> Message:
        return refer.alternative(self.found.names[side], first)

    def _target(self) -> Message | None:
        return refer.class_(self.lexicon, self.outcome, self.found.output) if self.outcome.classes else None

    def _amount(self, size: float, bare: bool = False) -> Message:
        return refer.amount(self.lexicon, self.outcome, size, self.more, bare)

    def _item(self, name: str, side: int, bare: bool) -> Message:
        fact = self._fact(name, side)
        if not self._figures:
            return fact
        return Message(
            "amount_on", amount=self._amount(self._shares.get(name) or self.gap.share(name), bare), fact=fact
        )

    def _fact(self, name: str, side: int, clause: bool = False) -> Message:
        """With the value of the side that the sentence is about, and then the other's."""
        if not self.numbers or not self._is_leaf(name):
            return refer.name(self.lexicon, name)
        self.told.append(name)
        column, sides = self.lexicon.positions[name], (self.refer[side], self.refer[1 - side])
        values, subject = [float(one.values[column]) for one in sides], self.spec.subjects[column]
        own, other = (
            self.lexicon.value(subject, value, beside=values)
            or one.value(name)
            or self.lexicon.language.label("not_known")
            for one, value in zip(sides, values, strict=True)
        )
        kind = "two_values" if not clause else "two_labels" if subject.labels else "two_numbers"
        return Message(kind, noun=self.lexicon.noun(name), own=own, other=other, category=not subject.ordered)
