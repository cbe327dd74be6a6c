"""What is said of an outcome that is a concept's grade."""

from collections.abc import Sequence

from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.render.prose.grades.changes import closeness
from whyrank.render.prose.grades.levels import MOST_LISTED, Graded, Paragraph
from whyrank.spec import Grade, Outcome, Strategy
from whyrank.spec.strategies import EVERY_LEVEL


def grade_explanation(
    graded: Graded,
    name: str | None,
    outcome: Outcome,
    strategy: Strategy,
    concept: str | None = None,
    asked: int | None = None,
) -> list[Paragraph]:
    """Of an outcome that is a concept's grade, or of the one `concept`. `asked` is a grade to hold it to."""
    assert isinstance(outcome.preference, Grade) and graded.grades.changes
    top, changes = concept or outcome.preference.concept, graded.grades.changes
    if top == outcome.preference.concept:
        headline = _standing(graded, name, outcome, top)
        headline += _against(graded.lexicon, outcome, changes.possible(graded.row), asked)
    else:
        headline = graded.because(top, Message("grade_of", name=name, **graded.slots(top)))
    inner = [part for part in graded.told(top) if graded.is_concept(part)]
    if strategy.depth == 1:
        deeper = inner and graded.criteria_behind(top)
        return [("", headline + ([graded.comes_down_to(top, None)] if deeper else []))]
    paragraphs = [("", headline), *graded.paragraphs(inner, strategy.depth)]
    if top == outcome.preference.concept and len(graded.values(top)) == 1 and graded.numbers:
        most = None if strategy.depth >= EVERY_LEVEL else MOST_LISTED - 1
        paragraphs.append(("", closeness(graded.lexicon, outcome, changes, graded.cells, graded.row, most)))
    return paragraphs


def _standing(graded: Graded, name: str | None, outcome: Outcome, top: str) -> list[Message]:
    lexicon, spec, own = graded.lexicon, graded.lexicon.spec, graded.possible_grades
    grades = [lexicon.class_(outcome, grade) for grade in own]
    about = Message("grade_on", noun=lexicon.outcome(outcome)) if len(spec.outcomes) > 1 else None
    row = graded.cells.values[graded.row]
    unknown = [spec.criteria[column].name for column in spec.columns[top] if row[column] != row[column]]
    if len(grades) > 1:
        doubtful = graded.doubts(top)
        claim = Message("grade_in_doubt", name=name, about=about, grades=grades)
        return graded.because(top, claim) + (
            [Message("grade_depends", criteria=doubtful)] if doubtful else []
        )
    place = _place(outcome, own[0]) if outcome.ordered and graded.numbers else None
    sentences = graded.because(top, Message("grade_is", name=name, about=about, grade=grades[0], place=place))
    reason = graded.reason(top)
    if own[0] > 0 and reason.limiting and len(reason.enough) > 1:
        kind = "grade_kept_down" if len(reason.limiting) < len(reason.enough) else "grade_kept_down_by_all"
        sentences.append(Message(kind, nouns=[lexicon.noun(part) for part in reason.limiting]))
    if len(unknown) > MOST_LISTED:
        sentences.append(Message("grade_sure_despite_many", count=len(unknown)))
    elif unknown:
        sentences.append(Message("grade_sure_despite", nouns=[lexicon.noun(part) for part in unknown]))
    return sentences


def _place(outcome: Outcome, grade: int) -> Message:
    count = len(outcome.classes)
    kind = "grade_worst" if grade == 0 else "grade_best" if grade == count - 1 else "grade_between"
    return Message(kind, count=count, rank=count - grade)


def _against(lexicon: Lexicon, outcome: Outcome, own: Sequence[int], asked: int | None) -> list[Message]:
    worst, best = own[0], own[-1]
    if asked is None or not outcome.ordered or worst == asked == best:
        return []
    kind = "grade_reaches" if worst >= asked else "grade_falls_short" if best < asked else "grade_may_reach"
    return [Message(kind, grade=lexicon.class_(outcome, asked))]
