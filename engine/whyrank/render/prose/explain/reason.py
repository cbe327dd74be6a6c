"""The main reason for a score: the alternative's main strength, and its greatest weakness."""

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose.explain.content import CLEARLY, Content, Part, backing, by_lost, by_won
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.plan import sentence
from whyrank.render.prose.terms import BAD, GOOD

CLEAR_STRENGTH = 0.7  # below this result, a part only helps


def in_short(said: Discourse) -> Sentences:
    """In the author's phrases where there are some. The text that follows gives the other facts."""
    content = said.content
    strength, weakness = content.strength, content.weakness
    praised = strength and _with_phrase(content, strength)
    praise, blame = (
        praised and said.phrase(praised),
        said.phrase(weakness) if weakness and weakness.side == BAD else None,
    )
    if praise and blame:
        return [Message("reason_phrased", good=praise, poor=blame)]
    good = Message("phrase", phrase=praise) if praise else _strength(said, strength) if strength else None
    poor = (
        Message("phrase", phrase=blame)
        if blame
        else weakness_clause(said, weakness, _needs_cost(content, weakness))
        if weakness
        else None
    )
    if good and poor and (praise or blame):
        return [Message("strong_but", first=good, second=poor)]
    return _in_order(content, sentence(good), sentence(poor))


def with_facts(said: Discourse) -> Sentences:
    """Where nothing follows."""
    content, good, poor = said.content, None, None
    if part := content.strength:
        behind = [] if part.leaf else backing(content, part, content.leaves([part]), 2)
        good = said.grounds(_strength(said, part), behind, favourable=True)
    if part := content.weakness:
        behind = [] if part.leaf else by_lost(content.leaves([part]))[:1]
        poor = weakness_clause(said, part, with_cost=True)
        poor = (
            Message("above_all", clause=poor, part=said.apposition(behind[0], losing=True))
            if behind
            else poor
        )
    return list(filter(None, _in_order(content, sentence(good), sentence(poor))))


def weakness_clause(said: Discourse, part: Part, with_cost: bool = False) -> Message:
    """It is called a weakness only where it is one, and not merely the largest of small losses."""
    said.said_weakness = True
    kind = (
        "seems_to_lose_most"
        if part.doubtful
        else "heaviest"
        if _is_heavy(said.content, part)
        else "loses_most"
    )
    weak, amount = said.content.is_weak(part), said.loss(part) if with_cost and said.content.numbers else None
    cost = amount and Message("costing" if weak else "of_amount", amount=amount)
    return Message("greatest_weakness" if weak else kind, part=said.apposition(part, losing=True), cost=cost)


def _needs_cost(content: Content, part: Part) -> bool:
    """Whether its points alone would not show why it is named."""
    return content.is_strong(part) or (not content.is_weak(part) and part.leaf and part in content.top)


def _is_heavy(content: Content, part: Part) -> bool:
    """Whether it loses most only through its weight."""
    return (
        content.is_strong(part) and content.result(part) >= 0.5 + CLEARLY and not content.through_rule(part)
    )


def _strength(said: Discourse, part: Part) -> Message:
    content = said.content
    most = all(content.winnings(part) >= content.winnings(other) for other in content.top)
    kind = (
        "main_strength"
        if content.result(part) >= CLEAR_STRENGTH
        else "helped_most"
        if most
        else "fairly_well"
    )
    return Message(kind, part=said.apposition(part))


def _in_order(content: Content, good: Message | None, poor: Message | None) -> Sentences:
    """A low score is accounted for by the weakness first."""
    low = content.outcome.merit(content.analysis.before_vetoes[content.row]) < 0.5
    return [poor, good] if low else [good, poor]


def _with_phrase(content: Content, part: Part) -> Part | None:
    """It, or the good part within it where most is won, if the author has words for that."""
    if content.phrase(part):
        return part
    inner = [] if part.leaf else by_won(content.level(part.name))
    return _with_phrase(content, inner[0]) if inner and inner[0].side == GOOD else None
