"""The main reason for a score: the alternative's main strength, and its greatest weakness."""

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose.explain.content import Content, Part, backing, by_lost, by_won
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.plan import sentence
from whyrank.render.prose.terms import GOOD


def in_short(said: Discourse) -> Message | None:
    """One sentence, in the author's phrases where there are some. The values follow in the text."""
    content = said.content
    strength, weakness = content.strength, content.weakness
    praised = strength and _with_phrase(content, strength)
    praise, blame = praised and said.phrase(praised), weakness and said.phrase(weakness)
    if praise and blame:
        return Message("reason_phrased", good=praise, poor=blame)
    good = Message("phrase", phrase=praise) if praise else None
    good = good or (Message("main_strength", part=said.own(strength)) if strength else None)
    poor = Message("phrase", phrase=blame) if blame else None
    if weakness and not blame:
        shown = content.selected(content.level(None))[0]
        follows = any(weakness.name in content.spec.under[part.name] for part in shown)
        poor = weakness_clause(said, weakness, said.own(weakness) if follows else said.fact(weakness))
    if not (good and poor):
        return sentence(good or poor)
    if content.outcome.merit(content.analysis.score[content.row]) < 0.5:
        return Message("weak_although", first=poor, second=good)
    return Message("strong_but" if praise or blame else "strong_and", first=good, second=poor)


def with_facts(said: Discourse) -> Sentences:
    """A sentence for each, where nothing follows."""
    content, found = said.content, list[Message | None]()
    if part := content.strength:
        clause = Message("main_strength", part=said.fact(part) if part.leaf else said.own(part))
        facts = [] if part.leaf else said.facts(backing(content, part, content.leaves([part]), 2))
        found.append(sentence(Message("thanks_to_1", clause=clause, facts=facts) if facts else clause))
    if part := content.weakness:
        clause = said.costing(
            weakness_clause(said, part, said.fact(part) if part.leaf else said.own(part)), part
        )
        facts = [] if part.leaf else said.facts(by_lost(content.leaves([part]))[:1])
        found.append(sentence(Message("above_all", clause=clause, facts=facts) if facts else clause))
    return found[::-1] if content.outcome.merit(content.analysis.before_vetoes[content.row]) < 0.5 else found


def weakness_clause(said: Discourse, part: Part, words: Message) -> Message:
    """It is called a weakness only where it is one, and not merely the largest of small losses."""
    said.said_weakness = True
    kind = "seems_to_lose_most" if part.doubtful else "loses_most"
    return Message("greatest_weakness" if said.content.is_weak(part) else kind, part=words)


def _with_phrase(content: Content, part: Part) -> Part | None:
    """It, or the good part within it where most is won, if the author has words for that."""
    if content.phrase(part):
        return part
    inner = [] if part.leaf else by_won(content.level(part.name))
    return _with_phrase(content, inner[0]) if inner and inner[0].side == GOOD else None
