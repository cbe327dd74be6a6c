"""Alternatives, the best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from whyrank.analysis.scoring import Scorer, Standings
from whyrank.arrays import Ints, is_complete
from whyrank.errors import positive_integer
from whyrank.tables.table import Table
from whyrank.telling import layout, pages
from whyrank.telling.rendering import capital
from whyrank.telling.told import Told, figures
from whyrank.telling.voice import Data, Voice

GLIMPSE = 200


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Told):
    """Iterating gives each alternative's figures, as JSON has them."""

    voice: Voice
    scorer: Scorer
    table: Table
    standings: Standings
    shown: int | None = None

    @property
    def order(self) -> Ints:
        return self.standings.order[: self.shown]

    def top(self, count: int | None) -> "Ranking":
        return replace(self, shown=None if count is None else positive_integer("count", count))

    def __repr__(self) -> str:
        return layout.text(self._glimpse())

    def _repr_html_(self) -> str:
        return pages.fragment(self.voice, pages.show(self.voice, "blocks", self._glimpse()))

    def _glimpse(self) -> Sequence[layout.Block]:
        """What a prompt or a notebook shows unasked, of a ranking that may be a million long."""
        if len(self) <= GLIMPSE:
            return self.blocks()
        cut = self.voice.language.label(
            "first_of", shown=GLIMPSE, count=self.voice.language.number(len(self))
        )
        return [*self.top(GLIMPSE).blocks(), layout.Prose("paragraph", cut)]

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[Data]:
        return iter(self.to_dict()["ranking"])

    def records(self) -> dict[str, Sequence[Any]]:
        """The range is there only where a cell is empty, and `vetoed` only where the model has vetoes."""
        order, names, rows = self.order, list(self.table.names), self.table.rows
        ranges, whole = self.standings.ranges[order], is_complete(rows)
        records = {
            "name": [names[row] for row in order.tolist()],
            "score": figures(np.where(whole[order], ranges[:, 0], np.nan)).tolist(),
            "rank": self.standings.ranks[order].tolist(),
        }
        if not whole.all():
            records |= {"lowest": ranges[:, 0].tolist(), "highest": ranges[:, 1].tolist()}
        if self.scorer.vetoes:
            records["vetoed"] = self.standings.vetoed[order].tolist()
        return records

    def to_dict(self) -> Data:
        records, outcome = self.records(), self.scorer.outcome
        if "lowest" in records:
            records["score_range"] = list(
                map(list, zip(records.pop("lowest"), records.pop("highest"), strict=True))
            )
        ranking = [dict(zip(records, line, strict=True)) for line in zip(*records.values(), strict=True)]
        of_class = {"class": outcome.classes[self.scorer.output]} if outcome.classes else {}
        return {"outcome": outcome.name, **of_class, "ranking": ranking}

    def blocks(self) -> Sequence[layout.Grid]:
        voice, language, outcome, records = (
            self.voice,
            self.voice.language,
            self.scorer.outcome,
            self.records(),
        )
        ranges = self.standings.ranges[self.order]
        scores = voice.scores(outcome, ranges[:, 0])
        notes = [
            language.label("vetoed") if vetoed else "" for vetoed in records.get("vetoed", [0] * len(self))
        ]
        for line, score in enumerate(records["score"]):
            if score is None and not notes[line]:
                scores[line] = " – ".join(voice.scores(outcome, ranges[line]))
                empty = np.flatnonzero(np.isnan(self.table.rows[self.order[line]]))
                labels = ", ".join(voice.noun(voice.spec.criteria[column].name)["label"] for column in empty)
                notes[line] = language.label("unknown", criteria=labels)
        about = voice.outcome(outcome)
        title = voice.class_(outcome, self.scorer.output) or about["label"]
        header = [language.label("rank"), language.label("alternative"), capital(title)]
        columns = [list(map(str, records["rank"])), records["name"], scores]
        if outcome.classes:
            classes = self.scorer.certain_classes(self.table.rows[self.order])
            header.append(language.label("class"))
            columns.append([voice.class_(outcome, c) or "" for c in classes.tolist()])
        if any(notes):
            header, columns = [*header, language.label("note")], [*columns, notes]
        bars = np.column_stack([self.standings.merits[self.order], np.ones(len(self))])
        return [layout.Grid(header, columns, "><><<"[: len(header)], bars)]
