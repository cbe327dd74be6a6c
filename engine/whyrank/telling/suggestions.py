"""The examples most worth scoring next, as a table to fill in or as questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from whyrank.tables.table import Table
from whyrank.telling import layout
from whyrank.telling.told import Told
from whyrank.telling.voice import Data, Voice

if TYPE_CHECKING:
    from whyrank.analysis.suggestion import Suggestion


@dataclass(frozen=True, eq=False, repr=False)
class Suggestions(Told):
    voice: Voice
    found: Sequence["Suggestion"]
    alternatives: Table | None
    examples: Table | None

    def values(self) -> list[Data]:
        criteria = self.voice.spec.criteria
        return [
            {c.column: c.value(cell) for c, cell in zip(criteria, s.row.tolist(), strict=True)}
            for s in self.found
        ]

    def base(self, suggestion: "Suggestion") -> str | None:
        return (
            None
            if suggestion.base is None or not self.alternatives
            else self.alternatives.names[suggestion.base]
        )

    def names(self) -> list[str]:
        """No two alike, and none an example's already."""
        taken, names = set(self.examples.names if self.examples else ()), []
        for suggestion in self.found:
            stem = self.voice.language.label(suggestion.kind, name=self.base(suggestion) or "").strip(", ")
            names.append(
                next(name for n in count(1) if (name := stem if n == 1 else f"{stem} {n}") not in taken)
            )
            taken.add(names[-1])
        return names

    def to_dict(self) -> Data:
        lines = zip(self.names(), self.found, self.values(), strict=True)
        return {
            "suggestions": [
                {"name": name, "kind": s.kind, "base": self.base(s), "values": v} for name, s, v in lines
            ]
        }

    def records(self) -> dict[str, Sequence[Any]]:
        """In the columns of an examples file, with the outcomes left to fill in."""
        spec, values = self.voice.spec, self.values()
        sources = (spec.learning and spec.learning.examples, spec.alternatives)
        title = next((source.name for source in sources if source and source.name), "name")
        cells = {c.column: [row[c.column] for row in values] for c in spec.criteria}
        return {
            title: self.names(),
            **cells,
            **{outcome.column: [None] * len(values) for outcome in spec.outcomes},
        }

    def blocks(self) -> Sequence[layout.Block]:
        return [block for suggestion in self.found for block in self.question(suggestion)]

    def question(self, suggestion: "Suggestion") -> list[layout.Prose]:
        row, changes = suggestion.row, []
        if suggestion.base is not None and self.alternatives:
            known = self.alternatives.rows[suggestion.base]
            changes = self.voice.changes(np.flatnonzero(known != row), known, row)
        cells = [self.voice.cell(column, row) for column in range(len(row))]
        return self.voice.say(
            "suggest",
            {"kind": suggestion.kind, "base": self.base(suggestion), "changes": changes, "cells": cells},
        )
