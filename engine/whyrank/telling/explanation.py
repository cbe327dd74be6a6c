"""Why one alternative has the score, or the class, that it has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from whyrank.analysis.scoring import Scorer, require_known
from whyrank.errors import WhyrankError
from whyrank.spec.spec import pick
from whyrank.telling import layout, pages
from whyrank.telling.explainer import STATES, Cases, Explainer
from whyrank.telling.parts import Parts, flattened
from whyrank.telling.plan import Plan
from whyrank.telling.rules import deciding_rule, shaping_rules, worded_requirement
from whyrank.telling.terms import nearest_terms, told
from whyrank.telling.told import Told
from whyrank.telling.voice import Data, Voice

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
        counted = voice.spec.clamped(row)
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
            "changes": voice.supposing(listed, row),
            "clamped": voice.supposing(row, counted),
            "unknown": [voice.noun(name) for name in figures["missing"]],
            "requirements": [
                worded_requirement(voice, veto, row, STATES[state])
                for veto, state in zip(explainer.scorer.vetoes, analysis.requirements[self.row], strict=True)
            ],
            "rules": shaping_rules(voice, row),
            "deciding": deciding_rule(voice, counted),
            "focus": plan.part(outline.concept) if outline.concept else None,
            "levels": list(plan.levels(outline.concept)),
            "classes": bool(outcome.classes),
            "similar": precedents.worded(row, figures.get("similar", ())) if precedents else [],
            "bands": figures.get("bands"),
            "covering": inspection.worded_rule(figures["rule"]["position"])
            if inspection and figures["rule"]
            else None,
        }


def explanations(explainer: Explainer, cases: Cases) -> list[Explanation]:
    parts = explainer.parts(cases)
    return [
        Explanation(explainer.outline.voice, explainer, cases, parts, row) for row in range(len(cases.rows))
    ]


def written(explainer: Explainer, format: str, cases: Cases) -> str:
    if format in ("csv", "json"):
        return explainer.written(cases, format)
    return "".join(f"{explanation.render(format)}\n\n" for explanation in explanations(explainer, cases))
