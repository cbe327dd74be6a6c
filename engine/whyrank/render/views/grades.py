"""How firm each alternative's grade is."""

from collections.abc import Sequence
from typing import Any, NoReturn

from whyrank.errors import WhyrankError
from whyrank.render import layout
from whyrank.render.lexicon import Data
from whyrank.render.messages import Message
from whyrank.render.prose.grades.changes import closeness, grade_range
from whyrank.render.view import View
from whyrank.results.grades import GradeRobustness, SingleChange

MOST_TOLD = 30  # alternatives, the best first
MOST_CHANGES = 7  # told for each of them, each way


class GradeRobustnessView(View[GradeRobustness]):
    def to_dict(self) -> Data:
        found, classes = self.result, self.result.outcome.classes

        def graded(worst: int, best: int) -> Data:
            return {
                "class": classes[worst] if worst == best else None,
                "worst": classes[worst],
                "best": classes[best],
            }

        def change(change: SingleChange, row: int) -> Data:
            criterion = self.lexicon.spec.criteria[change.column]
            values = map(criterion.value, (found.cells.values[row, change.column], change.value))
            return dict(zip(("name", "from", "to"), (criterion.name, *values), strict=True)) | graded(
                change.worst, change.best
            )

        ways = {"raising": found.changes.raising, "lowering": found.changes.lowering}
        ways = ways if found.outcome.ordered else {"altering": found.changes.of}
        return {
            "outcome": found.outcome.name,
            "grades": [
                {"name": found.names[row]}
                | graded(*found.changes.own[row].tolist())
                | {way: [change(c, row) for c in of(row)] for way, of in ways.items()}
                for row in self._order
            ],
        }

    @property
    def _order(self) -> list[int]:
        own = self.result.changes.own.tolist()
        return sorted(range(len(own)), key=lambda row: own[row], reverse=True)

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
        raise WhyrankError("grades from rule tables have no weights or chances to plot.")

    def blocks(self) -> Sequence[layout.Block]:
        found, lexicon, order = self.result, self.lexicon, self._order
        outcome, paragraphs = found.outcome, []
        about = Message("grade_on", noun=lexicon.outcome(outcome)) if len(lexicon.spec.outcomes) > 1 else None
        for row in order[:MOST_TOLD]:
            worst, best = found.changes.own[row].tolist()
            grade = grade_range(lexicon, outcome, worst, best)
            paragraphs.append(
                [
                    Message("grade_stands", name=found.names[row], grade=grade, about=about),
                    *closeness(lexicon, outcome, found.changes, found.cells, row, MOST_CHANGES),
                ]
            )
        if len(order) > MOST_TOLD:
            paragraphs.append([Message("grade_more_alternatives", count=len(order) - MOST_TOLD)])
        return [block for told in paragraphs for block in lexicon.say("paragraph", {"sentences": told})]
