"""Sentence planning for the parts of a score: each verdict, with the facts behind it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.content import WORTH_TELLING, Content, Part, by_lost, by_won
from whyrank.render.prose.plan import AT_ONCE, Paragraph, Variation, batched, grouped, sentence
from whyrank.render.prose.remarks import remarks
from whyrank.render.prose.terms import BAD, GOOD, told
from whyrank.results.analysis import NO_EFFECT
from whyrank.spec.rules import ALWAYS

CLEARLY_MORE = 1.1  # times the next part's importance, for a part to "matter most"
BY_LOSS = ("lost", "gain")  # the orders that tell what is lost, and no verdict


class ScoreText:
    """Its methods are called in the order of the text, since each leaves out what has been said."""

    def __init__(self, content: Content) -> None:
        self.content, self.lexicon, self.strategy = content, content.lexicon, content.strategy
        self.vary, self.order = Variation(), content.strategy.order
        self.in_full = self.strategy.limit is None and self.strategy.show == ALWAYS and content.numbers
        self.phrased: set[str] = set()  # the parts whose phrases have been used
        self.said_points = self.said_loss = self.said_weakness = False
        self.verdict_before: tuple[str, ...] = ()
        self.told: list[Part] = []

    # The main reason.

    def reason(self, alone: bool = False) -> Sentences:
        """Its main strength and its greatest weakness. If nothing follows, each comes with its facts."""
        content = self.content
        strength, weakness = content.strength, content.weakness
        strength = None if strength is weakness else strength
        if alone:
            return [self._strength_alone(strength), self._weakness_alone(weakness)]
        praised = strength and self._most_phrased(strength)
        if praised and weakness and content.phrase(weakness) and weakness.side == BAD:
            return [Message("reason_phrased", good=self._phrase(praised), poor=self._phrase(weakness))]
        self.said_weakness = True
        good = praised and Message("phrase", phrase=self._phrase(praised))
        good = good or (strength and Message("main_strength", part=self._own(strength)))
        if weakness is None:
            return [sentence(good)]
        kind = "greatest_weakness" if content.is_weak(weakness) else "loses_most"
        poor = Message(kind, part=self._own(weakness) if self._is_told(weakness) else self._fact(weakness))
        return [sentence(Message("contrast", first=good, second=poor) if good else poor)]

    def _strength_alone(self, part: Part | None) -> Message | None:
        if part is None:
            return None
        main = Message("main_strength", part=self._fact(part) if part.leaf else self._own(part))
        facts = [] if part.leaf else self._backing(part, self.content.leaves([part]), 2)
        return sentence(self._backed(main, facts, GOOD))

    def _weakness_alone(self, part: Part | None) -> Message | None:
        if part is None:
            return None
        kind = "greatest_weakness" if self.content.is_weak(part) else "loses_most"
        main = Message(kind, part=self._fact(part) if part.leaf else self._own(part))
        main = Message("costing", clause=main, amount=self._loss(part)) if self.content.numbers else main
        worst = [] if part.leaf else [self._fact(leaf) for leaf in by_lost(self.content.leaves([part]))[:1]]
        return sentence(Message("above_all", clause=main, facts=worst) if worst else main)

    def _most_phrased(self, part: Part) -> Part | None:
        """It, or the good part within it where most is won, if the author has words for that."""
        if self.content.phrase(part):
            return part
        inner = [] if part.leaf else by_won(self.content.level(part.name))
        return self._most_phrased(inner[0]) if inner and inner[0].side == GOOD else None

    def _is_told(self, part: Part) -> bool:
        shown = self.content.selected(self.content.level(None))[0]
        return any(part.name in self.content.spec.under[top.name] for top in shown)

    # The parts.

    def focus(self) -> Sentences:
        """The verdict on the concept that is drilled into."""
        concept = self.content.outline.concept
        return [sentence(self._verdict(self.content.parts[concept]))] if concept else []

    def paragraphs(self) -> list[Paragraph]:
        content = self.content
        top = content.level(content.outline.concept)
        shown, rest = content.selected(top)
        if self.order in BY_LOSS:
            shown = [part for part in shown if part.lost >= NO_EFFECT]
        elif self.order != "importance":  # a real strength or weakness may lie in a concept that is neither
            shown += [part for part in rest if not part.leaf and self._stand_out(content.leaves([part]))]
        shown += [part for part in top if not (part.judged or part.leaf) and part.importance >= NO_EFFECT]
        if self.order == "importance":  # the criteria are told together, where the first of them stands
            shown = [part for group in grouped(shown, lambda p: p.leaf or p.name) for part in group]
        foremost = self._foremost(top)
        found: list[Paragraph] = []
        for leaves, run in groupby(shown, lambda part: part.leaf):
            if leaves:
                found.append(Paragraph(self._criteria(list(run), foremost)))
            else:
                found += [each for part in run for each in self._concept(part, 1, part is foremost)]
        if not shown and self.order in BY_LOSS:
            found.append(Paragraph([Message("nothing_lost")]))
        closing = [self._others([p for p in rest if p not in shown], shown), *remarks(content, self.told)]
        if self.strategy.depth == 1 or all(not paragraph.about for paragraph in found):
            return [Paragraph([*(said for paragraph in found for said in paragraph.sentences), *closing])]
        return [*found, Paragraph(closing)]

    def _foremost(self, parts: Sequence[Part]) -> Part | None:
        """The part that clearly matters most, by its importance and by its points too."""
        first, *others = sorted(parts, key=lambda part: -part.importance)
        possible = {name: most for name, (_, most) in self.content.points.items()}
        if self.order != "importance" or not others or first.importance < CLEARLY_MORE * others[0].importance:
            return None
        return first if all(possible.get(p.name, 0) <= possible.get(first.name, 0) for p in others) else None

    def _stand_out(self, leaves: Sequence[Part]) -> list[Part]:
        wanted = BAD if self.order == "worst" else GOOD
        return [leaf for leaf in leaves if leaf.side == wanted and self.content.shown[leaf.slot]]

    def _concept(self, part: Part, depth: int, foremost: bool = False) -> Iterator[Paragraph]:
        """Its paragraph, and then those of the concepts within it that the strategy opens."""
        content = self.content
        self.told.append(part)
        level = content.level(part.name)
        shown = content.selected(level)[0] if depth + 1 < self.strategy.depth else []
        opened = [p for p in shown if not p.leaf and content.opened[p.slot] and self._has_content(p)]
        inner = [*opened, *content.leaves(p for p in level if p not in opened)]
        if self.order in BY_LOSS:
            sentences = self._losses_within(part, inner, depth)
        elif self.in_full and self.strategy.depth > 1:
            sentences = self._all_within(part, inner, foremost)
        else:
            sentences = self._main_within(part, inner, foremost)
        yield Paragraph([*sentences, self._reach(level)], part.name)
        for concept in opened:
            yield from self._concept(concept, depth + 1)

    def _has_content(self, part: Part) -> bool:
        return part.lost >= NO_EFFECT or self.order not in BY_LOSS

    def _main_within(self, part: Part, inner: Sequence[Part], foremost: bool) -> Sentences:
        """A verdict, what most accounts for it, and what tells the other way."""
        content, brief = self.content, self.strategy.depth == 1
        most = 1 if brief else min(self.strategy.limit or AT_ONCE, AT_ONCE)
        shown = [p for p in inner if content.shown[p.slot]]
        good = by_won(p for p in shown if p.side == GOOD) if self.order != "worst" else []
        poor = by_lost(p for p in shown if p.side != GOOD and p.lost >= WORTH_TELLING)
        weakness = [p for p in inner if p is content.weakness and self.order == "importance"]
        poor = (
            [*weakness, *(p for p in poor if p not in weakness)] if self.order not in ("best", "won") else []
        )
        verdict = self._verdict(part, foremost)
        if part.side == GOOD and part.terms and self.order != "worst":
            facts = self._backing(part, good or inner, most)
            losses = self._losses(weakness if brief else poor[: most - 1 or 1])
            return [sentence(self._backed(verdict, facts, GOOD)), *map(sentence, losses)]
        if part is content.weakness and not poor:
            poor = by_lost(inner)[:1]
        if not poor and not good:
            return [sentence(self._backed(verdict, self._backing(part, inner, most), None))]
        first, *more = [*self._losses(poor[:most]), None]
        first = sentence(verdict, first) if first else None
        facts = [self._fact(p) for p in good[: 0 if brief and first else most - 1 or 1]]
        helps = Message(self.vary("helped_by", 2), facts=facts) if facts else None
        return [first, *map(sentence, more), sentence(helps)] if first else [sentence(verdict, helps)]

    def _all_within(self, part: Part, inner: Sequence[Part], foremost: bool) -> Sentences:
        verdict, leaves = self._verdict(part, foremost), self.content.selected(p for p in inner if p.leaf)[0]
        if not any(p.judged for p in inner):
            return [sentence(self._backed(verdict, self._backing(part, inner, len(inner)), None))]
        return [sentence(verdict), *self._criteria(leaves, None)]

    def _backing(self, part: Part, inner: Sequence[Part], most: int) -> list[Message]:
        """The facts that most account for a verdict or, where none does alone, those that do together."""
        ordered = by_won(inner) if part.side == GOOD else by_lost(inner)
        known = [p for p in ordered if not p.leaf or self.content.refer.value(p.name)]
        judged = [p for p in known if p.judged]
        some = [p for p in judged if p.side == part.side] or judged
        return [self._fact(p) for p in (some[:most] or known[:AT_ONCE])]

    def _backed(self, verdict: Message, facts: list[Message], side: str | None) -> Message:
        kind = self.vary("thanks_to") if side == GOOD else "given"
        return Message(kind, clause=verdict, facts=facts) if facts else verdict

    def _verdict(self, part: Part, foremost: bool = False) -> Message:
        content, name = self.content, refer.name(self.lexicon, part.name)
        noun, first = self.lexicon.noun(part.name), not self.verdict_before
        if not part.judged:
            return Message(
                "depends_on_unknown" if part.importance >= NO_EFFECT else "no_effect_of", name=name, noun=noun
            )
        if not part.terms:
            points = self._points(part)
            return Message("earns_on" if points else "no_verdict_on", name=name, points=points)
        aside = refer.aside(self._importance_term(part), self._points(part))
        also, self.verdict_before = part.terms == self.verdict_before, part.terms
        terms = Message("also" if also else "terms", terms=list(part.terms))
        if foremost:
            return Message("matters_most", name=name, noun=noun, terms=terms, aside=aside)
        if self.order == "won" and first and not content.outline.concept:
            return Message("wins_most_on", name=name, terms=terms, aside=aside)
        if content.phrase(part) and part.name not in self.phrased:
            return Message("verdict_phrased", name=name, phrase=self._phrase(part), aside=aside)
        return Message(self.vary("verdict"), name=name, terms=terms, aside=aside)

    def _importance_term(self, part: Part) -> Message | None:
        """The author's own term, for a top part, where the terms tell those parts apart."""
        content, nearest = self.content, self.content.found.parts.importance_terms
        top = content.level(None)
        if not content.spec.importance_terms or part not in top:
            return None
        terms = {p.name: tuple(told(nearest, content.row, p.slot)) for p in top if p.judged}
        words = [self.lexicon.terms(content.spec.importance_terms)[term] for term in terms[part.name]]
        return Message("terms", terms=words) if words and len(set(terms.values())) > 1 else None

    def _criteria(self, leaves: Sequence[Part], foremost: Part | None) -> Sentences:
        """Parts that have values, those on one side together."""
        self.told += leaves
        if self.order in BY_LOSS:
            return [self._loss_of(some) for some in (leaves[:1], *batched(leaves[1:])) if some]
        found: Sentences = []
        if foremost and foremost in leaves and not (self.content.points and self.content.numbers):
            noun = self.lexicon.noun(foremost.name)
            found.append(Message("foremost", name=refer.name(self.lexicon, foremost.name), noun=noun))
        pointed = self.content.numbers and all(leaf.name in self.content.points for leaf in leaves)

        def alike(part: Part) -> object:
            return (part.side if part.terms else None) if pointed else part.terms

        for group in grouped(leaves, alike):
            found += [
                sentence(self._earned(some) if pointed else self._judged(some)) for some in batched(group)
            ]
        return [
            *found,
            self._reach(leaves)
            if leaves and leaves[0] in self.content.level(self.content.outline.concept)
            else None,
        ]

    def _earned(self, leaves: Sequence[Part]) -> Message:
        """The points of each, and their verdict if they share one."""
        side = leaves[0].side if leaves[0].terms else None
        frame = "earns_only" if side == BAD else self.vary("earns")
        items = [
            Message(
                f"{frame}_next" if nth else frame,
                points=self._points(p),
                fact=self._fact(p),
                noun=self.lexicon.noun(p.name),
            )
            for nth, p in enumerate(leaves)
        ]
        clause = Message("series", items=items)
        if len({leaf.terms for leaf in leaves}) > 1 or not side:
            return clause
        terms = Message("terms", terms=list(leaves[0].terms))
        return Message(f"all_alike_{len(leaves)}", clause=clause, terms=terms)

    def _judged(self, leaves: Sequence[Part]) -> Message:
        """Their one verdict, and what each of the weak ones loses."""
        facts, weak = [self._fact(leaf) for leaf in leaves], leaves[0].side != GOOD
        if not leaves[0].terms:
            return Message("no_verdict_on", name=Message("list", items=facts))
        terms = Message("terms", terms=list(leaves[0].terms))
        clause = Message(self.vary("verdict"), name=Message("list", items=facts), terms=terms, aside=None)
        if not (weak and self.content.numbers):
            return clause
        amounts = [self._loss(leaf, bare=nth < len(leaves) - 1) for nth, leaf in enumerate(leaves)]
        return Message(self.vary("losing", 2), clause=clause, amounts=amounts)

    # What is lost.

    def _losses(self, parts: Sequence[Part]) -> list[Message]:
        """Clauses on what these cost it. The greatest weakness, and one with a phrase, stand alone."""
        content = self.content
        if not parts:
            return []
        first, *others = parts
        if (
            first is content.weakness
            and content.is_weak(first)
            and not self.said_weakness
            and self.order == "importance"
        ):
            return [self._weakness_clause(first), *self._losses(others)]
        if content.phrase(first) and first.side == BAD and first.name not in self.phrased:
            clause = Message("phrase_with_fact", phrase=self._phrase(first), fact=self._fact(first))
            return [self._costing(clause, first), *self._losses(others)]
        if not content.numbers:
            return [Message(self.vary("held_back", 2), facts=[self._fact(part) for part in parts])]
        frame = self.vary("loses", 2)
        items = [
            Message(
                f"{frame}_next" if nth else frame,
                amount=self._loss(p, bare=nth > 0),
                fact=self._fact(p),
                noun=self.lexicon.noun(p.name),
            )
            for nth, p in enumerate(parts)
        ]
        return [Message("series", items=items)]

    def _weakness_clause(self, part: Part) -> Message:
        self.said_weakness = True
        return self._costing(Message("greatest_weakness", part=self._fact(part)), part)

    def _costing(self, clause: Message, part: Part) -> Message:
        return Message("costing", clause=clause, amount=self._loss(part)) if self.content.numbers else clause

    def _loss_of(
        self, parts: Sequence[Part], detail: Message | None = None, depth: int = 1
    ) -> Message | None:
        """In an order by loss: the first is where it loses most, and the others come next."""
        kind = self.vary(f"{self.order}_next", 2) if self.said_loss or depth > 1 else f"{self.order}_most"
        self.said_loss = True
        items = [self._lost_on(part, bare=nth > 0) for nth, part in enumerate(parts)]
        name = self._fact(parts[0]) if parts[0].leaf else refer.name(self.lexicon, parts[0].name)
        if kind.endswith("most"):
            amount = self._loss(parts[0]) if self.content.numbers else None
            return sentence(
                Message(kind, name=name, amount=amount and Message("apposition", words=amount)), detail
            )
        return sentence(Message(kind if self.content.numbers else "then_comes", items=items), detail)

    def _lost_on(self, part: Part, bare: bool) -> Message:
        fact = self._fact(part)
        return (
            Message("amount_on", amount=self._loss(part, bare), fact=fact) if self.content.numbers else fact
        )

    def _losses_within(self, part: Part, inner: Sequence[Part], depth: int) -> Sentences:
        content = self.content
        if not part.judged:
            return [sentence(self._verdict(part))]
        most = 1 if self.strategy.depth == 1 else self.strategy.limit and min(self.strategy.limit, AT_ONCE)
        losing = by_lost(p for p in inner if p.lost >= NO_EFFECT)
        worst = [p for p in losing if p is losing[0] or content.shown[p.slot]][:most]
        if not worst:
            together = Message("only_together", facts=self._backing(part, inner, AT_ONCE))
            return [self._loss_of([part], together, depth)]
        if len(losing) == 1 and abs(worst[0].lost - part.lost) < NO_EFFECT:
            return [self._loss_of([part], Message("all_of_it_on", fact=self._fact(worst[0])), depth)]
        items = [self._lost_on(p, bare=True) for p in worst]
        whole = abs(sum(p.lost for p in worst) - part.lost) < NO_EFFECT or not content.numbers
        return [self._loss_of([part], Message("list" if whole else "including", items=items), depth)]

    # Closing remarks.

    def _others(self, rest: Sequence[Part], shown: Sequence[Part]) -> Message | None:
        """The top parts that are left out, where they all matter less."""
        least = min((part.importance for part in shown), default=0)
        if self.order != "importance" or not rest or any(part.importance > least for part in rest):
            return None
        points, names = self.content.points, [part.name for part in rest]
        known = self.content.numbers and all(name in points for name in names)
        totals = [sum(points[name][i] for name in names) for i in (0, 1)] if known else None
        return Message(
            "others",
            names=refer.names(self.lexicon, names),
            nouns=[self.lexicon.noun(name) for name in names[:2]],
            aside=totals and refer.aside(self._of_points(*totals)),
        )

    def _reach(self, level: Sequence[Part]) -> Message | None:
        """For `detailed`: how far a level's most important part could move the score."""
        content, part = self.content, max(level, key=lambda part: part.importance)
        if self.strategy.template != "detailed" or not content.numbers or content.unknown or not part.judged:
            return None
        low, high = (
            self.lexicon.score(content.outcome, float(ends[content.row, content.outline.nodes[part.slot]]))
            for ends in (content.analysis.low, content.analysis.high)
        )
        return Message(self.vary("reach", 2), name=refer.name(self.lexicon, part.name), low=low, high=high)

    # Noun phrases.

    def _own(self, part: Part) -> Message:
        return refer.own(self.lexicon, part.name)

    def _fact(self, part: Part) -> Message:
        if part not in self.told:
            self.told.append(part)
        return self.content.refer.fact(part.name, part.side) if part.leaf else self._own(part)

    def _phrase(self, part: Part) -> str:
        self.phrased.add(part.name)
        return self.content.phrase(part)

    def _amount(self, size: float, bare: bool) -> Message:
        return refer.amount(self.lexicon, self.content.outcome, size, self.content.more, bare)

    def _loss(self, part: Part, bare: bool = False) -> Message:
        amount = self._amount(self.content.loss(part), bare)
        return Message("through_rule", amount=amount) if self.content.through_rule(part) else amount

    def _points(self, part: Part) -> Message | None:
        points = self.content.points.get(part.name)
        return self._of_points(*points) if points and self.content.numbers else None

    def _of_points(self, earned: float, possible: float) -> Message:
        """The word "points" is said the first time only."""
        bare, self.said_points = self.said_points, True
        return Message("of_points", earned=self._amount(earned, True), possible=self._amount(possible, bare))
