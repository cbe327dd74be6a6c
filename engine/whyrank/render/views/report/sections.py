"""What a report tells after its first screen, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from markupsafe import Markup

from whyrank.arrays import Ints
from whyrank.render import charts, html, layout
from whyrank.render.charts import Chart
from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.render.prose.references import amount
from whyrank.render.view import View
from whyrank.render.views.comparison import ComparisonView
from whyrank.render.views.consensus import ConsensusView
from whyrank.render.views.description import description
from whyrank.render.views.explanation import ExplanationView
from whyrank.render.views.firmness import FirmnessView
from whyrank.render.views.improvement import ImprovementView
from whyrank.render.views.learned.examples import TrainingView
from whyrank.render.views.learned.inspection import InspectionView
from whyrank.render.views.report.classes import rules
from whyrank.render.views.report.marks import marks, moderation
from whyrank.render.views.report.ranking import order_of, page_chart, plain_chart
from whyrank.render.views.robustness import RobustnessView
from whyrank.results.report import OPEN_ROWS, Report
from whyrank.spec import Grade, Strategy

MOST_LISTED = 10_000  # rows of the ranking on a page

Items = Sequence[Any]  # blocks and, on a page, markup among them


@dataclass(frozen=True, eq=False)
class Sections:
    found: Report
    lexicon: Lexicon
    strategy: Strategy
    explanations: Sequence[ExplanationView]  # in full
    page: bool
    figures: bool

    def by_title(self) -> dict[str, Items]:
        """Those that have anything to tell, by the key of their titles."""
        found, lexicon, numbers = self.found, self.lexicon, self.strategy.numbers
        outcome, firm = found.ranking.outcome, found.robustness and found.robustness.firmness
        won, top, rest = firm and firm.winner is not None and not firm.contenders, *self._split()
        views = found.consensus and ConsensusView(found.consensus, lexicon, numbers, OPEN_ROWS)
        examined = found.inspection if self._detailed else None
        sections = {
            "rules": rules(lexicon, found),
            "grades" if outcome.ordered else "classes" if outcome.classes else "ranking": self._top(
                top, rest
            ),
            "first": replace(self.explanations[0], strategy=self.strategy).blocks() if won else [],
            "margin": self._told(ComparisonView(found.margin, lexicon, self.strategy))
            if won and found.margin
            else [],
            "changes": self._changes(),
            "views": views.details() if views else [],
            "alternatives": self._alternatives(),
            "evaluators": moderation(lexicon, found.ranking.table) if numbers else [],
            "model": description(lexicon, outcome, numbers),
            "learning": self._learning() if numbers else [],
            "network": self._told(InspectionView(examined, lexicon)) if examined else [],
            "appendix" if len(top) else "everyone": self._rest(rest),
        }
        return {key: items for key, items in sections.items() if items}

    @property
    def _detailed(self) -> bool:
        """Only then are a network's workings told."""
        return self.strategy.numbers and self.strategy.template == "detailed"

    def _told(self, view: View[Any]) -> Items:
        return [view.markup(self.figures)] if self.page else view.blocks()

    def _key(self, key: str, **counts: int) -> layout.Prose:
        language = self.lexicon.language
        text = language.label(key, **{name: language.number(count) for name, count in counts.items()})
        return layout.Prose("key" if self.page else "paragraph", text)

    def _paragraph(self, message: Message) -> Items:
        return [layout.Prose("paragraph", self.lexicon.words(message))]

    def _split(self) -> tuple[Ints, Ints]:
        """The rows that come first, and those that come last, as all of a long list of classes does."""
        order = order_of(self.found)
        if self.found.classification and len(order) > OPEN_ROWS:
            return order[:0], order
        return (order[:OPEN_ROWS], order[OPEN_ROWS:]) if self.page else (order, order[:0])

    def _ranking(self, rows: Ints) -> Chart:
        arguments = self.lexicon, self.found, rows, self.strategy.numbers
        note = self.lexicon.language.label("note")
        return page_chart(*arguments) if self.page else plain_chart(*arguments).with_notes(note)

    def _top(self, top: Ints, rest: Ints) -> Items:
        if not len(top):
            return []
        chart = self._ranking(top)
        ranged = self.page and chart.spans is not None and np.isnan(self.found.ranking.scores[top]).any()
        return [
            chart,
            *([self._key("ranges_key")] if ranged and not self.found.classification else []),
            *([self._key("rest", count=len(rest))] if len(rest) else []),
        ]

    def _rest(self, rest: Ints) -> Items:
        total = len(self.found.ranking.table.rows)
        if not (self.page and total > MOST_LISTED):
            return [self._ranking(rest)] if len(rest) else []
        return [
            self._ranking(rest[: MOST_LISTED - total]),
            self._key("first_of", shown=MOST_LISTED, count=total),
        ]

    def _changes(self) -> Items:
        """What would change first place: the nearest rival's values, the uncertain cells and the weights."""
        if not (found := self.found.robustness):
            return []
        rivals = [row for row in found.firmness.contenders or self.found.told if row != found.firmness.winner]
        details = RobustnessView(found, self.lexicon).details() if self.strategy.numbers else []
        return [*(self._way(rivals[0]) if rivals else []), *details]

    def _way(self, row: int) -> Items:
        """What would change the result for one alternative."""
        lexicon, table, numbers = self.lexicon, self.found.ranking.table, self.strategy.numbers
        firm = self.found.robustness and self.found.robustness.firmness
        if firm and row in firm.contenders:
            columns = np.flatnonzero(np.isnan(table.rows[row])).tolist()
            nouns = [lexicon.noun(lexicon.spec.criteria[column].name) for column in columns]
            kind = "report_contender" if nouns else "report_contender_widely"
            return self._paragraph(Message(kind, name=table.names[row], nouns=nouns))
        if firm and row == firm.winner:
            return self._paragraph(FirmnessView(firm, lexicon, numbers).verdict())
        if not (way := self.found.improvements.get(row)):
            return []
        if numbers and (way.rival or not firm):
            # The text of a table's grade already ends with the single changes that would raise it.
            told = isinstance(way.outcome.preference, Grade) and self.strategy.template in (
                "report",
                "detailed",
            )
            return (
                []
                if told and way.reached and len(way.changed) == 1
                else ImprovementView(way, lexicon).blocks()
            )
        cells = lexicon.changes(way.changed, *way.rows)
        changes = [Message("report_change" if numbers else "report_part", cell=cell) for cell in cells]
        kind = "report_overtake" if way.rival else "report_qualify" if firm else "report_be_classed"
        goal = Message(kind, rival=way.rival, word=lexicon.class_(way.outcome, way.output))
        kind = "report_needs" if way.reached and cells else "report_no_way"
        return self._paragraph(Message(kind, name=table.names[row], goal=goal, changes=changes))

    def _alternatives(self) -> Items:
        found, lexicon, numbers = self.found, self.lexicon, self.strategy.numbers
        table, items = found.ranking.table, list[Any]()
        if len(found.told) < len(table.rows):
            key = "of_every_class" if found.classification else "told_of"
            items.append(self._key(key, shown=len(found.told), count=len(table.rows)))
        barred = self.page and numbers and not isinstance(found.ranking.outcome.preference, Grade)
        if barred:
            in_points = any(part["points"] for part in self.explanations[0].plan.tree())
            items.append(self._key("points_key" if in_points else "bars_key"))
        heads = plain_chart(lexicon, found, np.array(found.told), numbers)
        for at, (row, explanation) in enumerate(zip(found.told, self.explanations, strict=True)):
            way, given = self._way(row), marks(lexicon, table, row) if numbers else []
            if self.page:
                cells, body = (
                    [column[at].strip() for column in heads.columns],
                    explanation.markup(False, False),
                )
                items.append(html.show(lexicon, "alternative", at + 1, cells, heads.head, body, way, given))
            else:
                items += [layout.Prose("heading", table.names[row]), *explanation.blocks(), *way, *given]
        return [
            *items,
            *([self._overview()] if barred and self.figures and len(found.survey.sampled) > 1 else []),
        ]

    def _overview(self) -> Markup:
        survey, ranking, analysis = self.found.survey, self.found.ranking, self.found.survey.parts.analysis
        figures = analysis.importance[survey.sampled], analysis.utility[survey.sampled]
        strips = charts.overview(self.lexicon, analysis.nodes, *figures)
        return html.show(
            self.lexicon, "overview", strips, self.lexicon.class_(ranking.outcome, ranking.output)
        )

    def _learning(self) -> Items:
        """In one plain sentence, where it learned from scores or classes alone."""
        training, outcome, lexicon = self.found.training, self.found.ranking.outcome, self.lexicon
        if not training:
            return []
        fitted = training.assessments.get(outcome.name)
        if (
            self._detailed
            or not fitted
            or fitted.error is None
            or training.choices
            or outcome.name in training.ranks
        ):
            return TrainingView(training, lexicon).blocks()
        count = len(training.examples.complete.rows)
        if outcome.classes:
            share = lexicon.language.percent(fitted.error)
            return self._paragraph(Message("report_learned_classes", count=count, error=share))
        return self._paragraph(
            Message("report_learned", count=count, error=amount(lexicon, outcome, fitted.error))
        )
