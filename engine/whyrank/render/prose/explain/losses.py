"""Sentence planning for the orders `lost` and `gain`: how much is lost on each part, the most first."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from whyrank.render.messages import Message
from whyrank.render.prose.explain.content import Part, backing, by_lost
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.plan import AT_ONCE, Paragraph, batched, sentence
from whyrank.results.analysis import NO_EFFECT


class Losses:
    def __init__(self, said: Discourse) -> None:
        self.said, self.content, self.strategy = said, said.content, said.content.strategy
        self.begun = False

    def paragraphs(self) -> Iterator[Paragraph]:
        content = self.content
        top = content.top
        shown = [part for part in content.selected(top)[0] if part.lost >= NO_EFFECT]
        # A concept that is not judged as a whole may still hold a known loss.
        hidden = content.leaves(part for part in top if not (part.judged or part.leaf))
        shown = by_lost([*shown, *(p for p in content.selected(hidden)[0] if p.lost >= NO_EFFECT)])
        if not shown:
            yield Paragraph([Message("nothing_lost")])
        for are_leaves, run in groupby(shown, lambda part: part.leaf):
            parts = list(run)
            if are_leaves:
                runs = batched(parts) if self.begun else [parts[:1], *batched(parts[1:])]
                yield Paragraph([sentence(self._lost(some)) for some in runs])
            for part in () if are_leaves else parts:
                yield from self._concept(part, 1)
        lacking = 1 - content.outcome.merit(content.analysis.before_vetoes[content.row])
        if content.points and sum(part.lost for part in shown) > lacking + NO_EFFECT:
            yield Paragraph([Message("overlapping")] if content.numbers else [])

    def _concept(self, part: Part, depth: int) -> Iterator[Paragraph]:
        opened, inner = self.content.within(part, depth)
        clause = self._lost([part])
        yield Paragraph(
            [sentence(Message("with_parts", clause=clause, parts=self._within(part, inner)))], part.name
        )
        for concept in (concept for concept in opened if concept.lost >= NO_EFFECT):
            yield from self._concept(concept, depth + 1)

    def _lost(self, parts: Sequence[Part]) -> Message:
        """The first is where it loses most, and the others come next."""
        said, order, first, self.begun = self.said, self.strategy.order, not self.begun, True
        if first:
            amount = Message(f"{order}_amount", amount=said.loss(parts[0])) if self.content.numbers else None
            name = said.apposition(parts[0], losing=True) if parts[0].leaf else said.fact(parts[0])
            most = Message(f"{order}_most", name=name, amount=amount)
            unjudged = any(not p.judged and p.importance >= NO_EFFECT for p in self.content.top)
            return Message("of_the_known", clause=most) if unjudged else most
        kind = f"{order}_next" if self.content.numbers else "held_back"
        return Message(said.vary(kind, 2), facts=[said.loss_for(p, bare=p is not parts[0]) for p in parts])

    def _within(self, part: Part, inner: Sequence[Part]) -> Message:
        content, said, limit = self.content, self.said, self.strategy.limit
        most = 1 if self.strategy.depth == 1 else limit and min(limit, AT_ONCE)
        losing = by_lost(p for p in inner if p.lost >= NO_EFFECT)
        worst = [p for p in losing if p is losing[0] or content.shown[p.slot]][:most]
        if not worst:
            return Message(
                "through_together", facts=[said.fact(p) for p in backing(content, part, inner, AT_ONCE)]
            )
        whole = abs(sum(p.lost for p in worst) - part.lost) < NO_EFFECT
        if whole and len(worst) == 1:
            return (
                Message("all_because", clause=said.clause(worst[0], losing=True))
                if said.is_new(worst[0])
                else Message("all_for", fact=said.fact(worst[0]))
            )
        items = [said.loss_for(p, bare=True) for p in worst]
        if not content.numbers:
            return Message("all_through" if whole else "above_all_through", items=items, despite=None)
        overlapping = sum(p.lost for p in worst) > part.lost + NO_EFFECT
        return Message(
            "each_alone" if overlapping else "made_of" if whole else "including_for",
            items=items,
            despite=None,
        )
