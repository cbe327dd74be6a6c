"""Sentence planning for the parts of a score: each verdict, with the facts behind it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.explain.content import WORTH_TELLING, Part, backing, by_lost, by_won
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.explain.reason import weakness_clause
from whyrank.render.prose.plan import AT_ONCE, Paragraph, batched, grouped, sentence
from whyrank.render.prose.terms import BAD, GOOD, told
from whyrank.results.analysis import NO_EFFECT
from whyrank.spec.rules import ALWAYS

CLEARLY_MORE = 1.1  # times the next part's importance, for a part to "matter most"


class Verdicts:
    """For the orders `importance`, `best`, `worst` and `won`."""

    def __init__(self, said: Discourse) -> None:
        self.said, self.content, self.strategy = said, said.content, said.content.strategy
        self.order, self.top = self.strategy.order, self.content.level(self.content.outline.concept)
        self.in_full = self.strategy.limit is None and self.strategy.show == ALWAYS and self.content.numbers
        self.before: tuple[str, ...] = ()  # the last verdict

    def paragraphs(self) -> Iterator[Paragraph]:
        content = self.content
        shown, rest = content.selected(self.top)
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
        if self.order == "importance" and rest:
            least = min(part.importance for part in shown)
            kind = "others" if all(part.importance <= least for part in rest) else "other_parts"
            nouns, names = [content.lexicon.noun(p.name) for p in rest[:2]], [part.name for part in rest]
            aside = refer.aside(self.said.points(*rest))
            if aside or kind == "others":
                yield Paragraph(
                    [Message(kind, names=refer.names(content.lexicon, names), nouns=nouns, aside=aside)]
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
        if self.in_full and self.strategy.depth > 1 and any(p.judged for p in inner):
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
        good = [p for p in good if p not in weakness] or good
        verdict = self.verdict(part, foremost)
        if verdict and part.side == GOOD and part.terms and self.order != "worst":
            facts = said.facts(backing(content, part, good or inner, most))
            clause = Message(said.vary("thanks_to"), clause=verdict, facts=facts) if facts else verdict
            return [
                sentence(clause),
                *map(sentence, self._losses(weakness if brief else poor[: most - 1 or 1])),
            ]
        if not poor and not good:
            facts = said.facts(backing(content, part, inner, most))
            return (
                [sentence(Message("given", clause=verdict, facts=facts) if facts else verdict)]
                if verdict
                else []
            )
        good = [p for p in good if p not in poor][: 0 if brief and poor else most - 1 or 1]
        clauses = self._losses(poor[:most])
        if good:
            clauses.append(
                Message(said.vary("does_better", 2) if poor else "does_well", facts=said.facts(good))
            )
        if not verdict:
            return [
                sentence(Message("on_part", name=said.name(part), clause=clauses[0])),
                *map(sentence, clauses[1:]),
            ]
        if clauses[0].kind == "costing":  # the greatest weakness deserves a sentence of its own
            return [sentence(verdict), *map(sentence, clauses)]
        return [sentence(verdict, clauses[0]), *map(sentence, clauses[1:])]

    def verdict(self, part: Part, foremost: bool = False) -> Message | None:
        """A clause on a concept as a whole. None where neither a word nor points can be given."""
        said, name, noun = self.said, self.said.name(part), self.content.lexicon.noun(part.name)
        said.told[part.name] = part
        if not part.judged:
            return Message(
                "depends_on_unknown" if part.importance >= NO_EFFECT else "no_effect_of", name=name, noun=noun
            )
        points, first = said.points(part), not self.before
        if not part.terms:
            return points and Message("earns_on", name=name, points=points)
        aside, terms = refer.aside(self._importance_term(part), points), self._terms(part)
        if foremost:
            return Message("matters_most", name=name, noun=noun, terms=terms, aside=aside)
        if self.order == "won" and first and part in self.top:
            return Message("wins_most_on", name=name, terms=terms, aside=aside)
        return Message(said.vary("verdict"), name=name, terms=terms, aside=aside)

    def _terms(self, part: Part) -> Message:
        also, self.before = part.terms == self.before, part.terms
        return Message("also" if also else "terms", terms=list(part.terms))

    def _importance_term(self, part: Part) -> Message | None:
        """The author's own term, for a top part, where the terms tell those parts apart."""
        content, nearest = self.content, self.content.found.parts.importance_terms
        if not content.spec.importance_terms or part not in self.top:
            return None
        terms = {p.name: tuple(told(nearest, content.row, p.slot)) for p in self.top if p.judged}
        words = [content.lexicon.terms(content.spec.importance_terms)[term] for term in terms[part.name]]
        return Message("terms", terms=words) if words and len(set(terms.values())) > 1 else None

    def _losses(self, parts: Sequence[Part]) -> list[Message]:
        """Clauses on what these cost it. The greatest weakness, and one with a phrase, stand alone."""
        content, said = self.content, self.said
        if not parts:
            return []
        first, *others = parts
        if first is content.weakness and not said.said_weakness and self.order == "importance":
            return [
                said.costing(weakness_clause(said, first, said.fact(first)), first),
                *self._losses(others),
            ]
        if not others and first.side == BAD and (phrase := said.phrase(first)):
            return [said.costing(Message("phrase_with_fact", phrase=phrase, fact=said.fact(first)), first)]
        if not content.numbers:
            return [Message(said.vary("held_back", 2), facts=said.facts(parts))]
        frame = said.vary("loses", 2) if len(parts) < AT_ONCE else "loses_2"
        items = [
            Message(
                f"{frame}_next" if nth else frame,
                amount=said.loss(p, bare=nth > 0),
                **refer.as_subject(said.fact(p)),
            )
            for nth, p in enumerate(parts)
        ]
        return [Message("clauses" if frame == "loses_1" else "list", items=items)]

    # Criteria.

    def _criteria(self, leaves: Sequence[Part], foremost: Part | None) -> Sentences:
        """Those on one side share a sentence."""
        content, said, found = self.content, self.said, list[Message | None]()
        pointed = content.numbers and all(leaf.name in content.points for leaf in leaves)
        if foremost in leaves and foremost and not pointed:
            found.append(
                Message("foremost", name=said.name(foremost), noun=content.lexicon.noun(foremost.name))
            )
        said.told |= {leaf.name: leaf for leaf in leaves}
        for group in grouped(leaves, lambda part: (part.terms and part.side) if pointed else part.terms):
            if pointed or group[0].terms:
                found += [
                    sentence(self._earned(some) if pointed else self._judged(some)) for some in batched(group)
                ]
            elif settled := [leaf for leaf in group if not leaf.doubtful]:
                found.append(Message("also_weighs", facts=said.facts(settled)))
        if (
            content.weakness in leaves
            and content.weakness
            and not said.said_weakness
            and self.order == "importance"
            and leaves[1:]
        ):
            found.append(sentence(weakness_clause(said, content.weakness, said.own(content.weakness))))
        return found

    def _earned(self, leaves: Sequence[Part]) -> Message:
        """The points of each, and their verdict if they share one."""
        said, first = self.said, leaves[0]
        frame = (
            "earns_only"
            if first.terms and first.side == BAD and "earns_only" not in said.vary.used
            else said.vary("earns")
        )
        if frame == "earns_only":
            said.vary(frame)
        items = [
            Message(
                f"{frame}_next" if nth else frame, points=said.points(p), **refer.as_subject(said.fact(p))
            )
            for nth, p in enumerate(leaves)
        ]
        clause = Message("clauses" if frame == "earns_2" else "list", items=items)
        if not first.terms or any(leaf.terms != first.terms for leaf in leaves):
            return clause
        return Message(
            f"all_alike_{len(leaves)}", clause=clause, terms=Message("terms", terms=list(first.terms))
        )

    def _judged(self, leaves: Sequence[Part]) -> Message:
        """Their one verdict, and what each of the weak ones loses."""
        said, facts = self.said, Message("list", items=self.said.facts(leaves))
        aside = refer.aside(self._importance_term(leaves[0])) if not leaves[1:] else None
        clause = Message(said.vary("verdict"), name=facts, terms=self._terms(leaves[0]), aside=aside)
        if leaves[0].side == GOOD or not self.content.numbers:
            return clause
        amounts = [said.loss(leaf, bare=leaf is not leaves[-1]) for leaf in leaves]
        return Message(said.vary("losing", 2), clause=clause, amounts=amounts)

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
