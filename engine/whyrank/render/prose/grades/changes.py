"""What is said of the single changes that would move a grade."""

from collections.abc import Sequence
from itertools import groupby

from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.results.grades import SingleChange, SingleChanges
from whyrank.spec import Outcome
from whyrank.spec.cells import Cells
from whyrank.spec.criteria import MISSING
from whyrank.spec.rule_tables import as_typed


def closeness(
    lexicon: Lexicon,
    outcome: Outcome,
    changes: SingleChanges,
    cells: Cells,
    row: int,
    most: int | None,
    exact: bool = True,
) -> list[Message]:
    """The single changes that would raise the grade, and those that would lower it: the `most` smallest."""
    own, ways = changes.possible(row), changes.by_effect(row, outcome.ordered)
    room = {"raising": own[0] < len(outcome.classes) - 1, "lowering": own[-1] > 0, "altering": True}
    ways = {way: found for way, found in ways.items() if room[way]}
    if len(ways) > 1 and not any(ways.values()):
        ways = {"altering": []}
    sentences = []
    for way, found in ways.items():
        nearest: dict[int, SingleChange] = {}  # for each criterion
        for change in found:
            nearest.setdefault(change.column, change)
        shown = list(nearest.values())[: most if most and len(nearest) > most + 1 else None]
        shown.sort(key=lambda change: change.grades, reverse=way == "lowering")
        effects = [
            Message(
                "grade_if",
                grade=_effect(lexicon, outcome, own, grades, way),
                changes=[_change(lexicon, one, float(cells.values[row, one.column])) for one in alike],
            )
            for grades, alike in groupby(shown, lambda change: change.grades)
        ]
        kind = f"grade_{way}" if effects else f"grade_none_{way}"
        sentences.append(Message(kind, effects=effects, exact=exact, more=len(nearest) - len(shown)))
    return sentences


def some_grades(lexicon: Lexicon, outcome: Outcome, grades: Sequence[int]) -> Message:
    names = [lexicon.class_(outcome, grade) for grade in grades]
    return Message("grade_range" if outcome.ordered and len(names) > 2 else "grade_names", names=names)


def _effect(
    lexicon: Lexicon, outcome: Outcome, own: Sequence[int], grades: Sequence[int], way: str
) -> Message:
    """Of several grades, the end that the change moves."""
    if len(grades) == 1 or way == "altering":
        return some_grades(lexicon, outcome, grades)
    if grades[0] == own[0]:
        return Message("grade_at_best", grade=lexicon.class_(outcome, grades[-1]))
    kind = "grade_or_better" if grades[0] > own[0] else "grade_at_worst"
    return Message(kind, grade=lexicon.class_(outcome, grades[0]))


def _change(lexicon: Lexicon, change: SingleChange, own: float) -> Message:
    criterion = lexicon.spec.criteria[change.column]
    value, kind = change.value, "grade_were"
    if not criterion.labels and MISSING not in (own, value):
        value = as_typed(change.value)
        kind = f"grade_{'rose' if change.value > own else 'fell'}_{'to' if value == change.value else 'past'}"
    return Message(kind, noun=lexicon.noun(criterion.name), value=lexicon.value(criterion, value))
