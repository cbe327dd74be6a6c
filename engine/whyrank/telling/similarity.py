"""What a network's examples say of a case: the closest of them, how far they are, and its bands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from whyrank.arrays import Bools, Floats
from whyrank.predictors.protocols import HasHiddenUnits, Predictor
from whyrank.spec import Outcome
from whyrank.tables.table import Table
from whyrank.telling import layout
from whyrank.telling.inspection import Inspection, inspected
from whyrank.telling.told import Told
from whyrank.telling.voice import Data, Voice

DIFFERENCES = 3  # told for each example


@dataclass(frozen=True, eq=False)
class Precedents:
    """The examples that one outcome was learned from."""

    voice: Voice
    outcome: Outcome
    predictor: Predictor
    examples: Table

    @cached_property
    def remote(self) -> Callable[[Floats], Bools]:
        from whyrank.analysis.similarity import remoteness

        return remoteness(self.predictor, self.voice.spec.criteria, self.examples.rows)

    @cached_property
    def inspection(self) -> Inspection | None:
        if not isinstance(self.predictor, HasHiddenUnits):
            return None
        return inspected(self.voice, self.outcome, self.predictor, self.examples, faithful=False)

    def prepare(self) -> None:
        """Do the slow work now, before copies go to other processes that would each repeat it."""
        _ = self.remote, self.inspection

    def closest(self, row: Floats, count: int) -> list[Data]:
        """Each with its differences, the greatest first. An empty cell is no difference."""
        from whyrank.analysis.similarity import closest

        criteria, examples, outcome = self.voice.spec.criteria, self.examples, self.outcome
        found = []
        for position, similarity in zip(
            *closest(self.predictor, criteria, examples.rows, row, count), strict=True
        ):
            example, given = examples.rows[position], float(examples.targets[outcome.name][position])
            columns = np.flatnonzero((example != row) & ~np.isnan(row))
            if len(columns):
                whole = np.where(np.isnan(row), example, row)
                one_each = np.where(columns[:, None] == np.arange(len(row)), example, whole)
                columns = columns[closest(self.predictor, criteria, one_each, whole, len(columns))[0][::-1]]
            found.append(
                {
                    "name": examples.names[position],
                    "similarity": float(similarity),
                    **({"class": outcome.classes[int(given)]} if outcome.classes else {"score": given}),
                    "note": examples.notes[position] if examples.notes else "",
                    "differences": [
                        {
                            "name": criteria[c].name,
                            "value": criteria[c].value(row[c]),
                            "example": criteria[c].value(example[c]),
                        }
                        for c in columns
                    ],
                    "position": int(position),
                }
            )
        return found

    def about(self, row: Floats, count: int) -> Data:
        """What JSON adds to an explanation."""
        data: Data = {"similar": self.closest(row, count)} if count else {}
        return data | (self.inspection.of_case(row) if self.inspection else {})

    def worded(self, row: Floats, similar: Sequence[Data]) -> list[Data]:
        voice, outcome, worded = self.voice, self.outcome, []
        for example in similar:
            columns = [voice.spec.columns[difference["name"]][0] for difference in example["differences"]]
            given = float(self.examples.targets[outcome.name][int(example["position"])])
            told = {
                "given": voice.class_(outcome, int(given)) or voice.score(outcome, given),
                "differences": voice.changes(
                    columns[:DIFFERENCES], row, self.examples.rows[example["position"]]
                ),
                "more": len(columns[DIFFERENCES:]),
                "partly": bool(np.isnan(row).any()),
            }
            worded.append(example | told)
        return worded


@dataclass(frozen=True, eq=False, repr=False)
class Similar(Told):
    voice: Voice
    precedents: Precedents
    name: str | None
    row: Floats
    count: int

    def to_dict(self) -> Data:
        return {
            "alternative": self.name,
            "outcome": self.precedents.outcome.name,
            "far_from_examples": bool(self.precedents.remote(self.row[None])[0]),
            "similar": self.precedents.closest(self.row, self.count),
        }

    def records(self) -> dict[str, Sequence[Any]]:
        similar = self.to_dict()["similar"]
        return {key: [example[key] for example in similar] for key in list(similar[0])[:4]}

    def blocks(self) -> Sequence[layout.Block]:
        figures = self.to_dict()
        variables = {
            "name": self.name,
            "numbers": True,
            "classes": bool(self.precedents.outcome.classes),
            "similar": self.precedents.worded(self.row, figures["similar"]),
        }
        return self.voice.say("similar", figures | variables)
