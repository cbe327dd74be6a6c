"""What is said of the single changes that would move a grade."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.render.prose.grades.levels import Graded, shortened, worded
from whyrank.results.grades import SingleChange, SingleChanges
from whyrank.spec import Outcome
from whyrank.spec.cells import Cells, Labels
from whyrank.spec.rule_tables import as_typed


def closeness(
    lexicon: Lexicon,
    outcome: Outcome,
    changes: SingleChanges,
    cells: Cells,
    row: int,
    most: int | None,
    exact: bool = True,
) -> dict[str, list[Message]]:
    """By effect, as `SingleChanges.by_effect`: the `most` smallest changes, in a sentence for each grade."""
    own, ways = changes.possible(row), changes.by_effect(row, outcome.ordered)
    room = {"raising": own[0] < len(outcome.classes) - 1, "lowering": own[-1] > 0, "altering": True}
    ways = {way: found for way, found in ways.items() if room[way]}
    if len(ways) > 1 and not any(ways.values()):
        ways = {"altering": []}
    told = {}
    for way, found in ways.items():
        nearest: dict[object, SingleChange] = {}  # for each criterion and result
        for change in found:
            nearest.setdefault((change.column, change.grades), change)
        shown = list(nearest.values())[: most if most and len(nearest) > most + 1 else None]
        shown.sort(key=lambda change: change.grades, reverse=way == "lowering")
        sentences: list[Message] = []
        for grades, alike in groupby(shown, lambda change: change.grades):
            moves = [_move(lexicon, one, float(cells.values[row, one.column])) for one in alike]
            grade, sure = _effect(lexicon, outcome, own, grades, way)
            kind = "grade_also" if sentences else f"grade_{way}"
            sentences.append(Message(kind, grade=grade, sure=sure, moves=moves))
        untold = list(nearest.values())[len(shown) :]
        if others := dict.fromkeys(lexicon.spec.criteria[change.column].name for change in untold):
            names = shortened([Message("own", noun=lexicon.noun(name)) for name in others])
            sentences.append(Message(f"grade_others_{way}", names=names))
        told[way] = sentences or [Message(f"grade_none_{way}", exact=exact)]
    return told


def some_grades(lexicon: Lexicon, outcome: Outcome, grades: Sequence[int]) -> Message:
    names = [lexicon.class_(outcome, grade) for grade in grades]
    return Message("grade_range" if outcome.ordered and len(names) > 2 else "grade_names", names=names)


def _effect(
    lexicon: Lexicon, outcome: Outcome, own: Sequence[int], grades: Sequence[int], way: str
) -> tuple[Message, bool]:
    """The grade that a change gives, and whether it is sure to. Of several, the end that it moves."""
    if len(grades) == 1 or way == "altering":
        return some_grades(lexicon, outcome, grades), True
    if grades[0] > own[0] and way == "raising":
        return Message("grade_or_better", grade=some_grades(lexicon, outcome, grades[:1])), True
    if grades[0] == own[0] and way == "lowering":
        return Message("grade_at_best", grade=some_grades(lexicon, outcome, grades[-1:])), True
    return some_grades(lexicon, outcome, grades[-1:] if way == "raising" else grades[:1]), False


def _move(lexicon: Lexicon, change: SingleChange, own: float) -> Message:
    criterion, value = lexicon.spec.criteria[change.column], as_typed(change.value)
    [after] = worded(lexicon, [criterion.name], [lexicon.value(criterion, value) or ""])
    if value != change.value:
        after = Message("grade_above" if change.value > value else "grade_below", limit=after)
    before = lexicon.value(criterion, own, beside=[value])
    return Message(
        "grade_move",
        noun=lexicon.noun(criterion.name),
        before=worded(lexicon, [criterion.name], [before] if before else []),
        values=[after],
        fixed=criterion.fixed,
    )


def settling(graded: Graded, outcome: Outcome, part: str) -> Message | None:
    """The grade for each label that the one unknown criterion may have."""
    lexicon, changes, cells, row = graded.lexicon, graded.grades.changes, graded.cells, graded.row
    [column] = lexicon.spec.columns[part]
    criterion, known = lexicon.spec.criteria[column], cells.possible(row, column)
    if not (changes and criterion.labels and graded.numbers) or np.isnan(cells.values[row]).sum() > 1:
        return None
    given = {int(change.value): change.grades for change in changes.of(row) if change.column == column}
    labels: dict[tuple[int, ...], list[str]] = {}
    for label in known.positions if isinstance(known, Labels) else range(len(criterion.labels)):
        labels.setdefault(given.get(label, changes.possible(row)), []).append(
            lexicon.value(criterion, label) or ""
        )
    cases = [
        Message(
            "grade_case", grade=some_grades(lexicon, outcome, grades), values=worded(lexicon, [part], own)
        )
        for grades, own in labels.items()
    ]
    return Message("grade_settled_by", noun=lexicon.noun(part), cases=cases)
