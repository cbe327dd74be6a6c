"""What a reader needs besides the verdicts: why a figure is not what it seems, and what is in doubt."""

from collections.abc import Sequence

from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.content import Content, Part
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.trace import WeightsTrace
from whyrank.spec import Criterion

DIFFERS_MUCH = 0.25  # of a weight: by so much an importance must differ from it, for that to be explained
NOTICEABLE = 0.02  # and by so much of the whole range


def remarks(content: Content, told: Sequence[Part], idle: bool = True) -> Sentences:
    """About the parts that have been `told` and, with `idle`, those that have no effect."""
    lexicon, told = content.lexicon, list({part.name: part for part in told}.values())
    top = content.level(content.outline.concept)
    doubtful = [part.name for part in told if part.doubtful]
    relative = [part.name for part in told if _depends_on_field(content, part)]
    everything = content.strategy.template == "detailed"
    inert = [
        part.name
        for part in (content.leaves(top) if everything else top)
        if part.importance < NO_EFFECT
        and part.name not in content.unknown
        and not content.is_required(part.name)
    ]
    hidden = [
        p.name
        for p in top
        if p.leaf and not p.judged and p.importance >= NO_EFFECT and p.name not in content.unknown
    ]

    def about(kind: str, names: Sequence[str]) -> Message | None:
        nouns = [lexicon.noun(name) for name in names[:2]]
        return Message(kind, names=refer.names(lexicon, names), nouns=nouns) if names else None

    return [
        about("scored_against_field", relative),
        *weights_explained(content, [part for part in told if part in top or (everything and part.leaf)]),
        about("hidden_by_unknown", hidden),
        about("unsettled", doubtful),
        about("no_effect", inert) if idle and content.strategy.order == "importance" else None,
    ]


def weights_explained(content: Content, parts: Sequence[Part]) -> Sentences:
    """Why an importance differs much from the weight: a rule, or a narrow range. Each is said once."""
    weights, trace = content.found.parts.weight, content.found.trace
    if weights is None or not isinstance(trace, WeightsTrace) or not content.numbers or content.unknown:
        return []
    lowered = trace.scaled[content.row] < trace.utilities[content.row]
    raised, narrow = [], []
    for part in parts:
        excess = part.importance - float(weights[part.slot])
        if abs(excess) > max(NOTICEABLE, DIFFERS_MUCH * float(weights[part.slot])):
            if excess > 0 and not content.through_rule(part):
                raised.append(part)
            elif excess < 0 and not lowered[list(content.spec.columns[part.name])].any():
                narrow.append(part)

    def reach(part: Part) -> Message:
        size = refer.amount(content.lexicon, content.outcome, part.importance * content.outcome.span)
        return Message("reach_of", name=refer.name(content.lexicon, part.name), amount=size)

    return [
        Message(kind, items=[reach(part) for part in some[:3]]) if some else None
        for kind, some in (("narrow_range", narrow), ("raised_by_rule", raised))
    ]


def _depends_on_field(content: Content, part: Part) -> bool:
    node = content.spec.nodes[part.name]
    return isinstance(node, Criterion) and bool(node.formula and node.formula.statistics)
