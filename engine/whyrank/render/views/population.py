"""Each row's reasons, and what matters most over a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from whyrank.arrays import all_or_nothing
from whyrank.render import charts, html, layout
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message
from whyrank.render.prose import references
from whyrank.render.view import View, figure, figures
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.population import NO_REASON, Curves, Importance, Reasons
from whyrank.spec import ClassRules, External, Grade, Outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TOLD = 30  # rows, or parts, in a text


def _measure(lexicon: Lexicon, outcome: Outcome, output: int) -> Message:
    if not outcome.classes:
        return Message("population_score", noun=lexicon.outcome(outcome))
    kind = "probability_of" if isinstance(outcome.preference, External) else "support_for"
    return Message(kind, target=references.class_(lexicon, outcome, output))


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
        } | ({"best_is_missing": found.missing[row, place].tolist()} if found.missing.any() else {})

    def to_dict(self) -> Data:
        found, lines = self.result, self.records()
        keys, missing = (
            ("name", "value", "gain", "best_is_missing"),
            found.missing[found.criteria != NO_REASON],
        )
        reasons = zip(lines["name"], lines["value"], lines["gain"], missing.tolist(), strict=True)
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
                    "reasons": [dict(zip(keys, next(reasons), strict=True)) for _ in range(count)],
                }
                for name, score, own, exact, count in rows
            ]
        }

    def blocks(self) -> Sequence[layout.Block]:
        """Of classes, only the rows that lack the one asked for are told, if there are any."""
        found, lexicon = self.result, self.lexicon
        outcome, language, count = found.outcome, lexicon.language, len(found.scores)
        crisp = isinstance(outcome.preference, ClassRules | Grade) or (
            bool(outcome.classes) and all_or_nothing(found.scores, found.gains)
        )
        has = found.classes >= found.output if outcome.ordered else found.classes == found.output
        rows = np.arange(count) if has.all() else np.flatnonzero(~has)
        target = references.class_(lexicon, outcome, found.output) if outcome.classes else None
        kind = "reasons_crisp" if crisp else "reasons_of_cost" if outcome.better < 0 else "reasons"
        counts = {"lacking": language.number(count - has.sum()), "count": language.number(count)}
        intro = lexicon.words(
            Message("reasons_for_none" if has.all() else "reasons_for", target=target, **counts)
            if target
            else None,
            Message(kind, measure=_measure(lexicon, outcome, found.output), target=target),
            None if crisp else Message("reasons_not_additive"),
            None if found.exact[~np.isnan(found.scores)].all() else Message("reasons_searched"),
        )
        scores = lexicon.scores(outcome, np.nan_to_num(found.scores[rows[:TOLD]]))
        lines = [
            line
            for row, score in zip(rows[:TOLD].tolist(), scores, strict=False)
            for line in self._lines(row, score)
        ]
        heading = lexicon.class_(outcome, found.output) or lexicon.outcome(outcome)["label"]
        header = [*map(language.label, ("alternative", "class")), heading[:1].upper() + heading[1:]]
        header += map(language.label, ("reason", "value", "gain"))
        kept = [0, 1, 3, 4] if crisp else [0, 1, 2, 3, 4, 5] if outcome.classes else [0, 2, 3, 4, 5]
        columns = [[line[place] for line in lines] for place in kept]
        grid = layout.Grid([header[place] for place in kept], columns, "".join("<<><<>"[p] for p in kept))
        rest = language.label("first_of", shown=TOLD, count=language.number(len(rows)))
        return [
            layout.Prose("paragraph", intro),
            grid,
            *[layout.Prose("paragraph", rest)] * (len(rows) > TOLD),
        ]

    def _lines(self, row: int, score_text: str) -> list[list[str]]:
        found, lexicon = self.result, self.lexicon
        outcome, label, score = found.outcome, lexicon.language.label, float(found.scores[row])
        least = 0.001 if outcome.classes else 10.0 ** -lexicon.decimals(outcome)
        reasons = []
        own = (found.criteria[row].tolist(), found.gains[row].tolist(), found.missing[row].tolist())
        for column, gain, missing in zip(*own, strict=True):
            if column != NO_REASON:
                cell = lexicon.cell(column, found.table.rows[row])
                if missing:
                    cell["text"] = label(
                        "not_missing", value=cell["text"], word=lexicon.spec.criteria[column].missing
                    )
                if np.isnan(gain):
                    score_text, told = label("excluded"), label("in_failed_requirement")
                else:
                    told = lexicon.signed(outcome, max(gain, least) * outcome.better)
                reasons.append([cell["label"], cell["text"], f"< {told[1:]}" if gain < least else told])
        if outcome.classes and 0 < min(score, 1 - score) < least:
            score_text = (
                "<>"[score > least] + f" {lexicon.scores(outcome, np.clip([score], least, 1 - least))[0]}"
            )
        class_ = lexicon.class_(outcome, int(found.classes[row])) or ""
        first = [found.table.names[row], class_, "" if np.isnan(score) else score_text]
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
        } | ({} if found.weights is None else {"weight": figures(found.weights[order]).tolist()})

    def to_dict(self) -> Data:
        found, records = self.result, self.records()
        parts = [dict(zip(records, line, strict=True)) for line in zip(*records.values(), strict=True)]
        return _about(found.outcome, found.output) | {"rows": found.count, "parts": parts}

    def blocks(self) -> Sequence[layout.Block]:
        found, lexicon, count = self.result, self.lexicon, len(self.lexicon.spec.criteria)
        telling = [node for node in self._order if found.highest[node] >= NO_EFFECT]
        criteria, concepts = [n for n in telling if n < count], [n for n in telling if n >= count]
        measure = _measure(lexicon, found.outcome, found.output)
        if not criteria:
            return [layout.Prose("paragraph", lexicon.words(Message("importance_none", measure=measure)))]
        first, *others = (lexicon.language.percent(mean) for mean in found.mean[criteria[:2]])
        # A declared weight says what matters most, and an importance must not seem to deny it.
        heaviest = found.weights is None or not (found.weights[:count] > found.weights[criteria[0]]).any()
        low, high = (lexicon.score(found.outcome, end) for end in (found.outcome.low, found.outcome.high))
        rows, noun = lexicon.language.number(found.count), self._noun(criteria[0])
        intro = lexicon.words(
            Message("importance_first", noun=noun, rows=rows) if heaviest and first not in others else None,
            Message("importance_meaning", measure=measure, low=low, high=high),
            *self._departures(),
            None if found.exact.all() else Message("importance_searched"),
        )
        untold = {"importance_rest": len(criteria[TOLD:]), "importance_idle": count - len(criteria)}
        rest = [Message(kind, count=number) for kind, number in untold.items() if number]
        return [
            layout.Prose("paragraph", intro),
            *([self._grid("group", concepts[:TOLD])] if concepts else []),
            self._grid("criterion", criteria[:TOLD]),
            *([layout.Prose("paragraph", lexicon.words(*rest))] if rest else []),
        ]

    def _noun(self, node: int) -> Data:
        return self.lexicon.noun(self.result.sample.nodes[node])

    def _departures(self) -> list[Message]:
        """Why criteria have an importance that is not their weight."""
        causes = {"importance_narrow": self.result.narrowed, "importance_ruled": self.result.ruled}
        labels = {kind: [self._noun(column)["label"] for column in own] for kind, own in causes.items()}
        return [Message(kind, labels=own) for kind, own in labels.items() if own]

    def _grid(self, heading: str, nodes: list[int]) -> layout.Grid:
        found, language = self.result, self.lexicon.language
        shares = {} if found.weights is None else {"weight": found.weights}
        shares |= {
            "mean_importance": found.mean,
            "highest_importance": found.highest,
            "leading": found.leading,
        }
        columns = [
            ["" if np.isnan(x) else language.percent(x) for x in own[nodes]] for own in shares.values()
        ]
        names = [self._noun(node)["label"] for node in nodes]
        return layout.Grid(
            [*map(language.label, (heading, *shares))], [names, *columns], "<" + ">" * len(shares)
        )

    def markup(self, figures: bool) -> Markup:
        found, lexicon = self.result, self.lexicon
        sample = found.sample
        chart = charts.overview(lexicon, sample.nodes, sample.importance, sample.utility, found.ranks)
        return super().markup(figures) + html.show(
            lexicon, "overview", chart, lexicon.class_(found.outcome, found.output)
        )

    def plot(self, along: str | None = None) -> "Figure":
        """Importance and utility over a sample of the rows, coloured by value.

        along: a criterion, to draw the score along it for each of many rows.
        """
        from whyrank.render.plots import parts, population  # matplotlib is slow to import

        if along is None:
            return parts.overview(self.lexicon, self.result.sample, self.result.ranks)
        return population.curves(self.lexicon, self.curves(along))
