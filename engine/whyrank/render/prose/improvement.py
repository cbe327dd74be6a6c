"""The document plan of an improvement: the goal, each way to it, and the result."""

from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.classes import degree
from whyrank.render.prose.standing import supposing
from whyrank.render.rounding import decimals_apart
from whyrank.results.improvement import Improvement
from whyrank.spec import External


def document(lexicon: Lexicon, found: Improvement) -> Data:
    """Messages, by the name of the block of improve.j2 that says them."""
    ways = [found, *getattr(found, "others", ())]
    told = [way for way in ways if way.changed and not way.vetoed[1]]
    return {
        "answer": [*supposing(lexicon, found.name, found.original, found.rows[0]), *_answer(lexicon, found)],
        "ways": [
            {
                "opening": [Message("another_way" if nth == 1 else "yet_another_way", count=len(way.changed))]
                if nth
                else [],
                "changes": [Message("change", noun=cell) for cell in lexicon.changes(way.changed, *way.rows)],
                "result": _result(lexicon, way),
            }
            for nth, way in enumerate(told)
        ],
    }


def score_text(lexicon: Lexicon, found: Improvement, score: float) -> str | None:
    """A target is told as it was typed, and a score finely enough to show on which side of that it lies."""
    outcome, target = found.outcome, found.target
    if outcome.classes:
        return degree(lexicon, outcome, score, [] if target is None else [target])
    usual = lexicon.decimals(outcome)
    typed = (
        next((n for n in range(6) if round(target, usual + n) == target), 0)
        if target and not found.rival
        else 0
    )
    figures = [*found.scores.tolist(), *([] if target is None else [target])]
    return lexicon.score(outcome, score, decimals_apart(figures, usual + typed, outcome.tolerance) - usual)


def _measure(lexicon: Lexicon, found: Improvement) -> Message:
    """As in "its score", or "its probability of approved"."""
    about = lexicon.outcome(found.outcome)
    if found.outcome.classes:
        kind = "probability_of" if isinstance(found.outcome.preference, External) else "support_for"
        return Message(kind, target=refer.class_(lexicon, found.outcome, found.output))
    return Message("own", noun=about) if about["unit"] or about["cost"] else Message("its_score")


def _aim(lexicon: Lexicon, found: Improvement) -> Message:
    outcome = found.outcome
    if found.target is None:
        at_least = outcome.ordered and found.output < len(outcome.classes) - 1
        return Message("be_at_least" if at_least else "be_class", name=lexicon.class_(outcome, found.output))
    target = score_text(lexicon, found, found.target)
    if found.rival:
        return Message(
            "overtake" if found.rival_complete else "overtake_at_best",
            rival=refer.alternative(found.rival),
            score=target,
        )
    return Message("bring_to", measure=_measure(lexicon, found), score=target)


def _answer(lexicon: Lexicon, found: Improvement) -> Sentences:
    aim, who, count = _aim(lexicon, found), refer.alternative(found.name), len(found.changed)
    if found.reached and count:
        return [Message("needs_changes", aim=aim, alternative=who, count=count)]
    if found.reached:
        now = score_text(lexicon, found, float(found.scores[1]))
        already = (
            None if found.target is None else Message("already", measure=_measure(lexicon, found), score=now)
        )
        return [
            Message(
                "needs_no_change",
                aim=aim,
                alternative=refer.alternative(found.name, first=True),
                already=already,
            )
        ]
    fixed = [criterion.name for criterion in lexicon.spec.criteria if criterion.fixed]
    held = Message("with_fixed", names=refer.names(lexicon, fixed)) if fixed else None
    how_near = "still_excluded" if found.vetoed[1] else "nearest" if count else "no_nearer"
    return [Message("none_found", aim=aim, alternative=who, fixed=held), Message(how_near, count=count)]


def _result(lexicon: Lexicon, found: Improvement) -> Sentences:
    outcome, measure = found.outcome, _measure(lexicon, found)
    before, after = (score_text(lexicon, found, score) for score in found.scores.tolist())
    level = (
        found.rival and found.target is not None and abs(found.scores[1] - found.target) <= outcome.tolerance
    )
    all_or_nothing = outcome.classes and set(found.scores.tolist()) <= {0, 1}
    kind = "would_qualify" if found.vetoed[0] else "would_go"
    return [
        None if all_or_nothing else Message(kind, measure=measure, before=before, after=after),
        Message("only_level") if level else None,
        Message("would_be_far") if found.remote else None,
    ]
