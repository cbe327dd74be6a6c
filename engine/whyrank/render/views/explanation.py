"""Why one alternative has the score, or the class, that it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from whyrank.arrays import Floats
from whyrank.render import html, layout
from whyrank.render.lexicon import Data
from whyrank.render.prose.plan import Plan
from whyrank.render.prose.rules import deciding_rule, shaping_rules, worded_requirements
from whyrank.render.prose.terms import told
from whyrank.render.view import View, flattened
from whyrank.render.views.explanations import dicts
from whyrank.render.views.inspection import worded_covering_rule
from whyrank.render.views.learning import worded_neighbour
from whyrank.results.explanation import Explanations, Profile
from whyrank.spec import Strategy
from whyrank.spec.terms import nearest_terms

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Profiler = Callable[[int, Floats, Sequence[str]], Profile]  # from an output, a row and criteria's names


@dataclass(frozen=True, eq=False, repr=False)
class ExplanationView(View[Explanations]):
    strategy: Strategy
    profiler: Profiler
    row: int = 0

    @property
    def values(self) -> Floats:
        return self.result.cases.cells.values[self.row]

    def to_dict(self) -> Data:
        return next(dicts(self.result, self.lexicon, slice(self.row, self.row + 1)))

    def records(self) -> dict[str, Sequence[Any]]:
        parts = list(flattened(self.to_dict()["parts"]))
        return {key: [part[key] for part in parts] for key in parts[0]}

    def blocks(self) -> Sequence[layout.Prose]:
        return self.lexicon.say(self.strategy.template, self.variables())

    @property
    def title(self) -> str:
        return self.result.cases.names[self.row] or super().title

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.lexicon, self.result.parts, self.row, self.values, self.strategy)

    def at_a_glance(self) -> Sequence[layout.Block]:
        strategy, language = self.strategy, self.lexicon.language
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

    def markup(self, figures: bool, key: bool = True) -> Markup:
        blocks, concept = self.blocks(), self.result.parts.outline.concept
        inner = {block.about: block.text for block in blocks if block.about not in ("", concept)}
        top = [block for block in blocks if block.about not in inner]
        return html.show(
            self.lexicon, "explanation", top, self.plan.tree(), inner, self.strategy.numbers, key
        )

    def plot(self, *along: str) -> "Figure":
        """Importance bars filled by utility or, given one or two criteria, the score along them."""
        from whyrank.render.plots import figures as plots

        if not along:
            return plots.bars(self.lexicon, self.title, list(flattened(self.plan.tree())))
        analysis = self.result.parts.analysis
        profile = self.profiler(int(analysis.explained[self.row]), self.values, along)
        if len(along) == 2:
            return plots.surface(self.lexicon, self.title, profile)
        ends = [float(end[self.row, profile.columns[0]]) for end in (analysis.low, analysis.high)]
        return plots.curve(self.lexicon, self.title, profile, ends)

    def variables(self) -> Data:
        """What a template is given."""
        lexicon, found, strategy, at, row = self.lexicon, self.result, self.strategy, self.row, self.values
        cases, analysis, outline = found.cases, found.parts.analysis, found.parts.outline
        outcome, figures, plan = outline.outcome, self.to_dict(), self.plan
        score, before = float(analysis.score[at]), float(analysis.before_vetoes[at])
        terms = told(nearest_terms(outline.utility_terms, outcome.merit(np.array([score]))), 0)
        neighbours, wiretap = (
            found.neighbours[at] if found.neighbours else (),
            found.wiretaps and found.wiretaps[at],
        )
        stake = np.ptp(figures["score_range"])
        return figures | {
            "name": cases.names[at],
            "about": lexicon.outcome(outcome),
            "numbers": strategy.numbers,
            "order": strategy.order,
            "score_text": lexicon.score(outcome, score),
            "score_terms": [plan.utility_words[position] for position in terms],
            "before_text": lexicon.score(outcome, before),
            "range_text": [lexicon.score(outcome, end) for end in figures["score_range"]],
            "at_stake": lexicon.amount(outcome, stake) if stake > outcome.tolerance else None,
            "class_text": lexicon.class_(outcome, int(analysis.predicted[at])),
            "explained_text": lexicon.class_(outcome, int(analysis.explained[at])),
            "tied": bool(cases.positions and cases.positions[at].tied),
            "supposed": cases.supposed,
            "changes": lexicon.supposing((cases.original or cases.cells).values[at], row),
            "clamped": lexicon.supposing(row, lexicon.spec.clamped(row)),
            "unknown": [lexicon.noun(name) for name in figures["missing"]],
            "requirements": worded_requirements(lexicon, outcome, found.requirements, at, row),
            "rules": shaping_rules(lexicon, outcome, found.trace, at, row),
            "deciding": deciding_rule(lexicon, outcome, found.trace, at, row),
            "focus": plan.part(outline.concept) if outline.concept else None,
            "levels": list(plan.levels(outline.concept)),
            "classes": bool(outcome.classes),
            "similar": [worded_neighbour(lexicon, outcome, row, neighbour) for neighbour in neighbours],
            "bands": figures.get("bands"),
            "covering": worded_covering_rule(lexicon, outcome, wiretap.rule, wiretap.coverage)
            if wiretap
            else None,
        }
