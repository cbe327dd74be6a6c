"""Sentence planning for the parts of a score: each verdict, with the facts behind it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.explain.content import WORTH_TELLING, Part, backing, by_lost, by_won
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.explain.reason import weakness_clause
from whyrank.render.prose.plan import AT_ONCE, Paragraph, batched, grouped, sentence
from whyrank.render.prose.terms import BAD, GOOD, MIDDLING, told
from whyrank.results.analysis import NO_EFFECT
from whyrank.spec.rules import ALWAYS

COMPARABLE = 1 / 3  # of the largest loss in a concept: the least that is told beside it
SIDES = (GOOD, None, MIDDLING, BAD)  # the order in which criteria are told
CLEARLY_MORE = 1.1  # times the next part's importance, for a part to "matter most"


class Verdicts:
    """For the orders `importance`, `best`, `worst` and `won`."""

    def __init__(self, said: Discourse) -> None:
        self.said, self.content, self.strategy = said, said.content, said.content.strategy
        self.order, self.top = self.strategy.order, self.content.level(self.content.outline.concept)
        self.in_full = self.strategy.limit is None and self.strategy.show == ALWAYS and self.content.numbers
        self.first: Part | None = None
        self.before: tuple[str, ...] = ()  # the last verdict

    def paragraphs(self) -> Iterator[Paragraph]:
        content = self.content
        shown, rest = content.selected(self.top)
        self.first = next(iter(shown), None)
        if self.order == "won":  # a criterion whose points are low is no strength, whatever its utility
            shown = [p for p in shown if p is self.first or not p.leaf or content.result(p) >= 0.5]
        if self.order != "importance":  # a real strength or weakness may lie in a concept that is neither
            side = BAD if self.order == "worst" else GOOD
            shown += [
                part
                for part in rest
                if not part.leaf
                and any(p.side == side and content.shown[p.slot] for p in content.leaves([part]))
            ]
        shown += [
            part for part in self.top if not (part.judged or part.leaf) and part.importance >= NO_EFFECT
        ]
        if self.order == "importance":  # the criteria are told together, where the first of them stands
            shown = [part for group in grouped(shown, lambda p: p.leaf or p.name) for part in group]
        foremost = self._foremost()
        for are_leaves, run in groupby(shown, lambda part: part.leaf):
            parts = list(run)
            if are_leaves:
                yield Paragraph([*self._criteria(parts, foremost), self._reach(parts)])
            for part in () if are_leaves else parts:
                yield from self._concept(part, 1, part is foremost)
        rest = rest if content.points else [part for part in rest if part.name not in self.said.told]
        if self.order == "importance" and rest:
            least = min(part.importance for part in shown)
            kind = "others" if all(part.importance <= least for part in rest) else "other_parts"
            nouns, names = [content.lexicon.noun(p.name) for p in rest[:2]], [part.name for part in rest]
            aside = refer.aside(self.said.points(*rest))
            if aside or kind == "others":
                yield Paragraph(
                    [Message(kind, names=refer.the_others(content.lexicon, names), nouns=nouns, aside=aside)]
                )

    def _foremost(self) -> Part | None:
        """The part that clearly matters most, by its importance and by its points too."""
        first, *others = sorted(self.top, key=lambda part: -part.importance)
        possible = {name: most for name, (_, most) in self.content.points.items()}
        if self.order != "importance" or not others or first.importance < CLEARLY_MORE * others[0].importance:
            return None
        return first if all(possible.get(p.name, 0) <= possible.get(first.name, 0) for p in others) else None

    # Concepts.

    def _concept(self, part: Part, depth: int, foremost: bool = False) -> Iterator[Paragraph]:
        """Its paragraph, and then those of the concepts within it that the strategy opens."""
        opened, inner = self.content.within(part, depth)
        if self.in_full and self.strategy.depth > 1 and any(p.judged and not p.doubtful for p in inner):
            leaves = self.content.selected(p for p in inner if p.leaf)[0]
            sentences = [sentence(self.verdict(part, foremost)), *self._criteria(leaves, None)]
        else:
            sentences = self._main_points(part, inner, foremost)
        yield Paragraph([*sentences, self._reach(self.content.level(part.name))], part.name)
        for concept in opened:
            yield from self._concept(concept, depth + 1)

    def _main_points(self, part: Part, inner: Sequence[Part], foremost: bool) -> Sentences:
        """A verdict, what most accounts for it, and what tells the other way."""
        content, said, brief = self.content, self.said, self.strategy.depth == 1
        most = 1 if brief else min(self.strategy.limit or AT_ONCE, AT_ONCE)
        shown = [p for p in inner if content.shown[p.slot] and not p.doubtful]
        good = by_won(p for p in shown if p.side == GOOD) if self.order != "worst" else []
        poor = by_lost(p for p in shown if p.side != GOOD and p.lost >= WORTH_TELLING)
        weakness = [p for p in inner if p is content.weakness and self.order == "importance"]
        weakness = by_lost(inner)[:1] if part is content.weakness and self.order == "importance" else weakness
        poor = [] if self.order in ("best", "won") else list({p.name: p for p in [*weakness, *poor]}.values())
        poor = [p for p in poor if p.lost >= COMPARABLE * poor[0].lost]
        if (
            said.said_weakness
            and weakness
            and content.is_strong(weakness[0])
            and weakness[0] is content.weakness
        ):
            poor, weakness = poor[1:], []  # the opening has told that loss, and here it is a merit
        good = [p for p in good if p not in weakness] or good
        verdict = self.verdict(part, foremost)
        if verdict and content.side_as_shown(part) == GOOD and self.order != "worst":
            grounds = said.grounds(verdict, backing(content, part, good or inner, most), favourable=True)
            return [
                sentence(grounds),
                *map(sentence, self._losses(weakness if brief else poor[:1])),
            ]
        if not poor and not good:
            return (
                [sentence(said.grounds(verdict, backing(content, part, inner, most), False))]
                if verdict
                else []
            )
        good = [p for p in good if p not in poor][: 0 if brief and poor else 1 if poor[1:] else 2]
        first, *others = [*self._losses(poor[:most]), *([self._favourable(good, bool(poor))] if good else [])]
        if not verdict:
            return [sentence(Message("on_part", name=said.name(part), clause=first)), *map(sentence, others)]
        # A colon would claim that these account for the verdict.
        apart = (
            not poor
            or "cost" in first.slots
            or first.kind == "phrase_as"
            or content.is_cut(part)
            or not part.judged
        )
        return [
            *([sentence(verdict), sentence(first)] if apart else [sentence(verdict, first)]),
            *map(sentence, others),
        ]

    def verdict(self, part: Part, foremost: bool = False) -> Message | None:
        """A clause on a concept as a whole. None where neither a word nor points can be given."""
        said, name, noun = self.said, self.said.name(part), self.content.lexicon.noun(part.name)
        said.told[part.name] = part
        if not part.judged:
            return Message(
                "depends_on_unknown" if part.importance >= NO_EFFECT else "no_effect_of", name=name, noun=noun
            )
        points = said.points(part)
        if not part.terms:
            return points and Message("earns_on", name=name, points=points)
        kind = (
            "matters_most"
            if foremost
            else "wins_most_on"
            if self.order == "won" and part is self.first
            else said.vary("verdict")
        )
        return self._judging(kind, [part], name, refer.aside(self._importance_term(part), points))

    def _judging(self, kind: str, parts: Sequence[Part], name: Message, aside: Message | None) -> Message:
        """Of parts that have the same terms."""
        also, self.before = parts[0].terms == self.before, parts[0].terms
        nouns = [self.content.lexicon.noun(part.name) for part in parts]
        return Message(kind, name=name, nouns=nouns, words=list(self.before), also=also, aside=aside)

    def _importance_term(self, part: Part) -> Message | None:
        """The author's own term, for a top part, where the terms tell those parts apart."""
        content, nearest = self.content, self.content.found.parts.importance_terms
        if not content.spec.importance_terms or part not in self.top:
            return None
        terms = {p.name: tuple(told(nearest, content.row, p.slot)) for p in self.top if p.judged}
        words = [content.lexicon.terms(content.spec.importance_terms)[term] for term in terms[part.name]]
        return Message("terms", terms=words) if words and len(set(terms.values())) > 1 else None

    def _favourable(self, parts: Sequence[Part], turning: bool = False) -> Message:
        said = self.said
        if self.content.numbers and all(part.leaf for part in parts):
            return Message(
                said.vary("in_favour", 2), clauses=said.clauses(parts, lambda part: [self._own_term(part)])
            )
        return Message("does_better" if turning else "does_well", facts=[said.fact(part) for part in parts])

    def _own_term(self, part: Part) -> Message | None:
        """An author's own terms are there to be said. The built-in ones would only repeat the lead-in."""
        own = self.content.fuzzy and part.terms and part in self.top
        return Message("terms", terms=list(part.terms)) if own else None

    def _losses(self, parts: Sequence[Part]) -> list[Message]:
        """Clauses on what these cost it. The greatest weakness, and one with a phrase, stand alone."""
        content, said = self.content, self.said
        if not parts:
            return []
        first, *others = parts
        if first is content.weakness and not said.said_weakness and self.order == "importance":
            return [weakness_clause(said, first, with_cost=True), *self._losses(others)]
        if not others and first.side == BAD and said.is_new(first) and (phrase := said.phrase(first)):
            return [Message("phrase_as", phrase=phrase, clause=said.clause(first), amount=said.loss(first))]
        if not content.numbers:
            return [Message(said.vary("held_back", 2), facts=[said.fact(part) for part in parts])]

        if not others and first.side == GOOD:
            return [Message("still_loses", items=[said.loss_for(first, False)])]
        if not others and said.is_new(first) and said.vary("loss", 2).endswith("1"):
            return [
                Message(
                    "which_costs",
                    clause=said.clause(first, self._own_term(first), losing=True),
                    amount=said.loss(first),
                )
            ]
        if not others and not said.is_new(first):
            return [
                Message(
                    "costs",
                    name=said.own(first),
                    noun=content.lexicon.noun(first.name),
                    amount=said.loss(first),
                )
            ]
        items = [said.loss_for(part, part is not first, self._own_term(part)) for part in parts]
        return [Message(said.vary("loses", 2), items=items)]

    # Criteria.

    def _criteria(self, leaves: Sequence[Part], foremost: Part | None) -> Sentences:
        """Those on one side share a sentence."""
        content, said = self.content, self.said
        said.told |= {leaf.name: leaf for leaf in leaves}
        if not content.numbers:
            found = [
                self._foremost_sentence(foremost) if foremost in leaves else None,
                *self._in_words(leaves),
            ]
        elif all(leaf.name in content.points for leaf in leaves):
            found = list(self._with_points(leaves))
        else:
            found = [
                self._foremost_sentence(foremost) if foremost in leaves else None,
                *self._without_points(leaves),
            ]
        weakness = content.weakness
        unsaid = not said.said_weakness and self.order == "importance"
        if (
            weakness
            and weakness in leaves
            and unsaid
            and not (content.excluded and content.is_required(weakness.name))
        ):
            found.append(sentence(weakness_clause(said, weakness)))
        return found

    def _foremost_sentence(self, part: Part | None) -> Message | None:
        assert part
        content, noun = self.content, self.content.lexicon.noun(part.name)
        size = refer.amount(content.lexicon, content.outcome, part.importance * content.outcome.span)
        reach = Message("can_move", noun=noun, amount=size) if content.numbers else None
        return Message("foremost", name=self.said.name(part), noun=noun, reach=reach)

    def _in_words(self, leaves: Sequence[Part]) -> Iterator[Message | None]:
        for group in grouped((leaf for leaf in leaves if leaf.terms), lambda leaf: leaf.terms):
            for some in batched(group):
                names = Message("list", items=[self.said.name(leaf) for leaf in some])
                yield sentence(self._judging(self.said.vary("verdict"), some, names, None))
        if others := [leaf for leaf in leaves if not leaf.terms and not leaf.doubtful]:
            yield Message("also_weighs", facts=[self.said.own(leaf) for leaf in others])

    def _without_points(self, leaves: Sequence[Part]) -> Iterator[Message | None]:
        said, settled = self.said, [leaf for leaf in leaves if not leaf.doubtful]
        for group in grouped(settled, lambda leaf: leaf.side == GOOD):
            if group[0].side != GOOD:
                yield from (
                    sentence(clause) for some in batched(by_lost(group)) for clause in self._losses(some)
                )
            else:
                yield from (
                    sentence(self._favourable(some)) for some in batched(list(filter(said.is_new, group)))
                )

    def _with_points(self, leaves: Sequence[Part]) -> Iterator[Message | None]:
        """Those whose values the opening has given need only their points, and come first."""
        content, said = self.content, self.said
        given = sorted(
            (leaf for leaf in leaves if not said.is_new(leaf) and self.order == "importance"),
            key=lambda leaf: -content.result(leaf),
        )
        new = [leaf for leaf in leaves if leaf not in given]
        for some in batched(given):
            items = [
                Message(
                    "earns"
                    if leaf is some[0]
                    else "earns_only"
                    if content.result(leaf) < 0.5 <= content.result(some[0])
                    else "earns_next",
                    name=said.own(leaf),
                    noun=content.lexicon.noun(leaf.name),
                    points=said.points(leaf, always=leaf is some[0]),
                    aside=refer.aside(self._own_term(leaf), self._importance_term(leaf)),
                )
                for leaf in some
            ]
            yield sentence(
                Message(
                    "contrasted"
                    if items[1:] and items[1].kind == "earns_only" and not items[2:]
                    else "clauses",
                    items=items,
                )
            )
        groups = grouped(new, content.side_as_shown)
        if self.order == "importance":
            groups.sort(key=lambda group: SIDES.index(content.side_as_shown(group[0])))
        turning = bool(given or groups[1:])  # a lead-in needs something to turn from
        for group in groups:
            yield from (
                sentence(self._earning(some, turning, again=nth > 0))
                for nth, some in enumerate(batched(group))
            )

    def _earning(self, leaves: Sequence[Part], turning: bool, again: bool) -> Message:
        """Criteria on one side. Unless the strategy tells everything, their points are added up."""
        said, side, each = self.said, self.content.side_as_shown(leaves[0]), self.in_full or not leaves[1:]

        def more(leaf: Part) -> list[Message | None]:
            points = said.points(leaf, always=leaf is leaves[0]) if each else None
            return [self._own_term(leaf), self._importance_term(leaf), points]

        if side is None or (side == MIDDLING and self.in_full):
            items = [
                Message("points_for", points=said.points(p, always=p is leaves[0]), fact=said.fact(p))
                for p in leaves
            ]
            return Message(said.vary("takes", 2), items=items)
        if side == MIDDLING:
            names, words = [said.name_and_value(leaf) for leaf in leaves], list(leaves[0].terms)
            kind = (
                "middling_on"
                if words and all(leaf.terms == leaves[0].terms for leaf in leaves)
                else "between_on"
            )
            return Message(
                kind, names=names, words=words, also=again, points=said.points(*leaves, always=True)
            )
        clauses, kind = said.clauses(leaves, more), "in_favour" if side == GOOD else "against"
        clause = Message("list", items=clauses)
        if turning:
            clause = Message("likewise_that" if again else said.vary(kind, 2), clauses=clauses)
        return (
            clause
            if each
            else Message("together_earning", clause=clause, points=said.points(*leaves, always=True))
        )

    def _reach(self, level: Sequence[Part]) -> Message | None:
        """For `detailed`: how far the most important of these criteria could move the score."""
        content, leaves = self.content, [part for part in level if part.leaf and part.judged]
        if self.strategy.template != "detailed" or not content.numbers or content.unknown or not leaves:
            return None
        part = max(leaves, key=lambda part: part.importance)
        low, high = (
            content.lexicon.score(content.outcome, float(ends[content.row, content.outline.nodes[part.slot]]))
            for ends in (content.analysis.low, content.analysis.high)
        )
        return Message(self.said.vary("reach", 2), name=self.said.name(part), low=low, high=high)
