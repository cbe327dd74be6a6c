"""Alternatives, the best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from whyrank.arrays import Ints, is_complete
from whyrank.errors import positive_integer
from whyrank.render import html, layout
from whyrank.render.charts import Chart
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.prose.rules import worded_condition
from whyrank.render.rounding import HALVES_UP, MOST_DECIMALS
from whyrank.render.view import View, figures
from whyrank.results.ranking import FAILED, Ranking
from whyrank.results.report import OPEN_ROWS
from whyrank.spec.rules import Among, Veto, columns_read, literals

GLIMPSE = 200
TOLD_APART = 5_000  # ranks; lower ones have the usual digits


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

    def blocks(self) -> Sequence[layout.Block]:
        label = self.lexicon.language.label
        chart = self.chart(self.order).with_notes(label("note"))
        return [
            *[layout.Prose("paragraph", label("guessing"))] * getattr(self.result, "guessing", False),
            chart,
        ]

    def chart(self, rows: Ints, numbers: bool = True) -> Chart:
        """Of these rows. Without `numbers` it has no score, bar or value."""
        lexicon, found, label = self.lexicon, self.result, self.lexicon.language.label
        outcome, standings, vetoed = found.outcome, found.standings, found.standings.vetoed[rows]
        ranks, names = np.where(vetoed, 0, standings.ranks[rows]).tolist(), found.table.names
        columns = {
            "rank": [str(rank or "–") for rank in ranks],
            "alternative": [names[row] for row in rows.tolist()],
        }
        header, scored = [label("rank"), label("alternative")], numbers and not outcome.ordered
        if scored:
            columns["score"] = score_texts(lexicon, found, rows)
            header.append(capital(lexicon.class_(outcome, found.output) or lexicon.outcome(outcome)["label"]))
        if found.classes is not None:
            columns["class"] = class_texts(lexicon, found, rows)
            header.append(label("grade" if outcome.ordered else "class"))
        worst, best = np.sort(outcome.merit(standings.ranges[rows])).clip(0, 1).T
        return Chart(
            header,
            list(columns.values()),
            "".join(">" if key in ("rank", "score") else "<" for key in columns),
            np.column_stack([worst, np.ones(len(rows))]) if scored else None,
            kind="ranking",
            head=1,
            spans=np.column_stack([0 * worst, worst, best, np.nan * worst]) if scored else None,
            spans_after=2,
            notes=self._notes(rows, numbers),
        )

    def _notes(self, rows: Ints, numbers: bool) -> list[str]:
        """The requirements that each fails, with the values, or else what is uncertain of it."""
        lexicon, found, language = self.lexicon, self.result, self.lexicon.language
        cells, notes, vetoed = found.table.cells, [""] * len(rows), found.standings.vetoed[rows]
        for line in np.flatnonzero(np.isnan(cells.values[rows]).any(axis=1) & ~vetoed).tolist():
            told: dict[bool, list[str]] = {}
            for column in np.flatnonzero(np.isnan(cells.values[rows[line]])).tolist():
                criterion = lexicon.spec.criteria[column]
                name, possible = lexicon.noun(criterion.name)["label"], cells.possible(rows[line], column)
                text = numbers and lexicon.possible(criterion, possible)
                told.setdefault(possible is None, []).append(f"{name} {text}" if text else name)
            notes[line] = language.label("separator").join(
                language.label("unknown" if empty else "uncertain", criteria=", ".join(names))
                for empty, names in told.items()
            )
        if vetoed.any():
            worded = [worded_condition(lexicon, veto.condition) for veto in found.outcome.vetoes]
            conditions = [block.text for block in lexicon.say("conditions", {"conditions": worded})]
            for line in np.flatnonzero(vetoed).tolist():
                failures = self._failures(int(rows[line]), conditions, numbers)
                notes[line] = language.label(
                    "excluded_for", reasons=language.label("separator").join(failures)
                )
        return notes

    def _failures(self, row: int, conditions: Sequence[str], numbers: bool) -> Iterator[str]:
        lexicon, cells, label = self.lexicon, self.result.table.cells, self.lexicon.language.label
        if not (found := getattr(self.result, "requirements", None)):
            yield label("vetoed")
            return
        for at in np.flatnonzero(found.states[row] == FAILED).tolist():
            columns, values = columns_read(self.result.outcome.vetoes[at]), []
            for column in compress(columns, found.evidence[at][row]) if numbers else ():
                subject = lexicon.spec.subjects[column]
                text = lexicon.value(subject, float(found.values[row, column]))
                if text is None and column < cells.values.shape[1]:
                    text = lexicon.possible(subject, cells.possible(row, column))
                # "soil is sand" needs no more.
                if text and not (subject.labels and _named_alone(self.result.outcome.vetoes[at], column)):
                    values.append(
                        f"{lexicon.noun(subject.name)['label']} {text}" if len(columns) > 1 else text
                    )
            yield (
                label("with_values", rule=conditions[at], values=", ".join(values))
                if values
                else conditions[at]
            )


def _named_alone(veto: Veto, column: int) -> bool:
    own = [(test, positive) for test, positive in literals(veto.condition) if test.column == column]
    return len(own) == 1 and isinstance(test := own[0][0], Among) and own[0][1] and len(test.values) == 1


def score_texts(lexicon: Lexicon, ranking: Ranking, rows: Ints) -> list[str]:
    """Scores or ranges, with the digits that tell each rank from the next. Spaces keep the units in line."""
    outcome, standings, language = ranking.outcome, ranking.standings, lexicon.language
    if outcome.ordered:
        return class_texts(lexicon, ranking, rows)
    scale, unit, usual = (100, "%", 1) if outcome.classes else (1, outcome.unit, lexicon.decimals(outcome))
    ranges, scores = standings.ranges[rows], standings.ranges[:, int(outcome.better < 0)]
    texts = lexicon.scores(outcome, scores[rows])
    top = standings.order[: min(TOLD_APART, int(standings.ranks[rows].max(initial=0)) + OPEN_ROWS)]
    ranks, firsts = np.unique(standings.ranks[top], return_index=True)
    values, decimals = scale * scores[top[firsts]], np.full(len(ranks), usual)
    for _ in range(MOST_DECIMALS):
        printed = np.round(values * HALVES_UP * 10.0**decimals) / 10.0**decimals
        if not (alike := printed[1:] == printed[:-1]).any():
            break
        # One more digit for all is easier to read, where the top of the ranking needs it.
        decimals += (np.append(alike, False) | np.append(False, alike)) | (
            alike[:OPEN_ROWS].any() and decimals.max() == usual
        )
    if decimals.max(initial=usual) > usual:
        own = dict(zip(ranks.tolist(), decimals.tolist(), strict=True))
        shown = [own.get(rank, usual) for rank in standings.ranks[rows[:TOLD_APART]].tolist()]
        most = max(shown, default=usual)
        for line, (score, digits) in enumerate(zip(scores[rows[:TOLD_APART]].tolist(), shown, strict=True)):
            padding = " " * (most - digits)
            texts[line] = (
                language.with_unit(language.number(scale * score, digits, trim=False), unit) + padding
            )
    for line in np.flatnonzero(np.ptp(ranges, axis=1) > outcome.tolerance).tolist():
        texts[line] = " – ".join(lexicon.scores(outcome, ranges[line], ranges[line]))
    return texts


def class_texts(lexicon: Lexicon, ranking: Ranking, rows: Ints) -> list[str]:
    """Each one's class, or those that are still possible."""
    assert ranking.classes is not None
    words = [lexicon.class_(ranking.outcome, position) or "" for position in range(ranking.outcome.outputs)]
    texts = np.array([*words, ""], dtype=object)[ranking.classes[rows]].tolist()
    for line in np.flatnonzero(ranking.classes[rows] < 0).tolist():
        possible = getattr(ranking, "possible", None)
        texts[line] = lexicon.language.listed(
            words if possible is None else compress(words, possible[rows[line]]), joint="or"
        )
    return texts
