"""A report's figures, its text and its page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from markupsafe import Markup

from whyrank.render import html, layout
from whyrank.render.lexicon import Data
from whyrank.render.view import View
from whyrank.render.views.comparison import ComparisonView
from whyrank.render.views.consensus import ConsensusView
from whyrank.render.views.explanation import ExplanationView, Profiler
from whyrank.render.views.firmness import FirmnessView
from whyrank.render.views.improvement import ImprovementView
from whyrank.render.views.learned.examples import TrainingView
from whyrank.render.views.learned.inspection import InspectionView
from whyrank.render.views.ranking import RankingView
from whyrank.render.views.report.sections import Sections
from whyrank.render.views.report.summary import Summary, summary
from whyrank.results.report import Report
from whyrank.spec import Strategy
from whyrank.spec.rules import ALWAYS
from whyrank.spec.strategies import EVERY_LEVEL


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

    @property
    def margin(self) -> ComparisonView | None:
        return ComparisonView(self.result.margin, self.lexicon, self.strategy) if self.result.margin else None

    def to_dict(self) -> Data:
        found, lexicon = self.result, self.lexicon
        single: dict[str, View[Any] | None] = {
            "margin": self.margin,
            "firmness": FirmnessView(found.robustness.firmness, lexicon) if found.robustness else None,
            "consensus": ConsensusView(found.consensus, lexicon) if found.consensus else None,
            "training": TrainingView(found.training, lexicon) if found.training else None,
            "inspection": InspectionView(found.inspection, lexicon) if found.inspection else None,
        }
        return (
            self.ranking.to_dict()
            | {"explanations": [explanation.to_dict() for explanation in self.explanations]}
            | {"improvements": [ImprovementView(i, lexicon).to_dict() for i in found.improvements.values()]}
            | {key: told and told.to_dict() for key, told in single.items()}
        )

    def records(self) -> dict[str, Sequence[Any]]:
        return self.ranking.records()

    @cached_property
    def summary(self) -> Summary:
        return summary(self.lexicon, self.result, self.strategy.numbers, self.explanations[0].reason())

    def blocks(self) -> Sequence[layout.Block]:
        head = self.summary
        texts = filter(None, [head.caution, head.why, head.verdict, *head.asides])
        blocks: list[layout.Block] = [layout.Prose("heading", head.title)]
        blocks += [*(layout.Prose("paragraph", text) for text in texts), *filter(None, [head.classes])]
        for key, section in self._sections(page=False, figures=False).items():
            blocks += [layout.Prose("heading", self.lexicon.language.label(key)), *section]
        return blocks

    def markup(self, figures: bool) -> Markup:
        return html.show(self.lexicon, "report", self.summary, self._sections(page=True, figures=figures))

    def _sections(self, page: bool, figures: bool) -> dict[str, Sequence[Any]]:
        return Sections(self.result, self.lexicon, self.strategy, self.explanations, page, figures).by_title()
