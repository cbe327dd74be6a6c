"""How firm each alternative's grade is."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NoReturn

import numpy as np

from whyrank.errors import WhyrankError
from whyrank.render import layout
from whyrank.render.lexicon import Data
from whyrank.render.messages import Message
from whyrank.render.prose.grades.changes import closeness, some_grades
from whyrank.render.view import View
from whyrank.results.grades import GradeRobustness, SingleChange

MOST_TOLD = 30  # alternatives, the best first
MOST_CHANGES = 11  # told for each of them, each way


class GradeRobustnessView(View[GradeRobustness]):
    def to_dict(self) -> Data:
        found, classes = self.result, self.result.outcome.classes

        def graded(grades: Sequence[int]) -> Data:
            names = [classes[grade] for grade in grades]
            return {"class": None if names[1:] else names[0], "classes": names}

        def change(change: SingleChange, row: int) -> Data:
            criterion = self.lexicon.spec.criteria[change.column]
            before, after = map(criterion.value, (found.cells.values[row, change.column], change.value))
            return {"name": criterion.name, "from": before, "to": after} | graded(change.grades)

        def alternative(row: int) -> Data:
            ways = found.changes.by_effect(row, found.outcome.ordered)
            listed = {way: [change(one, row) for one in own] for way, own in ways.items()}
            return {"name": found.names[row]} | graded(found.changes.possible(row)) | listed

        return {
            "outcome": found.outcome.name,
            "exact": found.exact,
            "grades": list(map(alternative, self._order)),
        }

    @property
    def _order(self) -> list[int]:
        """The best first, by the worst grade that each may have."""
        return np.argsort(-self.result.changes.own.argmax(axis=1), kind="stable").tolist()

    def records(self) -> dict[str, Sequence[Any]]:
        lines = [
            (one["name"], one["class"], way, change["name"], change["from"], change["to"], change["class"])
            for one in self.to_dict()["grades"]
            for way in ("raising", "lowering", "altering")
            for change in one.get(way, ())
        ]
        keys = ("alternative", "class", "effect", "name", "from", "to", "new_class")
        return {key: [line[at] for line in lines] for at, key in enumerate(keys)}

    def plot(self, along: str | None = None) -> NoReturn:
        raise WhyrankError("grades and classes have no weights or chances of a rank to plot.")

    def blocks(self) -> Sequence[layout.Block]:
        found, lexicon, order = self.result, self.lexicon, self._order
        outcome, paragraphs = found.outcome, []
        about = Message("grade_on", noun=lexicon.outcome(outcome)) if len(lexicon.spec.outcomes) > 1 else None
        for row in order[:MOST_TOLD]:
            grade = some_grades(lexicon, outcome, found.changes.possible(row))
            ways = closeness(lexicon, outcome, found.changes, found.cells, row, MOST_CHANGES, found.exact)
            paragraphs.append(
                [
                    Message("grade_stands", name=found.names[row], grade=grade, about=about),
                    *chain.from_iterable(ways.values()),
                ]
            )
        if len(order) > MOST_TOLD:
            paragraphs.append([Message("grade_more_alternatives", count=len(order) - MOST_TOLD)])
        return [block for told in paragraphs for block in lexicon.say("paragraph", {"sentences": told})]
