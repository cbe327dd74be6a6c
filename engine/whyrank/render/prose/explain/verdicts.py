"""Paragraph planning for the orders `importance`, `best`, `worst` and `won`: each verdict, with its facts."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from whyrank.arrays import TOLERANCE
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.explain.content import WORTH_TELLING, Content, Part, backing, by_lost, by_won
from whyrank.render.prose.explain.criteria import criteria, losses, merits, reach
from whyrank.render.prose.explain.discourse import Discourse
from whyrank.render.prose.explain.reason import CLEAR_STRENGTH
from whyrank.render.prose.plan import AT_ONCE, Paragraph, grouped, sentence
from whyrank.render.prose.terms import BAD, GOOD
from whyrank.results.analysis import NO_EFFECT

COMPARABLE = 1 / 3  # of the largest loss in a concept: the least that is told beside it
CLEARLY_MORE = 1.1  # times the next part's importance, for a part to "matter most"
OWN_SENTENCE = ("greatest_weakness", "loses_most", "seems_to_lose_most", "heaviest", "phrase_as")


def paragraphs(said: Discourse) -> Iterator[Paragraph]:
    content, order = said.content, said.content.strategy.order
    shown, rest = _selected(content)
    foremost = _foremost(content) if order == "importance" else None
    for are_leaves, run in groupby(shown, lambda part: part.leaf):
        parts = list(run)
        if are_leaves:
            yield Paragraph([*criteria(said, parts, foremost), reach(said, parts)])
        for part in () if are_leaves else parts:
            frame = "wins_most_on" if order == "won" and part is shown[0] else None
            yield from _concept(said, part, 1, "matters_most" if part is foremost else frame)
    if order == "importance" and (others := _others(said, rest, shown)):
        yield Paragraph([others])


def verdict(said: Discourse, concept: Part, frame: str | None = None) -> Message | None:
    """A clause on a concept as a whole. None where neither a word nor points can be given."""
    said.told[concept.name] = concept
    if not concept.judged:
        kind = "depends_on_unknown" if concept.importance >= NO_EFFECT else "no_effect_of"
        return Message(kind, name=said.name(concept), noun=said.lexicon.noun(concept.name))
    points = said.points(concept)
    if not concept.terms:
        return points and Message("earns_on", name=said.name(concept), points=points)
    return said.judging(
        frame or said.vary("verdict"), [concept], refer.aside(said.importance_term(concept), points)
    )


def _selected(content: Content) -> tuple[list[Part], list[Part]]:
    """The top parts that are told, in order, and those that are left out."""
    (shown, rest), order = content.selected(content.top), content.strategy.order
    if order == "won":  # a criterion whose points are low is no strength, whatever its utility
        shown = [p for p in shown if p is shown[0] or not p.leaf or content.result(p) >= 0.5]
    if order != "importance":  # a real strength or weakness may lie in a concept that is neither
        side = BAD if order == "worst" else GOOD
        marked = [p.name for p in content.leaves(rest) if p.side == side and content.shown[p.slot]]
        shown += [p for p in rest if not p.leaf and not content.spec.under[p.name].isdisjoint(marked)]
    shown += [part for part in content.top if not (part.judged or part.leaf) and part.importance >= NO_EFFECT]
    if order == "importance":  # the criteria are told together, where the first of them stands
        shown = [part for group in grouped(shown, lambda p: p.leaf or p.name) for part in group]
    return shown, rest


def _foremost(content: Content) -> Part | None:
    """The top part that clearly matters most, by its importance and by its weight too."""
    first, *others = sorted(content.top, key=lambda part: -part.importance)
    weights = content.found.parts.weight
    if not others or first.importance < CLEARLY_MORE * others[0].importance:
        return None
    heavier = weights is not None and any(weights[p.slot] > weights[first.slot] + TOLERANCE for p in others)
    return None if heavier else first


def _others(said: Discourse, rest: Sequence[Part], shown: Sequence[Part]) -> Message | None:
    """The top parts that are left out, if they matter less, or to make the points add up."""
    rest = rest if said.content.points else [part for part in rest if part.name not in said.told]
    if not rest:
        return None
    less = max(part.importance for part in rest) <= min(part.importance for part in shown)
    names, aside = [part.name for part in rest], refer.aside(said.points(*rest))
    slots = {"names": refer.the_others(said.lexicon, names), "nouns": list(map(said.lexicon.noun, names[:2]))}
    return Message("others" if less else "other_parts", **slots, aside=aside) if less or aside else None


def _concept(said: Discourse, part: Part, depth: int, frame: str | None = None) -> Iterator[Paragraph]:
    """Its paragraph, and then those of the concepts within it that the strategy opens."""
    content, head = said.content, verdict(said, part, frame)
    opened, inner = content.within(part, depth)
    if content.in_full and content.strategy.depth > 1 and any(p.judged and not p.doubtful for p in inner):
        sentences = [sentence(head), *criteria(said, content.selected(p for p in inner if p.leaf)[0])]
    else:
        sentences = _main_points(said, part, head, inner)
    yield Paragraph([*sentences, reach(said, content.level(part.name))], part.name)
    for concept in opened:
        yield from _concept(said, concept, depth + 1)


def _main_points(said: Discourse, part: Part, head: Message | None, inner: Sequence[Part]) -> Sentences:
    """A verdict, what most accounts for it, and what tells the other way."""
    content, brief = said.content, said.content.strategy.depth == 1
    most = 1 if brief else min(content.strategy.limit or AT_ONCE, AT_ONCE)
    good, poor, weakness = _two_sides(said, part, inner)
    if head and content.side_as_shown(part) == GOOD and content.strategy.order != "worst":
        grounds = said.grounds(head, backing(content, part, good or inner, most), favourable=True)
        return [sentence(clause) for clause in (grounds, *losses(said, weakness if brief else poor[:1]))]
    if not poor and not good:
        return [sentence(said.grounds(head, backing(content, part, inner, most), False))] if head else []
    good = [p for p in good if p not in poor][: 0 if brief and poor else 1 if poor[1:] else 2]
    if not head and not poor:
        well = Message("does_well", facts=[said.fact(each) for each in good])
        return [sentence(Message("on_part", name=said.name(part), clause=well))]
    first, *others = [*losses(said, poor[:most]), *([merits(said, good, bool(poor))] if good else [])]
    if not head:
        return [sentence(Message("on_part", name=said.name(part), clause=first)), *map(sentence, others)]
    # A colon claims that what follows accounts for the verdict.
    accounts = 2 * sum(p.lost for p in poor[:most]) >= part.lost
    if poor and accounts and part.judged and first.kind not in OWN_SENTENCE and not content.is_cut(part):
        return [sentence(head, first), *map(sentence, others)]
    return [sentence(clause) for clause in (head, first, *others)]


def _two_sides(
    said: Discourse, part: Part, inner: Sequence[Part]
) -> tuple[list[Part], list[Part], list[Part]]:
    """Within a concept: what counts for it, what it loses on, and the greatest weakness if that lies here."""
    content, order = said.content, said.content.strategy.order
    shown = [p for p in inner if content.shown[p.slot] and not p.doubtful]
    weakness = by_lost(inner)[:1] if part is content.weakness else [p for p in inner if p is content.weakness]
    weakness = weakness if order == "importance" else []
    poor = by_lost(p for p in shown if p.side != GOOD and p.lost >= WORTH_TELLING and p not in weakness)
    poor = [p for p in (*weakness, *poor) if p.lost >= COMPARABLE * (weakness or poor)[0].lost]
    if weakness and weakness[0] is content.weakness and said.said_weakness and content.is_strong(weakness[0]):
        poor, weakness = poor[1:], []  # the opening has told that loss, and here it is a merit
    good = by_won(p for p in shown if p.side == GOOD and order != "worst")
    # A small loss must not be named where a part that is only just good loses more.
    if poor and not weakness and order == "importance":
        barely = [
            p for p in by_lost(good)[:1] if p.lost > poor[0].lost and content.result(p) < CLEAR_STRENGTH
        ]
        poor, good = [*barely, *poor], [p for p in good if p not in barely] or good
    return [p for p in good if p not in weakness] or good, [] if order in ("best", "won") else poor, weakness
