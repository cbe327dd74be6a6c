"""The opening of an explanation: where the alternative stands, and what that rests on."""

import math
from collections.abc import Sequence

import numpy as np

from whyrank.arrays import Floats
from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.content import Content
from whyrank.render.prose.references import References
from whyrank.render.prose.terms import told
from whyrank.results.ranking import FAILED
from whyrank.spec.terms import nearest_terms

CLOSE = 0.02  # of the range of scores: a gap up to this is "only" so much
CONTENDERS = 30  # further down a ranking, the gap to the first is not worth telling


def supposing(
    lexicon: Lexicon, name: str | None, listed: Floats, row: Floats, numbers: bool = True
) -> Sentences:
    changes = [
        Message(
            "supposed_other"
            if not numbers
            else "supposed_unknown"
            if not cell["text"]
            else "supposed_value"
            if not cell["before"]
            else "supposed_change",
            noun=cell,
        )
        for cell in lexicon.supposing(listed, row)
    ]
    return [Message("supposing", alternative=refer.alternative(name), changes=changes)] if changes else []


def is_changed(content: Content) -> bool:
    cases = content.found.cases
    return cases.original is not None and not np.array_equal(
        cases.original.values[content.row], cases.cells.values[content.row], equal_nan=True
    )


def subject(content: Content) -> Message:
    """By its name or, after a sentence that has named it, by a pronoun."""
    name = content.found.cases.names[content.row]
    return Message("pronoun") if is_changed(content) else refer.alternative(name, first=True)


def is_excluded(content: Content) -> bool:
    return bool((content.analysis.requirements[content.row] == FAILED).any())


def score_terms(content: Content, score: float) -> list[str]:
    merit = content.outcome.merit(np.array([score]))
    return [
        content.words[t]
        for t in told(nearest_terms(content.outline.utility_terms, merit), 0, fuzzy=content.fuzzy)
    ]


def standing(content: Content) -> Sentences:
    """Of a score."""
    who, would, score = subject(content), is_changed(content), float(content.analysis.score[content.row])
    if is_excluded(content):
        return [Message("excluded", subject=who, would=would)]
    if content.unknown:
        return _range(content, who)
    if rank := _rank(content):
        return [
            Message("ranked", subject=who, rank=rank, score=_score(content, score), gap=_gap(content, score))
        ]
    return [Message("scored", subject=who, would=would, score=_score(content, score))]


def aside_from_requirements(content: Content) -> Message:
    """What the rest of the text is about, for one that is excluded."""
    before = float(content.analysis.before_vetoes[content.row])
    if math.isnan(before):
        return Message("merits_follow")
    return Message("otherwise_scored", score=_score(content, before))


def unknown_cells(references: References, names: Sequence[str]) -> Message:
    """A clause that says which cells are empty, and what is known of the others."""
    lexicon, known = (
        references.lexicon,
        {n: references.value(n) if references.numbers else None for n in names},
    )
    empty = [name for name in names if known[name] is None]
    clauses = [
        Message("known_within", noun=lexicon.noun(n), values=values) for n, values in known.items() if values
    ]
    if empty:
        nouns = [lexicon.noun(name) for name in empty[:2]]
        kind = "unknown" if references.numbers or not references.cells.sets[1:] else "uncertain"
        clauses.insert(0, Message(kind, names=refer.names(lexicon, empty), nouns=nouns))
    return Message("list", items=clauses)


def cautions(content: Content) -> Sentences:
    lexicon, row = content.lexicon, content.found.cases.cells.values[content.row]
    clamped = lexicon.supposing(row, content.spec.clamped(row))
    return [
        *(Message("clamped" if content.numbers else "clamped_unnumbered", noun=cell) for cell in clamped),
        Message("far_from_examples") if content.found.remote[content.row] else None,
    ]


def _rank(content: Content) -> Message | None:
    cases = content.found.cases
    if not cases.positions or (position := cases.positions[content.row]).among < 2:
        return None
    kind = "joint_rank" if position.tied else "rank"
    return Message(kind, rank=position.rank, count=position.among, would=cases.supposed)


def _scale(content: Content) -> Message | None:
    about = content.lexicon.outcome(content.outcome)
    if about["unit"] or content.outcome.open:
        return None
    kind = "scale_of_cost" if about["cost"] else "scale_from_zero" if about["from_zero"] else "scale"
    return Message(kind, low=about["low"], high=about["high"])


def _score(content: Content, score: float) -> Message:
    """As in "a good score of 68.6 out of 100", or "a price of £200,000"."""
    lexicon, outcome = content.lexicon, content.outcome
    about, words = lexicon.outcome(outcome), score_terms(content, score)
    terms = Message("terms", terms=words)
    whose = Message("for_outcome", noun=about) if about["named"] else None
    if not content.numbers:
        return Message("score_in_words", terms=terms, whose=whose)
    text = lexicon.score(outcome, score, content.more)
    if about["unit"] or about["cost"] or outcome.open:
        return Message("quantity", noun=about, value=text, scale=_scale(content))
    return Message(
        "score" if words else "bare_score", terms=terms, value=text, scale=_scale(content), whose=whose
    )


def _gap(content: Content, score: float) -> Message | None:
    """To the first or, for the first, to the next."""
    cases, outcome = content.found.cases, content.outcome
    peers, position = cases.peers, cases.positions[content.row]
    if not peers or math.isnan(rival := float(peers.rival_scores[content.row])) or position.rank > CONTENDERS:
        return None
    lead, name = (score - rival) * outcome.better, refer.alternative(peers.rivals[content.row])
    if abs(lead) <= outcome.tolerance:
        return Message("level_with", rival=name)
    close = abs(lead) <= CLOSE * outcome.span
    size = refer.amount(content.lexicon, outcome, lead, content.more)
    by = (
        (Message("only", amount=size) if close else size)
        if content.numbers
        else Message("just")
        if close
        else None
    )
    return Message(
        "ahead_of" if lead > 0 else "behind" if position.rank == 2 else "behind_first", by=by, rival=name
    )


def _range(content: Content, who: Message) -> Sentences:
    """Of one with unknown cells, which is ranked at the worse end of its range."""
    lexicon, outcome, rank = content.lexicon, content.outcome, _rank(content)
    ends = content.analysis.score_range[content.row].tolist()
    cells, exact = unknown_cells(content.refer, content.unknown), True
    if ends[1] - ends[0] <= outcome.tolerance and exact:
        scored = Message("scored_in_any_case", subject=who, score=_score(content, ends[0]), cells=cells)
        return [scored, rank and Message("it_ranks", rank=rank)]
    more = (
        lexicon.more_decimals(outcome, *ends)
        if lexicon.score(outcome, ends[0]) == lexicon.score(outcome, ends[1])
        else 0
    )
    low, high = (lexicon.score(outcome, end, more) for end in ends)
    kind = "no_score" if not content.numbers else "could_score" if exact else "found_to_score"
    return [
        Message(kind, subject=who, low=low, high=high, scale=_scale(content), cells=cells),
        rank and Message("ranks_at_worst", rank=rank),
    ]
