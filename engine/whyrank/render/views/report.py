"""The whole decision on one page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from whyrank.render import html, layout
from whyrank.render.lexicon import Data
from whyrank.render.view import View
from whyrank.render.views.comparison import ComparisonView
from whyrank.render.views.description import description
from whyrank.render.views.explanation import ExplanationView, Profiler
from whyrank.render.views.improvement import ImprovementView
from whyrank.render.views.inspection import InspectionView
from whyrank.render.views.learning import TrainingView
from whyrank.render.views.ranking import RankingView
from whyrank.results.report import Report
from whyrank.spec import Strategy
from whyrank.spec.rules import ALWAYS
from whyrank.spec.strategies import EVERY_LEVEL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OPEN_ROWS = 25  # of the ranking; the rest stand at the end of the page


@dataclass(frozen=True, eq=False, repr=False)
class ReportView(View[Report]):
    strategy: Strategy
    profiler: Profiler
    overview: Callable[[], "Figure"]  # it is slow, and only a page shows it

    @cached_property
    def ranking(self) -> RankingView:
        return RankingView(self.result.ranking, self.lexicon)

    @cached_property
    def winner(self) -> ExplanationView | None:
        """Of a score; classes have none."""
        first = ExplanationView(self.result.explanations, self.lexicon, self.strategy, self.profiler)
        return None if self.result.ranking.outcome.classes else first

    @cached_property
    def explanations(self) -> list[ExplanationView]:
        found, in_full = self.result.explanations, replace(self.strategy, depth=EVERY_LEVEL, opened=ALWAYS)
        return [
            ExplanationView(found, self.lexicon, in_full, self.profiler, row)
            for row in range(len(found.remote))
        ]

    @cached_property
    def margin(self) -> ComparisonView | None:
        return ComparisonView(self.result.margin, self.lexicon, self.strategy) if self.result.margin else None

    @cached_property
    def improvements(self) -> list[ImprovementView]:
        return [ImprovementView(found, self.lexicon) for found in self.result.improvements]

    @cached_property
    def training(self) -> TrainingView | None:
        return TrainingView(self.result.training, self.lexicon) if self.result.training else None

    @cached_property
    def inspection(self) -> InspectionView | None:
        return InspectionView(self.result.inspection, self.lexicon) if self.result.inspection else None

    def to_dict(self) -> Data:
        single = {"margin": self.margin, "training": self.training, "inspection": self.inspection}
        return (
            self.ranking.to_dict()
            | {"explanations": [explanation.to_dict() for explanation in self.explanations]}
            | {"improvements": [improvement.to_dict() for improvement in self.improvements]}
            | {key: told and told.to_dict() for key, told in single.items()}
        )

    def records(self) -> dict[str, Sequence[Any]]:
        return self.ranking.records()

    def blocks(self) -> Sequence[layout.Block]:
        def section(key: str, *told: View[Any] | None) -> list[layout.Block]:
            blocks = [block for each in told if each is not None for block in each.blocks()]
            return [layout.Prose("heading", self.lexicon.language.label(key)), *blocks] if blocks else []

        return [
            *section("ranking", self.ranking),
            *section("first", self.winner),
            *section("margin", self.margin),
            *section("changes" if self.winner else "class_changes", *self.improvements),
            *section("alternatives", *self.explanations),
            layout.Prose("heading", self.lexicon.language.label("model")),
            *description(self.lexicon, self.result.ranking.outcome),
            *section("learning", self.training),
            *section("network", self.inspection),
        ]

    def markup(self, figures: bool) -> Markup:
        (grid,) = self.ranking.blocks()
        winner = self.winner.blocks() if self.winner else []
        standing = [*winner[:1], *(self.margin.blocks()[:1] if self.margin else [])]
        content = {
            "summary": standing,
            "ranking": grid,
            "open_rows": OPEN_ROWS if len(self.ranking) > OPEN_ROWS + 5 else len(self.ranking),
            "winner": winner[1:],
            "margin": self.margin and self.margin.markup(figures),
            "improvements": [improvement.blocks() for improvement in self.improvements],
            "explanations": [explanation.markup(figures, key=False) for explanation in self.explanations],
            "overview": html.embedded(self.overview()) if figures and len(self.ranking) > 1 else None,
            "model": description(self.lexicon, self.result.ranking.outcome),
            "training": self.training and self.training.blocks(),
            "inspection": self.inspection and self.inspection.markup(figures),
        }
        return html.show(self.lexicon, "report", content)
