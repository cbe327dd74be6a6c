"""Why one alternative has the score, or the class, that it has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from whyrank.analysis.importance import analyse
from whyrank.analysis.scoring import FAILED, Scorer, require_known
from whyrank.arrays import Floats
from whyrank.errors import WhyrankError
from whyrank.spec import Strategy
from whyrank.spec.rules import columns_read
from whyrank.spec.spec import pick
from whyrank.tables.writing import csv_columns, csv_text
from whyrank.telling import layout, pages
from whyrank.telling.parts import Outline, Parts, flattened
from whyrank.telling.plan import Plan
from whyrank.telling.similarity import Precedents
from whyrank.telling.terms import nearest_terms, told
from whyrank.telling.told import Told, as_json, figure
from whyrank.telling.voice import Data, Voice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STATES = ("met", "open", "failed")


@dataclass(frozen=True, eq=False)
class Cases:
    """Alternatives to explain, with their places where there is a ranking."""

    names: Sequence[str | None]
    rows: Floats
    places: Sequence[tuple[int, int, bool]] = ()  # rank, of how many, and whether it is shared
    listed: Floats | None = None  # for a what-if, the rows as they are listed
    supposed: bool = False  # whether they are not in the ranking as they stand


@dataclass(frozen=True, eq=False)
class Explainer:
    """All that it takes to explain some cases, here or in another process."""

    scorer: Scorer
    outline: Outline
    strategy: Strategy
    method: str
    own_class: bool
    precedents: Precedents | None

    def parts(self, cases: Cases) -> Parts:
        return Parts(self.outline, analyse(self.scorer, cases.rows, self.method, self.own_class), cases.rows)

    def explain(self, cases: Cases) -> list["Explanation"]:
        parts = self.parts(cases)
        return [Explanation(self.outline.voice, self, cases, parts, row) for row in range(len(cases.rows))]

    def heads(self, cases: Cases, parts: Parts, rows: slice) -> Iterator[Data]:
        """For each row, what JSON says of it beside its parts."""
        spec, outcome, analysis = self.scorer.spec, self.scorer.outcome, parts.analysis
        classes = [*outcome.classes, None]
        remote = (
            self.precedents.remote(cases.rows[rows])
            if self.precedents
            else np.zeros(len(cases.rows[rows]), bool)
        )
        empty = np.isnan(cases.rows[rows])
        for row, far, gaps in zip(range(len(cases.rows))[rows], remote.tolist(), empty.tolist(), strict=True):
            rank, count, _ = cases.places[row] if cases.places else (None, None, None)
            vetoes = zip(self.scorer.vetoes, analysis.requirements[row].tolist(), strict=True)
            requirements = [
                {
                    "rule": veto.text,
                    "criteria": [spec.criteria[c].name for c in columns_read(veto)],
                    "state": STATES[state],
                }
                for veto, state in vetoes
            ]
            yield {
                "alternative": cases.names[row],
                "outcome": outcome.name,
                "score": figure(analysis.score[row]),
                "score_range": analysis.score_range[row].tolist(),
                "score_before_vetoes": figure(analysis.before_vetoes[row]),
                "missing": [c.name for c, gap in zip(spec.criteria, gaps, strict=True) if gap],
                "class": classes[analysis.predicted[row]],
                "explained_class": classes[analysis.explained[row]],
                "vetoes": [veto["rule"] for veto in requirements if veto["state"] == "failed"],
                "requirements": requirements,
                "rank": rank,
                "of": count,
                "far_from_examples": far,
            }

    def dicts(self, cases: Cases, parts: Parts, rows: slice) -> Iterator[Data]:
        numbers = range(len(cases.rows))[rows]
        for row, head, tree in zip(numbers, self.heads(cases, parts, rows), parts.trees(rows), strict=True):
            if self.precedents:
                head |= self.precedents.about(cases.rows[row], self.strategy.similar)
            if self.outline.concept:
                (concept,) = tree
                head["concept"], tree = concept, concept.pop("parts")
            yield head | {"parts": tree}

    def header(self) -> str:
        figures = (
            f"{name} {measure}" for name in self.outline.parents for measure in ("importance", "utility")
        )
        return csv_text([["name", "score", "lowest", "highest", "rank", "class", "vetoed", *figures]])

    def written(self, cases: Cases, format: str) -> str:
        """As lines of CSV or JSON, or as prose."""
        if format not in ("csv", "json"):
            return "".join(f"{each.render(format)}\n\n" for each in self.explain(cases))
        parts = self.parts(cases)
        if format == "json":
            return "".join(f"{as_json(data)}\n" for data in self.dicts(cases, parts, slice(None)))
        analysis, classes = parts.analysis, [*self.scorer.outcome.classes, None]
        figures = np.stack([parts.importance, parts.utility], axis=2).reshape(len(cases.rows), -1)
        return csv_columns(
            [
                list(cases.names),
                analysis.score.tolist(),
                *analysis.score_range.T.tolist(),
                [place[0] for place in cases.places] or [None] * len(figures),
                [classes[position] for position in analysis.predicted.tolist()],
                (analysis.requirements == FAILED).any(axis=1).tolist(),
                *figures.T.tolist(),
            ]
        )


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Told):
    voice: Voice
    explainer: Explainer
    cases: Cases
    parts: Parts
    row: int

    def to_dict(self) -> Data:
        return next(self.explainer.dicts(self.cases, self.parts, slice(self.row, self.row + 1)))

    def records(self) -> dict[str, Sequence[Any]]:
        parts = list(flattened(self.to_dict()["parts"]))
        return {key: [part[key] for part in parts] for key in parts[0]}

    def blocks(self) -> Sequence[layout.Prose]:
        return self.voice.say(self.explainer.strategy.template, self.variables())

    @property
    def title(self) -> str:
        return self.cases.names[self.row] or super().title

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.parts, self.row, self.explainer.strategy)

    @property
    def scorer(self) -> Scorer:
        return replace(self.explainer.scorer, output=int(self.parts.analysis.explained[self.row]))

    def at_a_glance(self) -> Sequence[layout.Block]:
        strategy, language = self.explainer.strategy, self.voice.language
        lines = [line for line in flattened(self.plan.tree()) if line["depth"] < strategy.depth]
        columns = [
            ["  " * line["depth"] + line["label"] for line in lines],
            [line["text"] or "" for line in lines],
            ["" if line["utility"] is None else language.percent(line["utility"]) for line in lines],
            [language.percent(line["share"]) for line in lines],
        ]
        bars = np.array([(line["length"], line["utility"] or 0) for line in lines])
        header = [language.label(key) for key in ("part", "value", "utility", "importance")]
        return [layout.Grid(header, columns, "<>>>", bars)] if strategy.numbers else []

    def html(self, figures: bool, key: bool = True) -> Markup:
        blocks, concept = self.blocks(), self.explainer.outline.concept
        inner = {block.about: block.text for block in blocks if block.about not in ("", concept)}
        top = [block for block in blocks if block.about not in inner]
        return pages.show(
            self.voice, "explanation", top, self.plan.tree(), inner, self.explainer.strategy.numbers, key
        )

    def plot(self, *along: str) -> "Figure":
        """Importance bars filled by utility or, given one or two criteria, the score along them."""
        from whyrank.telling import plots

        spec, row = self.voice.spec, self.cases.rows[self.row]
        if not along:
            return plots.bars(self.voice, self.title, list(flattened(self.plan.tree())))
        columns = [
            pick("criterion", name, {c.name: i for i, c in enumerate(spec.criteria)}) for name in along
        ]
        if len(set(columns)) != len(columns) or len(columns) > 2:
            raise WhyrankError("a plot goes along one criterion, or two different ones.")
        require_known(spec, row, but=columns)
        if len(columns) == 2:
            return plots.surface(self.voice, self.title, self.scorer, row, columns)
        ends = [
            float(end[self.row, columns[0]]) for end in (self.parts.analysis.low, self.parts.analysis.high)
        ]
        return plots.curve(self.voice, self.title, self.scorer, row, columns[0], ends)

    def variables(self) -> Data:
        """What a template is given."""
        voice, explainer, cases, analysis = self.voice, self.explainer, self.cases, self.parts.analysis
        outcome, outline, strategy = explainer.scorer.outcome, explainer.outline, explainer.strategy
        precedents = explainer.precedents
        inspection = precedents and precedents.inspection
        row, score = cases.rows[self.row], float(analysis.score[self.row])
        figures, plan = self.to_dict(), self.plan
        before = float(analysis.before_vetoes[self.row])
        terms = told(nearest_terms(outline.utility_terms, outcome.merit(np.array([score]))), 0)
        listed = row if cases.listed is None else cases.listed[self.row]
        changed = np.flatnonzero(~np.isclose(row, listed, rtol=0, atol=0, equal_nan=True))
        return figures | {
            "name": cases.names[self.row],
            "about": voice.outcome(outcome),
            "numbers": strategy.numbers,
            "order": strategy.order,
            "score_text": voice.score(outcome, score),
            "score_terms": [outline.utility_words[position] for position in terms],
            "before_text": voice.score(outcome, before),
            "range_text": [voice.score(outcome, end) for end in figures["score_range"]],
            "at_stake": voice.amount(outcome, stake)
            if (stake := np.ptp(figures["score_range"])) > outcome.tolerance
            else None,
            "class_text": voice.class_(outcome, int(analysis.predicted[self.row])),
            "explained_text": voice.class_(outcome, int(analysis.explained[self.row])),
            "tied": bool(cases.places and cases.places[self.row][2]),
            "supposed": cases.supposed,
            "changes": voice.changes(changed, listed, row),
            "unknown": [voice.noun(name) for name in figures["missing"]],
            "requirements": [
                voice.rule(veto, row) | {"state": STATES[state]}
                for veto, state in zip(explainer.scorer.vetoes, analysis.requirements[self.row], strict=True)
            ],
            "rules": voice.shaping(row),
            "deciding": voice.deciding(row),
            "focus": plan.part(outline.concept) if outline.concept else None,
            "levels": list(plan.levels(outline.concept)),
            "classes": bool(outcome.classes),
            "similar": precedents.worded(row, figures.get("similar", ())) if precedents else [],
            "bands": figures.get("bands"),
            "covering": inspection.worded_rule(figures["rule"]["position"])
            if inspection and figures["rule"]
            else None,
        }
