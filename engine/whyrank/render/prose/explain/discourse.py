"""The discourse history of one explanation, and the noun phrases that depend on it."""

from collections.abc import Callable, Sequence

from whyrank.render.messages import Message
from whyrank.render.prose import references as refer
from whyrank.render.prose.explain.content import Content, Part
from whyrank.render.prose.plan import Variation
from whyrank.render.prose.terms import GOOD, told


class Discourse:
    """What has been said so far, so that no sentence says it again. Planners use it in the text's order."""

    def __init__(self, content: Content) -> None:
        self.content, self.lexicon, self.vary = content, content.lexicon, Variation()
        self.told: dict[str, Part] = {}
        self.phrased: set[str] = set()  # the parts whose author's phrases have been used
        self.last_verdict: tuple[str, ...] = ()
        self.backing: set[str] = set()  # the parts that have been given as the grounds of a verdict
        self.glossed: set[str] = set()
        self.said_points = self.said_weakness = False

    @property
    def owes_weakness(self) -> bool:
        """Whether the greatest weakness is still to be named."""
        return not self.said_weakness and self.content.strategy.order == "importance"

    def judging(self, kind: str, parts: Sequence[Part], aside: Message | None = None) -> Message:
        """The verdict on parts that have the same terms."""
        also, self.last_verdict = parts[0].terms == self.last_verdict, parts[0].terms
        names = Message("list", items=[self.name(part) for part in parts])
        nouns = [self.lexicon.noun(part.name) for part in parts]
        return Message(kind, name=names, nouns=nouns, words=list(self.last_verdict), also=also, aside=aside)

    def own_terms(self, part: Part) -> list[Message | None]:
        """An author's own terms are there to be said. The built-in ones would only repeat the lead-in."""
        own = self.content.fuzzy and part.terms and part in self.content.top
        return [Message("terms", terms=list(part.terms)) if own else None, self.importance_term(part)]

    def importance_term(self, part: Part) -> Message | None:
        """The author's own, for a top part, where the terms tell those parts apart."""
        content, nearest = self.content, self.content.found.parts.importance_terms
        if not content.spec.importance_terms or part not in content.top:
            return None
        terms = {p.name: tuple(told(nearest, content.row, p.slot)) for p in content.top if p.judged}
        words = [self.lexicon.terms(content.spec.importance_terms)[term] for term in terms.get(part.name, ())]
        return Message("terms", terms=words) if words and len(set(terms.values())) > 1 else None

    def name(self, part: Part) -> Message:
        return refer.name(self.lexicon, part.name)

    def own(self, part: Part) -> Message:
        return refer.own(self.lexicon, part.name)

    def clause(self, part: Part, *more: Message | None, losing: bool = False) -> Message:
        """A criterion's value as a clause. Where it is `losing` points, no word may praise it."""
        self.told[part.name] = part
        if recorded := self._on_record(part, "clause_on_record"):
            return recorded
        return self.content.refer.clause(
            part.name, None if losing and part.side == GOOD else part.side, *more
        )

    def clauses(
        self, parts: Sequence[Part], more: Callable[[Part], Sequence[Message | None]] = lambda _: ()
    ) -> list[Message]:
        """Marks on one scale share their verb: "it is marked 4 out of 5 for team and 3 for cost"."""
        found = [self.clause(part, *more(part)) for part in parts]
        tops = {clause.slots.get("top") for clause in found}
        if len(found) < 2 or len(tops) > 1 or None in tops:
            return found
        return [
            Message("marks_next" if nth else "marks_first", **each.slots) for nth, each in enumerate(found)
        ]

    def fact(self, part: Part) -> Message:
        """A noun phrase, with its value if that has not been given."""
        self.told[part.name] = part
        return self.content.refer.fact(part.name, part.side) if self.is_new(part) else self.name(part)

    def name_and_value(self, part: Part) -> Message:
        """As in "capacity (23 years)", which implies no verdict."""
        self.told[part.name] = part
        return self.content.refer.bracketed(part.name) if self.is_new(part) else self.name(part)

    def apposition(self, part: Part, losing: bool = False) -> Message:
        self.told[part.name], side = part, None if losing and part.side == GOOD else part.side
        if not self.is_new(part):
            return self.own(part)
        return self._on_record(part, "named_on_record") or self.content.refer.apposition(part.name, side)

    def _on_record(self, part: Part, kind: str) -> Message | None:
        return self.content.refer.on_record(part.name, kind) if self.content.against_missing(part) else None

    def is_new(self, part: Part) -> bool:
        """Whether it has a value that may be told, and has not been."""
        return part.name not in self.content.refer.mentioned and self.has_value(part)

    def has_value(self, part: Part) -> bool:
        return part.leaf and self.content.numbers and self.content.refer.value(part.name) is not None

    def grounds(self, head: Message, parts: Sequence[Part], favourable: bool) -> Message:
        """A clause with the facts that bear it out: as clauses or, for a change, as noun phrases."""
        if not parts:
            return head
        self.backing |= {part.name for part in parts}
        if self.content.numbers and all(part.leaf for part in parts):
            measured = favourable and all(
                self.is_new(p) and not p.doubtful and self.content.refer.form(p.name) == "measured"
                for p in parts
            )
            if not measured or not self.vary.alternately("measured"):
                return Message(self.vary("borne_out", 2), clause=head, clauses=self.clauses(parts))
        kind = self.vary("thanks_to", 2) if favourable else "given"
        kind = self.vary("above_all_on", 2) if favourable and not self.content.numbers else kind
        return Message(kind, clause=head, facts=[self.fact(part) for part in parts])

    def phrase(self, part: Part) -> str | None:
        """The author's words for how it does, unless they have been used."""
        if part.name in self.phrased or not (phrase := self.content.phrase(part)):
            return None
        self.phrased.add(part.name)
        return phrase

    def loss(self, part: Part, bare: bool = False) -> Message:
        """What it would gain at its best. What that is measured from is said once."""
        content = self.content
        if content.unknown and part.name not in content.points:  # it was found with a middle value in each
            first, rough = "midpoint" not in self.glossed, self._amount(content.loss(part), bare, rough=True)
            self.glossed.add("midpoint")
            return Message("about_at_midpoint" if first else "about", amount=rough)
        amount = self._amount(content.loss(part), bare)
        unbounded = content.outcome.unit or content.outcome.open  # with no top score to fall short of
        kind = "through_rule" if content.through_rule(part) else "short_of_best" if unbounded else None
        if (
            kind is None
            or (kind == "short_of_best" and kind in self.glossed)
            or content.strategy.order == "gain"
        ):
            return amount
        again = kind in self.glossed
        self.glossed.add(kind)
        return Message(kind, amount=amount, again=again, cut=bool(content.acting))

    def loss_for(self, part: Part, bare: bool, *more: Message | None) -> Message:
        """As in "4.5 points because the habitat loss is moderate"."""
        if not self.content.numbers:
            return self.fact(part)
        amount = self.loss(part, bare and self.content.refer.form(part.name) == "marked")
        if not self.has_value(part):
            return Message("amount_on", amount=amount, fact=self.fact(part))
        if self.content.strategy.order == "gain":
            self.told[part.name] = part
            return Message(
                "amount_now", amount=amount, name=self.name(part), value=self.content.refer.value(part.name)
            )
        if self.content.refer.form(part.name) == "marked" and not self.content.against_missing(part):
            return Message("amount_on_mark", amount=amount, **self.clause(part, *more).slots)
        return Message("amount_because", amount=amount, clause=self.clause(part, *more, losing=True))

    def points(self, *parts: Part, running: bool = False, always: bool = False) -> Message | None:
        """Those earned of those possible. "Points" is said once, unless `always`."""
        known = self.content.points
        if not self.content.numbers or any(part.name not in known for part in parts):
            return None
        earned, possible = map(sum, zip(*(known[part.name] for part in parts), strict=True))
        bare, self.said_points = self.said_points and not always, True
        texts = [
            self.lexicon.amount(self.content.outcome, figure, self.content.more)
            for figure in (earned, possible)
        ]
        kind = "none_of_points" if running and not earned else "of_points"
        points = Message(kind, earned=texts[0], possible=texts[1], unit=not bare)
        if not any(map(self.content.is_cut, parts)) or (self.content.all_cut and "cut" in self.glossed):
            return points
        self.glossed.add("cut")
        return Message("after_rule", points=points)

    def _amount(self, size: float, bare: bool, rough: bool = False) -> Message:
        # The tenths of a learned figure would claim a precision that it lacks.
        rough = (rough or self.content.found.intervals is not None) and self.content.decimals > 0
        return refer.amount(
            self.lexicon, self.content.outcome, size, -1 if rough else self.content.more, bare
        )
