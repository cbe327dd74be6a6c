"""Why alternatives have the scores, or the classes, that they have."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Bools, Floats, Ints
from whyrank.results.analysis import NO_EFFECT, Analysis
from whyrank.results.inspection import Wiretap
from whyrank.results.learning import Neighbour
from whyrank.results.ranking import Positions, Requirements
from whyrank.results.trace import Trace
from whyrank.results.uncertainty import Intervals
from whyrank.spec import Outcome, Spec, Term
from whyrank.spec.cells import Cells
from whyrank.spec.terms import IMPORTANCE_TERMS, SUPPORT_TERMS, UTILITY_TERMS, nearest_terms
from whyrank.tables.table import Evaluations

PARTS = 4  # on the level that the built-in terms of importance were drawn for


@dataclass(frozen=True, eq=False)
class Outline:
    """A view, or the one `concept` that is drilled into."""

    spec: Spec
    outcome: Outcome
    view: tuple[str, ...]
    concept: str | None = None

    @cached_property
    def parents(self) -> dict[str, str | None]:
        """Every part, each before its own parts. One that is shared stands under its first parent."""
        top = [self.concept] if self.concept else self.view
        parents: dict[str, str | None] = {}

        def walk(names: Sequence[str], parent: str | None) -> None:
            for name in names:
                if name not in parents and (parent is None or name not in top):
                    parents[name] = parent
                    walk(self.spec.parts(name), name)

        walk(top, None)
        return parents

    @cached_property
    def slots(self) -> dict[str, int]:
        return {name: slot for slot, name in enumerate(self.parents)}

    @cached_property
    def nodes(self) -> Ints:
        """For each slot, its column in an analysis."""
        return np.array([self.spec.positions[name] for name in self.parents])

    def level(self, concept: str | None) -> tuple[str, ...]:
        return self.spec.parts(concept) if concept else self.view

    @property
    def utility_terms(self) -> tuple[Term, ...]:
        return SUPPORT_TERMS if self.outcome.classes else self.spec.utility_terms or UTILITY_TERMS

    @property
    def importance_terms(self) -> tuple[Term, ...]:
        return self.spec.importance_terms or IMPORTANCE_TERMS


@dataclass(frozen=True, eq=False)
class Parts:
    """The figures of an outline's parts. Each array is rows by slots."""

    outline: Outline
    analysis: Analysis
    importance: Floats
    utility: Floats
    relative: Floats  # the importance, against that of the parent concept
    share: Floats  # the importance that is told: as it is, or against the concept that is drilled into
    prominence: Floats  # the figure that the terms of importance describe
    judged: Floats  # and the one that those of utility do: the utility, or its rank in a population
    # The rest are None without declared weights, and NaN for a part of a graded concept.
    weight: Floats | None = None  # by slot alone: its share of all weight
    points_possible: Floats | None = None  # by slot alone: that share of the outcome's range
    points: Floats | None = None  # earned, after the rules and before any veto; NaN where not known
    # Whether a criterion's missing value alone gives that extreme. None where no search tries one.
    low_is_missing: Bools | None = None
    high_is_missing: Bools | None = None

    @cached_property
    def importance_terms(self) -> tuple[Ints, Ints]:
        """The positions of the term that fits best, and of a second."""
        effect = np.where(self.importance < NO_EFFECT, np.nan, self.prominence)
        return nearest_terms(self.outline.importance_terms, effect)

    @cached_property
    def utility_terms(self) -> tuple[Ints, Ints]:
        return nearest_terms(self.outline.utility_terms, self.judged)


@dataclass(frozen=True, eq=False)
class Peers:
    """How some cases stand among the other listed alternatives. The counts are rows by criteria."""

    lower: Ints  # how many of the others have a lower value; 0 where its own is not known or is missing
    higher: Ints
    known: Ints  # how many of the others have a value
    others: Ints  # by row alone: how many others there are
    # The best of the others, where there is a ranking and someone else in it that is not ruled out.
    rivals: Sequence[str | None]
    rival_scores: Floats  # NaN where there is no rival, or it has only a range
    unranked: int = 0  # others with unknown cells that the positions leave out, as too slow to search


@dataclass(frozen=True, eq=False)
class Cases:
    """Alternatives to explain, with their positions where there is a ranking."""

    names: Sequence[str | None]
    cells: Cells
    positions: Positions | None = None
    original: Cells | None = None  # for a what-if, the cells before any was changed
    supposed: bool = False  # whether they are not in the ranking as they stand
    peers: Peers | None = None
    evaluations: Evaluations | None = None  # the marks behind the listed table
    listed: Sequence[int | None] = ()  # where there are such, each one's position in that table


@dataclass(frozen=True, eq=False)
class Explanations:
    """Of some cases. Each sequence is by row, and empty where it does not apply to the model."""

    cases: Cases
    parts: Parts
    requirements: Requirements
    trace: Trace | None
    remote: Bools  # whether each lies far from every example
    neighbours: Sequence[tuple[Neighbour, ...]] = ()
    wiretaps: Sequence[Wiretap | None] = ()
    own_class: bool = False  # whether no class was named, so that each is explained by its own
    intervals: Intervals | None = None
    guessing: bool = False  # whether a learned preference is no better than guessing


@dataclass(frozen=True, eq=False)
class Profile:
    """An alternative's score before vetoes along one criterion or two, with the others held."""

    outcome: Outcome
    output: int
    row: Floats
    columns: tuple[int, ...]
    values: tuple[Floats, ...]  # of each of those criteria
    scores: Floats  # with an axis for each
    score: float  # its own; NaN where one of those cells is empty
