"""The whole decision on one page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from markupsafe import Markup

from whyrank.arrays import Ints
from whyrank.render import charts, html, layout
from whyrank.render.charts import Chart
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Data
from whyrank.render.messages import Message
from whyrank.render.prose.references import amount
from whyrank.render.view import View
from whyrank.render.views.comparison import ComparisonView
from whyrank.render.views.consensus import ConsensusView
from whyrank.render.views.description import class_rules, description
from whyrank.render.views.explanation import ExplanationView, Profiler
from whyrank.render.views.firmness import FirmnessView
from whyrank.render.views.improvement import ImprovementView
from whyrank.render.views.inspection import InspectionView
from whyrank.render.views.learning import TrainingView
from whyrank.render.views.marks import marks, moderation
from whyrank.render.views.ranking import RankingView
from whyrank.render.views.robustness import RobustnessView
from whyrank.render.views.summary import Summary, glance, summary
from whyrank.results.report import OPEN_ROWS, Report
from whyrank.spec import ClassRules, External, Grade, Strategy
from whyrank.spec.rules import ALWAYS
from whyrank.spec.strategies import EVERY_LEVEL

MOST_LISTED = 10_000  # rows of the ranking on a page

Blocks = Sequence[layout.Block]


@dataclass(frozen=True, eq=False, repr=False)
class ReportView(View[Report]):
    strategy: Strategy
    profiler: Profiler

    @cached_property
    def ranking(self) -> RankingView:
        return RankingView(self.result.ranking, self.lexicon)

    @cached_property
    def explanations(self) -> list[ExplanationView]:
        found, in_full = self.result.explanations, replace(self.strategy, depth=EVERY_LEVEL, opened=ALWAYS)
        return [
            ExplanationView(found, self.lexicon, in_full, self.profiler, at)
            for at in range(len(self.result.told))
        ]

    @cached_property
    def margin(self) -> ComparisonView | None:
        return ComparisonView(self.result.margin, self.lexicon, self.strategy) if self.result.margin else None

    @cached_property
    def robustness(self) -> RobustnessView | None:
        return RobustnessView(self.result.robustness, self.lexicon) if self.result.robustness else None

    @cached_property
    def consensus(self) -> ConsensusView | None:
        found = self.result.consensus
        return ConsensusView(found, self.lexicon, self.strategy.numbers, OPEN_ROWS) if found else None

    @cached_property
    def training(self) -> TrainingView | None:
        return TrainingView(self.result.training, self.lexicon) if self.result.training else None

    @cached_property
    def inspection(self) -> InspectionView | None:
        return InspectionView(self.result.inspection, self.lexicon) if self.result.inspection else None

    def to_dict(self) -> Data:
        improvements = (ImprovementView(found, self.lexicon) for found in self.result.improvements.values())
        single: dict[str, View[Any] | None] = {
            "margin": self.margin,
            "firmness": self.robustness and self.robustness.firmness,
            "consensus": self.consensus,
            "training": self.training,
            "inspection": self.inspection,
        }
        return (
            self.ranking.to_dict()
            | {"explanations": [explanation.to_dict() for explanation in self.explanations]}
            | {"improvements": [improvement.to_dict() for improvement in improvements]}
            | {key: told and told.to_dict() for key, told in single.items()}
        )

    def records(self) -> dict[str, Sequence[Any]]:
        return self.ranking.records()

    def blocks(self) -> Blocks:
        head, label = self.summary, self.lexicon.language.label
        texts = filter(None, [*head.cautions, *head.paragraphs[:1], head.verdict, *head.paragraphs[1:]])
        blocks: list[layout.Block] = [
            layout.Prose("heading", head.title),
            *(layout.Prose("paragraph", t) for t in texts),
        ]
        blocks += [head.classes] if head.classes else []
        for key, section in self._sections(page=False, figures=False):
            blocks += [layout.Prose("heading", label(key)), *section]
        return blocks

    def markup(self, figures: bool) -> Markup:
        return html.show(self.lexicon, "report", self.summary, dict(self._sections(True, figures)))

    @cached_property
    def summary(self) -> Summary:
        return summary(self.lexicon, self.result, self.strategy.numbers, self.explanations[0].reason())

    def _sections(self, page: bool, figures: bool) -> Iterator[tuple[str, list[Any]]]:
        """Each with the key of its title. On a `page`, markup stands among the blocks."""
        found, lexicon, numbers = self.result, self.lexicon, self.strategy.numbers
        classes, order = found.classification is not None, self._order()
        top = (
            order[:OPEN_ROWS]
            if page and (not classes or len(order) <= OPEN_ROWS)
            else order[: 0 if page else None]
        )
        rest = order[len(top) : MOST_LISTED if page else None]

        def told(view: View[Any] | None) -> list[Any]:
            return [] if view is None else [view.markup(figures)] if page else list(view.blocks())

        def remark(wanted: bool, key: str, **counts: int) -> list[layout.Prose]:
            blanks = {name: lexicon.language.number(count) for name, count in counts.items()}
            return [
                layout.Prose("key" if page else "paragraph", lexicon.language.label(key, **blanks))
            ] * wanted

        firm = found.robustness and found.robustness.firmness
        won = bool(firm and firm.winner is not None and not firm.contenders)
        first = ExplanationView(found.explanations, lexicon, self.strategy, self.profiler)
        graded = isinstance(found.ranking.outcome.preference, Grade)
        in_points = any(part.get("points") for part in first.plan.tree())
        examined = numbers and self.strategy.template == "detailed"
        sections: dict[str, list[Any]] = {
            "rules": self._rules(),
            ("grades" if found.ranking.outcome.ordered else "classes") if classes else "ranking": [
                self._ranking(top, page),
                *remark(
                    bool(np.isnan(found.ranking.table.rows[top]).any()) and page and numbers and not classes,
                    "ranges_key",
                ),
                *remark(bool(len(rest)), "rest", count=len(order) - len(top)),
            ][: None if len(top) else 0],
            "first": [*first.blocks()] if won else [],
            "margin": told(self.margin) if won else [],
            "changes": self._changes(),
            "views": self.consensus.details() if self.consensus else [],
            "alternatives": [
                *remark(
                    len(found.told) < len(order),
                    "of_every_class" if classes else "told_of",
                    shown=len(found.told),
                    count=len(order),
                ),
                *remark(page and numbers and not graded, "points_key" if in_points else "bars_key"),
                *(block for at in range(len(found.told)) for block in self._alternative(at, page)),
                *(
                    [self._overview()]
                    if figures and numbers and not graded and len(found.survey.sampled) > 1
                    else []
                ),
            ],
            "evaluators": moderation(lexicon, found.ranking.table) if numbers else [],
            "model": description(lexicon, found.ranking.outcome, numbers),
            "learning": (told(self.training) if examined else self._learning()) if numbers else [],
            "network": told(self.inspection) if examined else [],
            "appendix" if len(top) else "everyone": [
                self._ranking(rest, page),
                *remark(len(order) > MOST_LISTED, "first_of", shown=MOST_LISTED, count=len(order)),
            ][: None if len(rest) else 0],
        }
        return ((key, blocks) for key, blocks in sections.items() if blocks)

    def _order(self) -> Ints:
        """The ranking, with the members of each class together."""
        ranking, order = self.result.ranking, self.result.ranking.standings.order
        if ranking.classes is None or ranking.outcome.ordered:
            return order
        _, firsts, which = np.unique(ranking.classes[order], return_index=True, return_inverse=True)
        return order[np.argsort(firsts[which], kind="stable")]

    def _line(self, rows: Ints) -> Chart:
        """The ranking of these rows. Classes have no ranks, and only an outside model's degree says much."""
        outcome, numbers = self.result.ranking.outcome, self.strategy.numbers
        if not outcome.classes:
            return self.ranking.chart(rows, numbers)
        return self.ranking.chart(rows, numbers, ranks=False, scores=isinstance(outcome.preference, External))

    def _ranking(self, rows: Ints, page: bool) -> Chart:
        """On a page, with links and with each one's top parts at a glance."""
        chart, survey, lexicon = self._line(rows), self.result.survey, self.lexicon
        if not page:
            return chart.with_notes(lexicon.language.label("note"))
        numbers = {row: number for number, row in enumerate(self.result.told, 1)}
        chart = replace(chart, links=[numbers.get(row) for row in rows.tolist()])
        header, columns = list(chart.header), list(chart.columns)
        tones: list[Sequence[str]] = [()] * len(columns)
        for name, cells in glance(lexicon, survey, rows.tolist()).items():
            header.append(capital(lexicon.noun(name)["label"]))
            columns.append([word for word, _ in cells])
            tones.append(tuple(f"glance {side}" for _, side in cells))
        align = chart.align.ljust(len(columns), "<")
        return replace(chart, header=header, columns=columns, align=align, tones=tones)

    def _rules(self) -> list[layout.Block]:
        """Those that give the classes: the model's own, or the ones extracted from its network."""
        found, lexicon, outcome = self.result, self.lexicon, self.result.ranking.outcome
        if isinstance(outcome.preference, ClassRules) and found.classification:
            assert found.classification.decided is not None
            return [
                *class_rules(
                    lexicon, outcome, outcome.preference.rules, found.classification.decided.tolist()
                )
            ]
        if not (drawn := found.inspection):
            return []
        share = lexicon.language.percent(drawn.fidelity_examples, True)
        origin = Message(
            "report_extracted", count=len(drawn.classes), share=share, all=drawn.fidelity_examples == 1
        )
        return [
            layout.Prose("paragraph", lexicon.words(origin)),
            *class_rules(lexicon, outcome, drawn.rules, drawn.coverage),
        ]

    def _changes(self) -> list[layout.Block]:
        """What would change first place: the weights, the uncertain cells, and the nearest rival's values."""
        if not self.robustness:
            return []
        firm, told = self.robustness.result.firmness, self.result.told
        rivals = [row for row in firm.contenders or told if row != firm.winner][:1]
        details = self.robustness.details() if self.strategy.numbers else []
        return [*(block for row in rivals for block in self._way(row)), *details]

    def _way(self, row: int) -> Blocks:
        """What would change the result for one alternative."""
        found, lexicon, name = (
            self.result.improvements.get(row),
            self.lexicon,
            self.result.ranking.table.names[row],
        )
        firm = self.result.robustness and self.result.robustness.firmness
        if firm and row in firm.contenders:
            columns = np.flatnonzero(np.isnan(firm.ranking.table.rows[row])).tolist()
            nouns = [lexicon.noun(lexicon.spec.criteria[column].name) for column in columns]
            message = Message("report_hopeful" if nouns else "report_hopeful_widely", name=name, nouns=nouns)
        elif firm and row == firm.winner:
            message = FirmnessView(firm, lexicon, self.strategy.numbers).verdict()
        elif not found:
            return []
        elif self.strategy.numbers and not (firm and not firm.leaders):
            return ImprovementView(found, lexicon).blocks()
        else:
            cells = lexicon.changes(found.changed, *found.rows)
            changes = [
                Message("report_change" if self.strategy.numbers else "report_part", cell=c) for c in cells
            ]
            goal = "overtake" if found.rival else "qualify" if firm else "be_classed"
            message = Message(
                "report_needs" if found.reached and cells else "report_no_way",
                name=name,
                goal=Message(
                    f"report_{goal}", rival=found.rival, word=lexicon.class_(found.outcome, found.output)
                ),
                changes=changes,
            )
        return [layout.Prose("paragraph", lexicon.words(message))]

    def _alternative(self, at: int, page: bool) -> list[Any]:
        row, explanation, table = self.result.told[at], self.explanations[at], self.result.ranking.table
        way, given = self._way(row), marks(self.lexicon, table, row) if self.strategy.numbers else []
        if not page:
            return [layout.Prose("heading", table.names[row]), *explanation.blocks(), *way, *given]
        line = self._told_lines
        cells = [column[at].strip() for column in line.columns]
        body = explanation.markup(False, key=False)
        return [html.show(self.lexicon, "alternative", at + 1, cells, line.head, body, way, given)]

    @cached_property
    def _told_lines(self) -> Chart:
        return self._line(np.array(self.result.told))

    def _overview(self) -> Markup:
        survey, ranking = self.result.survey, self.result.ranking
        analysis = survey.parts.analysis
        figures = (figure[survey.sampled] for figure in (analysis.importance, analysis.utility))
        strips = charts.overview(self.lexicon, analysis.nodes, *figures)
        return html.show(
            self.lexicon, "overview", strips, self.lexicon.class_(ranking.outcome, ranking.output)
        )

    def _learning(self) -> list[layout.Block]:
        """In plain words. The `detailed` strategy has the whole account of the training."""
        training, outcome, lexicon = self.result.training, self.result.ranking.outcome, self.lexicon
        if not training or not (fitted := training.assessments.get(outcome.name)):
            return []
        if fitted.error is None or training.choices or outcome.name in training.ranks:
            return list(self.training.blocks()) if self.training else []
        error = (
            lexicon.language.percent(fitted.error)
            if outcome.classes
            else amount(lexicon, outcome, fitted.error)
        )
        kind = "report_learned_classes" if outcome.classes else "report_learned"
        return [
            layout.Prose(
                "paragraph",
                lexicon.words(Message(kind, count=len(training.examples.complete.rows), error=error)),
            )
        ]
