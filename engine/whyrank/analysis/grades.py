"""Grades from rule tables: that of one alternative, how firm each is, and where two part."""

from collections.abc import Collection

import numpy as np

from whyrank.analysis.scoring import Scorer
from whyrank.predictors.declared.rule_tables import Grading
from whyrank.predictors.declared.rule_tables.reasons import minimal
from whyrank.predictors.declared.rule_tables.single_changes import single_changes
from whyrank.predictors.protocols import Predictor
from whyrank.results.grades import GradeGap, GradeRobustness, Grades
from whyrank.results.trace import Trace
from whyrank.search.objective import default_axis, known_axes
from whyrank.spec import Concept, Outcome, Spec
from whyrank.spec.rule_tables import merits
from whyrank.spec.rules import Compare, tests
from whyrank.tables.alternatives import plain_row
from whyrank.tables.table import Table


def single_grade(spec: Spec, outcome: Outcome, predictor: Predictor | None, given: object) -> str | None:
    """The grade of one plainly given alternative, with no table built. None where that cannot be done."""
    if isinstance(predictor, Grading) and (row := plain_row(given, spec)):
        return None if (grade := predictor.grade_of(row)) is None else outcome.classes[grade]
    return None


def class_robustness(scorer: Scorer, table: Table) -> GradeRobustness:
    """Of an outcome with grades or classes, whatever gives them."""
    criteria, predictor, cells = scorer.spec.criteria, scorer.predictor, table.cells
    if isinstance(predictor, Grading):
        return GradeRobustness(scorer.outcome, table.names, cells, predictor.single_changes(cells), True)
    compared = [t for rule in scorer.outcome.rules for t in tests(rule.condition) if isinstance(t, Compare)]
    trials, exact = {}, True
    for column, (criterion, known) in enumerate(zip(criteria, known_axes(predictor, criteria), strict=True)):
        grid = default_axis(criterion)
        limits = np.array([test.value for test in compared if test.column == column], float)
        values = [criterion.rounded(grid.values), limits, *np.nextafter(limits, [[-np.inf], [np.inf]])]
        trials[column] = np.unique(criterion.snap(np.concatenate([*values, known.values if known else []])))[
            None
        ]
        exact &= (known or grid).complete
    changes = single_changes(criteria, lambda some: scorer.classify(some).possible, cells, trials)
    return GradeRobustness(scorer.outcome, table.names, cells, changes, exact)


def grade_gaps(spec: Spec, trace: Trace | None) -> dict[str, GradeGap]:
    """For each graded concept on which the two rows of the trace have known levels that differ."""
    if not (trace and trace.grades):
        return {}
    found = {concept.name: _grade_gap(spec, concept, trace.grades) for concept in spec.concepts}
    return {name: grade_gap for name, grade_gap in found.items() if grade_gap}


def _grade_gap(spec: Spec, concept: Concept, grades: Grades) -> GradeGap | None:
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
    return GradeGap(leader, tuple(concept.parts[at] for at in decisive), alone=len(alone) > 1)
