"""What is said of the single changes that would move a grade."""

from itertools import groupby

from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.results.grades import SingleChange, SingleChanges
from whyrank.spec import Outcome
from whyrank.spec.cells import Cells
from whyrank.spec.rule_tables import as_typed


def closeness(
    lexicon: Lexicon, outcome: Outcome, changes: SingleChanges, cells: Cells, row: int, most: int | None
) -> list[Message]:
    """The single changes that would raise the grade, and those that would lower it: the `most` smallest."""
    values, (worst, best) = cells.values[row], changes.own[row].tolist()
    raising, lowering = changes.raising(row), changes.lowering(row)
    ways = [("raise", raising, worst < len(outcome.classes) - 1), ("lower", lowering, best > 0)]
    if not outcome.ordered:
        ways = [("alter", changes.of(row), True)]
    if not (raising or lowering):
        ways = [way for way in ways if way[2]]
        return [Message(f"grade_cannot_{ways[0][0] if len(ways) == 1 else 'alter'}")]
    sentences = []
    for way, found, possible in ways:
        nearest = list({change.column: change for change in reversed(found)}.values())[::-1]
        shown = nearest if most is None or len(nearest) <= most + 1 else nearest[:most]
        shown = sorted(shown, key=lambda change: (abs(change.worst - worst), change.worst, change.best))
        effects = [
            Message(
                "grade_if",
                grade=grade_range(lexicon, outcome, *ends),
                changes=[_change(lexicon, change, float(values[change.column])) for change in alike],
            )
            for ends, alike in groupby(shown, lambda change: (change.worst, change.best))
        ]
        if effects:
            sentences.append(Message(f"grade_would_{way}", effects=effects, more=len(nearest) - len(shown)))
        elif possible:
            sentences.append(Message(f"grade_cannot_{way}"))
    return sentences


def grade_range(lexicon: Lexicon, outcome: Outcome, worst: int, best: int) -> Message:
    low, high = lexicon.class_(outcome, worst), lexicon.class_(outcome, best)
    return Message("grade_name", grade=low) if worst == best else Message("grade_range", low=low, high=high)


def _change(lexicon: Lexicon, change: SingleChange, own: float) -> Message:
    criterion = lexicon.spec.criteria[change.column]
    value, kind = change.value, "grade_were"
    if not criterion.labels:
        value = as_typed(change.value)
        kind = f"grade_{'rose' if change.value > own else 'fell'}_{'to' if value == change.value else 'past'}"
    return Message(kind, noun=lexicon.noun(criterion.name), value=lexicon.value(criterion, value))
