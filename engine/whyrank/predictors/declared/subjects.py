"""What weights and rules read of a row: the utilities of its parts, and the values of its concepts."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats
from whyrank.predictors.declared.formulas import ALONE, formula_utility
from whyrank.predictors.declared.rule_tables import TableGraph, grades_of
from whyrank.results.grades import Grades
from whyrank.spec import Outcome, Spec, Weights
from whyrank.spec.cells import Cells
from whyrank.spec.rules import Rule, columns_read
from whyrank.spec.weights import concept_weights


@dataclass(frozen=True, eq=False)
class Subjects:
    """Of one outcome. A column is a position in `Spec.subjects`.

    After its criteria, a row may have the `others` of each criterion in `relative`, as `Cells.with_others`
    appends them.
    """

    spec: Spec
    outcome: Outcome
    others: Floats | None = None  # those of all the rows to be searched, which decide where formulas turn

    @cached_property
    def tables(self) -> TableGraph:
        return TableGraph(self.spec)

    def grades(self, cells: Cells) -> Grades | None:
        return grades_of(self.tables, cells) if any(c.table for c in self.spec.concepts) else None

    @cached_property
    def shares(self) -> dict[int, float]:
        """By column: its share of all weight, where it has one."""
        preference = self.outcome.preference
        return self._normalised(preference.weights) if isinstance(preference, Weights) else {}

    @cached_property
    def means(self) -> dict[int, dict[int, float]]:
        """For each concept that has no table and that a rule reads: the shares of its mean utility."""
        preference, spec = self.outcome.preference, self.spec
        return {
            column: self._normalised(
                concept_weights(preference.tree, spec.summed[spec.subjects[column].name])
            )
            for column in self.concepts_read(self.outcome.rules)
            if isinstance(preference, Weights) and not spec.subjects[column].labels
        }

    def _normalised(self, weights: Mapping[str, float]) -> dict[int, float]:
        total = sum(weights.values())
        return dict(
            sorted((self.spec.positions[name], weight / total) for name, weight in weights.items() if weight)
        )

    @cached_property
    def relative(self) -> dict[int, slice]:
        """For each criterion whose formula reads the other alternatives: its place in `others`."""
        if not isinstance(self.outcome.preference, Weights):
            return {}
        columns = (i for i, c in enumerate(self.spec.criteria) if c.formula and c.formula.statistics)
        return {column: slice(i * len(ALONE), (i + 1) * len(ALONE)) for i, column in enumerate(columns)}

    def concepts_read(self, rules: Iterable[Rule]) -> list[int]:
        first = len(self.spec.criteria)
        return sorted({column for rule in rules for column in columns_read(rule) if column >= first})

    @cached_property
    def vetoed_concepts(self) -> list[int]:
        return self.concepts_read(self.outcome.vetoes)

    def others_of(self, rows: Floats) -> Floats | None:
        return rows[:, len(self.spec.criteria) :] if rows.shape[1] > len(self.spec.criteria) else None

    def utility(self, column: int, values: Floats, others: Floats | None = None) -> Floats:
        """Of a criterion or a graded concept. `others` has those of every formula, for each value or all."""
        subject = self.spec.subjects[column]
        if subject.clamp:
            values = values.clip(subject.low, subject.high)
        if not subject.formula:
            return subject.utility(values, self.outcome.name)
        place = self.relative.get(column)
        return formula_utility(subject, values, others[..., place] if place and others is not None else ALONE)

    def read(
        self, rows: Floats, concepts: Collection[int], weighted: Collection[int] = ()
    ) -> tuple[Floats, dict[int, Floats]]:
        """The rows with the columns of these `concepts`; and by column, the utilities of the `weighted`.

        What depends on an empty cell is NaN.
        """
        spec, first = self.spec, len(self.spec.criteria)
        subjects, others = rows[:, :first], self.others_of(rows)
        if not (concepts or weighted):
            return subjects, {}
        needed = {*weighted, *(part for concept in concepts for part in self.means.get(concept, ()))}
        graded = [column for column in {*concepts, *needed} if column >= first and column not in self.means]
        if concepts or graded:
            subjects = np.full((len(rows), len(spec.subjects)), np.nan, order="F")
            subjects[:, :first] = rows[:, :first]
        for name, levels in self.tables.levels(rows).items() if graded else ():
            subjects[:, self.spec.positions[name]] = levels
        utilities = {column: self.utility(column, subjects[:, column], others) for column in needed}
        for concept in self.means.keys() & concepts:
            mean = sum(share * utilities[column] for column, share in self.means[concept].items())
            subjects[:, concept] = np.round(mean, 12)  # so that exactly 60% is not below 60%
        return subjects, utilities
