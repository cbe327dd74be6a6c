"""The discourse history of one explanation, and the noun phrases that depend on it."""

from collections.abc import Sequence

from whyrank.render.messages import Message
from whyrank.render.prose import references as refer
from whyrank.render.prose.explain.content import Content, Part
from whyrank.render.prose.plan import Variation


class Discourse:
    """What has been said so far, so that no sentence says it again. Planners use it in the text's order."""

    def __init__(self, content: Content) -> None:
        self.content, self.lexicon, self.vary = content, content.lexicon, Variation()
        self.told: dict[str, Part] = {}
        self.phrased: set[str] = set()  # the parts whose author's phrases have been used
        self.said_points = self.said_weakness = False

    def name(self, part: Part) -> Message:
        return refer.name(self.lexicon, part.name)

    def own(self, part: Part) -> Message:
        return refer.own(self.lexicon, part.name)

    def fact(self, part: Part) -> Message:
        """With its value, if it has one."""
        self.told[part.name] = part
        return self.content.refer.fact(part.name, part.side) if part.leaf else self.name(part)

    def facts(self, parts: Sequence[Part]) -> list[Message]:
        return [self.fact(part) for part in parts]

    def phrase(self, part: Part) -> str | None:
        """The author's words for how it does, unless they have been used."""
        if part.name in self.phrased or not (phrase := self.content.phrase(part)):
            return None
        self.phrased.add(part.name)
        return phrase

    def loss(self, part: Part, bare: bool = False) -> Message:
        amount = self._amount(self.content.loss(part), bare)
        return Message("through_rule", amount=amount) if self.content.through_rule(part) else amount

    def costing(self, clause: Message, part: Part) -> Message:
        return Message("costing", clause=clause, amount=self.loss(part)) if self.content.numbers else clause

    def points(self, *parts: Part) -> Message | None:
        """Those earned of those possible, where they are told. The word "points" is said only once."""
        known = self.content.points
        if not self.content.numbers or any(part.name not in known for part in parts):
            return None
        earned, possible = map(sum, zip(*(known[part.name] for part in parts), strict=True))
        bare, self.said_points = self.said_points, True
        return Message("of_points", earned=self._amount(earned, True), possible=self._amount(possible, bare))

    def _amount(self, size: float, bare: bool) -> Message:
        # The tenths of a learned figure would claim a precision that it lacks.
        rough = self.content.found.intervals is not None and self.content.decimals > 0
        return refer.amount(
            self.lexicon, self.content.outcome, size, -1 if rough else self.content.more, bare
        )
