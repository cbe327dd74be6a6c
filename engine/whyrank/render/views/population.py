"""Each row's reasons, and what matters most over a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from whyrank.render import html, layout
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message
from whyrank.render.view import View, figure, figures
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.population import NO_REASON, Curves, Importance, Reasons
from whyrank.spec import Outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TOLD = 30  # rows, or parts, in a text


def _measure(lexicon: Lexicon, outcome: Outcome, output: int) -> Message:
    if not outcome.classes:
        return Message("population_score", noun=lexicon.outcome(outcome))
    kind = "population_grade" if outcome.ordered else "population_class"
    return Message(kind, name=lexicon.class_(outcome, output))


def _about(outcome: Outcome, output: int) -> Data:
    return {"outcome": outcome.name, "class": outcome.classes[output] if outcome.classes else None}


class ReasonsView(View[Reasons]):
    def records(self) -> dict[str, Sequence[Any]]:
        found, criteria = self.result, self.lexicon.spec.criteria
        row, place = np.nonzero(found.criteria != NO_REASON)
        columns, keys = found.criteria[row, place], found.table.keys
        cells, values = found.table.rows[row, columns], np.empty(len(row), object)
        for column, criterion in enumerate(criteria):
            distinct, which = np.unique(cells[columns == column], return_inverse=True)
            values[columns == column] = np.array([*map(criterion.value, distinct.tolist()), None], object)[
                which
            ]
        return {
            "alternative": (keys if hasattr(keys, "take") else np.array(keys, object)).take(row).tolist(),
            "order": (place + 1).tolist(),
            "name": np.array([criterion.name for criterion in criteria], object)[columns].tolist(),
            "value": values.tolist(),
            "gain": figures(found.gains[row, place]).tolist(),
        }

    def to_dict(self) -> Data:
        found, lines = self.result, self.records()
        reasons = zip(lines["name"], lines["value"], lines["gain"], strict=True)
        counts, classes = (found.criteria != NO_REASON).sum(axis=1), [*found.outcome.classes, None]
        rows = zip(
            found.table.names, found.scores.tolist(), found.classes, found.exact.tolist(), counts, strict=True
        )
        return _about(found.outcome, found.output) | {
            "alternatives": [
                {
                    "name": name,
                    "score": figure(score),
                    "class": classes[own],
                    "exact": exact,
                    "reasons": [
                        dict(zip(("name", "value", "gain"), next(reasons), strict=True)) for _ in range(count)
                    ],
                }
                for name, score, own, exact, count in rows
            ]
        }

    def blocks(self) -> Sequence[layout.Block]:
        found, lexicon = self.result, self.lexicon
        outcome, label, count = found.outcome, lexicon.language.label, len(found.scores)
        lines = [line for row in range(min(count, TOLD)) for line in self._lines(row)]
        measure = _measure(lexicon, outcome, found.output)
        intro = lexicon.words(
            Message("reasons_of_cost" if outcome.better < 0 else "reasons", measure=measure),
            Message("reasons_not_additive"),
            None if found.exact[~np.isnan(found.scores)].all() else Message("reasons_searched"),
        )
        heading = lexicon.class_(outcome, found.output) or lexicon.outcome(outcome)["label"]
        header = [label("alternative"), label("class"), heading[:1].upper() + heading[1:]]
        header += [label("reason"), label("value"), label("gain")]
        kept = [place for place in range(len(header)) if place != 1 or outcome.classes]
        columns = [[line[place] for line in lines] for place in kept]
        grid = layout.Grid([header[place] for place in kept], columns, "".join("<<><<>"[p] for p in kept))
        rest = label("first_of", shown=TOLD, count=lexicon.language.number(count))
        return [layout.Prose("paragraph", intro), grid, *[layout.Prose("paragraph", rest)] * (count > TOLD)]

    def _lines(self, row: int) -> list[list[str]]:
        found, lexicon = self.result, self.lexicon
        outcome, label, score = found.outcome, lexicon.language.label, float(found.scores[row])
        reasons = []
        for column, gain in zip(found.criteria[row].tolist(), found.gains[row].tolist(), strict=True):
            if column != NO_REASON:
                cell = lexicon.cell(column, found.table.rows[row])
                told = label("vetoed") if np.isnan(gain) else lexicon.signed(outcome, gain * outcome.better)
                reasons.append([cell["label"], cell["text"], told])
        first = [
            found.table.names[row],
            lexicon.class_(outcome, int(found.classes[row])) or "",
            lexicon.score(outcome, score) or "",
        ]
        reasons = reasons or [[label("not_known" if np.isnan(score) else "no_reason"), "", ""]]
        return [(["", "", ""] if place else first) + reason for place, reason in enumerate(reasons)]


@dataclass(frozen=True, eq=False, repr=False)
class ImportanceView(View[Importance]):
    curves: Callable[[str], Curves]

    @property
    def _order(self) -> list[int]:
        return np.argsort(-self.result.mean.round(12), kind="stable").tolist()

    def records(self) -> dict[str, Sequence[Any]]:
        found, spec, order = self.result, self.lexicon.spec, self._order
        return {
            "name": [found.sample.nodes[node] for node in order],
            "importance": found.mean[order].tolist(),
            "highest": found.highest[order].tolist(),
            "leading": found.leading[order].tolist(),
            "concept": [node >= len(spec.criteria) for node in order],
            "exact": found.exact[order].tolist(),
        }

    def to_dict(self) -> Data:
        found, records = self.result, self.records()
        parts = [dict(zip(records, line, strict=True)) for line in zip(*records.values(), strict=True)]
        return _about(found.outcome, found.output) | {"rows": found.count, "parts": parts}

    def blocks(self) -> Sequence[layout.Block]:
        found, lexicon, count = self.result, self.lexicon, len(self.lexicon.spec.criteria)
        language, outcome = lexicon.language, found.outcome
        telling = [node for node in self._order if found.highest[node] >= NO_EFFECT]
        criteria, concepts = [n for n in telling if n < count], [n for n in telling if n >= count]

        def noun(node: int) -> Data:
            return lexicon.noun(found.sample.nodes[node])

        def grid(key: str, nodes: list[int]) -> layout.Grid:
            shares = [
                [language.percent(x) for x in own[nodes]]
                for own in (found.mean, found.highest, found.leading)
            ]
            header = [
                language.label(name) for name in (key, "mean_importance", "highest_importance", "leading")
            ]
            return layout.Grid(header, [[noun(node)["label"] for node in nodes], *shares], "<>>>")

        about = {"rows": language.number(found.count), "measure": _measure(lexicon, outcome, found.output)}
        if not criteria:
            return [layout.Prose("paragraph", lexicon.words(Message("importance_none", **about)))]
        mean = found.mean[criteria[0]]
        tied = len(criteria) > 1 and language.percent(found.mean[criteria[1]]) == language.percent(mean)
        ends = {
            key: lexicon.score(outcome, end) for key, end in (("low", outcome.low), ("high", outcome.high))
        }
        intro = lexicon.words(
            None if tied else Message("importance_first", noun=noun(criteria[0]), **about),
            Message("importance_meaning", **about, **ends),
            None if found.exact.all() else Message("importance_searched"),
        )
        untold = len(criteria[TOLD:]), count - len(criteria)
        rest = [
            Message(kind, count=n)
            for kind, n in zip(("importance_rest", "importance_idle"), untold, strict=True)
            if n
        ]
        return [
            layout.Prose("paragraph", intro),
            *([grid("group", concepts[:TOLD])] if concepts else []),
            grid("criterion", criteria[:TOLD]),
            *([layout.Prose("paragraph", lexicon.words(*rest))] if rest else []),
        ]

    def markup(self, figures: bool) -> Markup:
        text = super().markup(figures)
        return (
            text + html.show(self.lexicon, "figure", html.embedded(self.plot()), "overview_key")
            if figures
            else text
        )

    def plot(self, along: str | None = None) -> "Figure":
        """Importance and utility over a sample of the rows, coloured by value.

        along: a criterion, to draw the score along it for each of many rows.
        """
        from whyrank.render.plots import population  # matplotlib is slow to import

        if along is None:
            return population.importance(self.lexicon, self.result)
        return population.curves(self.lexicon, self.curves(along))
