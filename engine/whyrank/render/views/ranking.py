"""Alternatives, the best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from whyrank.arrays import Ints, is_complete
from whyrank.errors import positive_integer
from whyrank.render import html, layout
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Data
from whyrank.render.view import View, figures
from whyrank.results.ranking import Ranking

GLIMPSE = 200


@dataclass(frozen=True, eq=False, repr=False)
class RankingView(View[Ranking]):
    """Iterating gives each alternative's figures, as JSON has them."""

    shown: int | None = None

    @property
    def order(self) -> Ints:
        return self.result.standings.order[: self.shown]

    def top(self, count: int | None) -> "RankingView":
        return replace(self, shown=None if count is None else positive_integer("count", count))

    def __repr__(self) -> str:
        return layout.text(self._glimpse())

    def _repr_html_(self) -> str:
        return html.fragment(self.lexicon, html.show(self.lexicon, "blocks", self._glimpse()))

    def _glimpse(self) -> Sequence[layout.Block]:
        """What a prompt or a notebook shows unasked, of a ranking that may be a million long."""
        if len(self) <= GLIMPSE:
            return self.blocks()
        cut = self.lexicon.language.label(
            "first_of", shown=GLIMPSE, count=self.lexicon.language.number(len(self))
        )
        return [*self.top(GLIMPSE).blocks(), layout.Prose("paragraph", cut)]

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[Data]:
        return iter(self.to_dict()["ranking"])

    def records(self) -> dict[str, Sequence[Any]]:
        """The range is there only where a cell is empty, and `vetoed` only where the model has vetoes."""
        order, names, rows = self.order, list(self.result.table.names), self.result.table.rows
        ranges, whole = self.result.standings.ranges[order], is_complete(rows)
        records = {
            "name": [names[row] for row in order.tolist()],
            "score": figures(np.where(whole[order], ranges[:, 0], np.nan)).tolist(),
            "rank": self.result.standings.ranks[order].tolist(),
        }
        if not whole.all():
            records |= {"lowest": ranges[:, 0].tolist(), "highest": ranges[:, 1].tolist()}
        if self.result.outcome.vetoes:
            records["vetoed"] = self.result.standings.vetoed[order].tolist()
        return records

    def to_dict(self) -> Data:
        records, outcome = self.records(), self.result.outcome
        if "lowest" in records:
            records["score_range"] = list(
                map(list, zip(records.pop("lowest"), records.pop("highest"), strict=True))
            )
        ranking = [dict(zip(records, line, strict=True)) for line in zip(*records.values(), strict=True)]
        of_class = {"class": outcome.classes[self.result.output]} if outcome.classes else {}
        return {"outcome": outcome.name, **of_class, "ranking": ranking}

    def blocks(self) -> Sequence[layout.Grid]:
        lexicon, language, outcome, records = (
            self.lexicon,
            self.lexicon.language,
            self.result.outcome,
            self.records(),
        )
        ranges = self.result.standings.ranges[self.order]
        scores = lexicon.scores(outcome, ranges[:, 0])
        notes = [
            language.label("vetoed") if vetoed else "" for vetoed in records.get("vetoed", [0] * len(self))
        ]
        for line, score in enumerate(records["score"]):
            if score is None and not notes[line]:
                scores[line] = " – ".join(lexicon.scores(outcome, ranges[line]))
                empty = np.flatnonzero(np.isnan(self.result.table.rows[self.order[line]]))
                labels = ", ".join(
                    lexicon.noun(lexicon.spec.criteria[column].name)["label"] for column in empty
                )
                notes[line] = language.label("unknown", criteria=labels)
        about = lexicon.outcome(outcome)
        title = lexicon.class_(outcome, self.result.output) or about["label"]
        header = [language.label("rank"), language.label("alternative"), capital(title)]
        columns = [list(map(str, records["rank"])), records["name"], scores]
        if self.result.classes is not None:
            classes = self.result.classes[self.order]
            header.append(language.label("class"))
            columns.append([lexicon.class_(outcome, c) or "" for c in classes.tolist()])
        if any(notes):
            header, columns = [*header, language.label("note")], [*columns, notes]
        bars = np.column_stack([self.result.standings.merits[self.order], np.ones(len(self))])
        return [layout.Grid(header, columns, "><><<"[: len(header)], bars)]
