"""Grades from rule tables: that of one alternative, how firm each is, and where two part."""

from collections.abc import Collection

from whyrank.predictors.declared.rule_tables import Grading
from whyrank.predictors.declared.rule_tables.reasons import minimal
from whyrank.predictors.protocols import Predictor
from whyrank.results.grades import GradeRobustness, Grades, Parting
from whyrank.results.trace import Trace
from whyrank.spec import Concept, Grade, Outcome, Spec
from whyrank.spec.rule_tables import merits
from whyrank.tables.alternatives import plain_row
from whyrank.tables.table import Table


def single_grade(spec: Spec, outcome: Outcome, predictor: Predictor | None, given: object) -> str | None:
    """The grade of one plainly given alternative, with no table built. None where that cannot be done."""
    if isinstance(predictor, Grading) and (row := plain_row(given, spec)):
        return None if (grade := predictor.grade_of(row)) is None else outcome.classes[grade]
    return None


def grade_robustness(spec: Spec, outcome: Outcome, table: Table) -> GradeRobustness:
    """The outcome must be a concept's grade."""
    assert isinstance(outcome.preference, Grade)
    changes = Grading(spec, outcome, outcome.preference.concept).single_changes(table.cells)
    return GradeRobustness(outcome, table.names, table.cells, changes)


def partings(spec: Spec, trace: Trace | None) -> dict[str, Parting]:
    """For each graded concept on which the two rows of the trace have known levels that differ."""
    if not (trace and trace.grades):
        return {}
    found = {concept.name: _parting(spec, concept, trace.grades) for concept in spec.concepts}
    return {name: parting for name, parting in found.items() if parting}


def _parting(spec: Spec, concept: Concept, grades: Grades) -> Parting | None:
    table, scale = concept.table, concept.scale
    if not (table and scale):
        return None
    levels = [level for row in (0, 1) if (level := grades.level(concept.name, row)) is not None]
    if len(set(levels)) < 2:
        return None
    own = merits(scale)
    leader = int(own is not None and own[levels[1]] > own[levels[0]])
    first, second = (grades.reasons[concept.name][row].entries for row in (leader, 1 - leader))

    def closes_gap(taken: Collection[int]) -> bool:
        results = table.results([(first if at in taken else second)[at] for at in range(len(first))])
        goal = levels[leader]
        return results == (goal,) if own is None else bool(own[list(results)].min() >= own[goal])

    differing = [at for at in range(len(first)) if first[at] != second[at]]
    alone = [at for at in differing if closes_gap([at])]
    decisive = alone or minimal(differing[::-1], closes_gap)[::-1]
    return Parting(leader, tuple(concept.parts[at] for at in decisive), alone=len(alone) > 1)
