"""The figures of a view's parts, with their terms, as the tree that JSON shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.analysis.importance import NO_EFFECT, Analysis
from whyrank.arrays import Floats, Ints
from whyrank.spec import Criterion, Outcome, Term
from whyrank.spec.terms import IMPORTANCE_TERMS, SUPPORT_TERMS, UTILITY_TERMS
from whyrank.telling.terms import nearest_terms
from whyrank.telling.told import figures
from whyrank.telling.voice import Data, Voice

PARTS = 4  # on the level that the built-in terms of importance were drawn for


@dataclass(frozen=True, eq=False)
class Outline:
    """A view, or the one `concept` that is drilled into."""

    voice: Voice
    outcome: Outcome
    view: tuple[str, ...]
    concept: str | None = None

    @cached_property
    def parents(self) -> dict[str, str | None]:
        """Every part, each before its own parts."""

        def walk(names: Sequence[str], parent: str | None) -> Iterator[tuple[str, str | None]]:
            for name in names:
                yield name, parent
                yield from walk(self.voice.spec.parts(name), name)

        return dict(walk([self.concept] if self.concept else self.view, None))

    @cached_property
    def slots(self) -> dict[str, int]:
        return {name: slot for slot, name in enumerate(self.parents)}

    @cached_property
    def nodes(self) -> Ints:
        """For each slot, its column in an analysis."""
        columns = {name: column for column, name in enumerate(self.voice.spec.nodes)}
        return np.array([columns[name] for name in self.parents])

    def level(self, concept: str | None) -> tuple[str, ...]:
        return self.voice.spec.parts(concept) if concept else self.view

    @property
    def utility_terms(self) -> tuple[Term, ...]:
        return SUPPORT_TERMS if self.outcome.classes else self.voice.spec.utility_terms or UTILITY_TERMS

    @property
    def importance_terms(self) -> tuple[Term, ...]:
        return self.voice.spec.importance_terms or IMPORTANCE_TERMS

    # The words of each term, and then None, which is where the position NONE leads.

    @cached_property
    def utility_words(self) -> list[str | None]:
        return [
            *self.voice.terms(self.utility_terms, self.utility_terms is self.voice.spec.utility_terms),
            None,
        ]

    @cached_property
    def importance_words(self) -> list[str | None]:
        return [*self.voice.terms(self.importance_terms, bool(self.voice.spec.importance_terms)), None]


class Parts:
    """Rows by slots of an outline."""

    def __init__(self, outline: Outline, analysis: Analysis, rows: Floats) -> None:
        self.outline, self.analysis, self.rows = outline, analysis, rows
        self.importance, self.utility = (
            analysis.importance[:, outline.nodes],
            analysis.utility[:, outline.nodes],
        )
        effect = np.where(self.importance < NO_EFFECT, np.nan, self.importance)
        parents = outline.parents.values()
        whole = np.column_stack([effect, np.ones(len(rows))])[
            :, [outline.slots[p] if p else -1 for p in parents]
        ]
        self.relative = np.minimum(self.importance / whole, 1)
        # The importance that is told: as it is, or against the concept that is drilled into.
        self.share = self.importance.copy()
        if outline.concept:
            self.share[:, 1:] = np.nan_to_num(np.minimum(self.importance[:, 1:] / effect[:, :1], 1))
        self.prominence = self.share
        if not outline.voice.spec.importance_terms:
            sizes = [max(len(outline.level(p)), 2) if p else max(len(outline.view), PARTS) for p in parents]
            self.prominence = np.minimum(self.relative * sizes / PARTS, 1)
        self.importance_terms = nearest_terms(outline.importance_terms, self.prominence + 0 * effect)
        self.utility_terms = nearest_terms(outline.utility_terms, self.utility)

    def trees(self, rows: slice) -> Iterator[list[Data]]:
        """For each row, its top parts."""
        outline, analysis, spec = self.outline, self.analysis, self.outline.voice.spec
        columns = [figures(numbers[rows]) for numbers in (self.importance, self.utility, self.relative)]
        columns += [np.array(outline.importance_words)[terms[rows]] for terms in self.importance_terms]
        columns += [np.array(outline.utility_words)[terms[rows]] for terms in self.utility_terms]
        columns += [
            figure[rows][:, outline.nodes] for figure in (analysis.low, analysis.high, analysis.exact)
        ]
        slots = [
            (
                name,
                node.noun.label or name,
                parent,
                node if isinstance(node, Criterion) else None,
                spec.columns[name][0],
            )
            for name, parent in outline.parents.items()
            for node in [spec.nodes[name]]
        ]
        for cells, *lines in zip(
            self.rows[rows].tolist(), *(column.tolist() for column in columns), strict=True
        ):
            levels: dict[str | None, list[Data]] = {None: []}
            for (name, label, parent, criterion, column), *line in zip(slots, *lines, strict=True):
                levels[name] = []
                levels[parent].append(
                    {
                        "name": name,
                        "label": label,
                        "value": criterion and criterion.value(cells[column]),
                        "importance": line[0],
                        "utility": line[1],
                        "relative_importance": line[2],
                        "importance_term": line[3],
                        "second_importance_term": line[4],
                        "utility_term": line[5],
                        "second_utility_term": line[6],
                        "low": line[7],
                        "high": line[8],
                        "exact": line[9],
                        "parts": levels[name],
                    }
                )
            yield levels[None]


def flattened(parts: Sequence[Data], parent: str | None = None, depth: int = 0) -> Iterator[Data]:
    """A tree's parts in reading order, each with its `parent` and `depth` in place of its parts."""
    for part in parts:
        yield {key: value for key, value in part.items() if key != "parts"} | {
            "parent": parent,
            "depth": depth,
        }
        yield from flattened(part["parts"], part["name"], depth + 1)
