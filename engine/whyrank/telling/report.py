"""The whole decision on one page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from whyrank.telling import layout, pages
from whyrank.telling.comparison import Comparison
from whyrank.telling.description import description
from whyrank.telling.explanation import Explanation
from whyrank.telling.improvement import Improvement
from whyrank.telling.inspection import Inspection
from whyrank.telling.ranking import Ranking
from whyrank.telling.told import Told
from whyrank.telling.training import Training
from whyrank.telling.voice import Data, Voice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OPEN_ROWS = 25  # of the ranking; the rest stand at the end of the page


@dataclass(frozen=True, eq=False, repr=False)
class Report(Told):
    voice: Voice
    ranking: Ranking
    winner: Explanation | None  # of a score; classes have none
    margin: Comparison | None
    improvements: Sequence[Improvement]
    explanations: Sequence[Explanation]  # of the top alternatives, in their order
    training: Training | None
    inspection: Inspection | None
    overview: Callable[[], "Figure"]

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
        def section(key: str, *told: Told | None) -> list[layout.Block]:
            blocks = [block for each in told if each is not None for block in each.blocks()]
            return [layout.Prose("heading", self.voice.language.label(key)), *blocks] if blocks else []

        return [
            *section("ranking", self.ranking),
            *section("first", self.winner),
            *section("margin", self.margin),
            *section("changes" if self.winner else "class_changes", *self.improvements),
            *section("alternatives", *self.explanations),
            layout.Prose("heading", self.voice.language.label("model")),
            *description(self.voice, self.ranking.scorer.outcome),
            *section("learning", self.training),
            *section("network", self.inspection),
        ]

    def html(self, figures: bool) -> Markup:
        (grid,) = self.ranking.blocks()
        winner = self.winner.blocks() if self.winner else []
        standing = [*winner[:1], *(self.margin.blocks()[:1] if self.margin else [])]
        content = {
            "summary": standing,
            "ranking": grid,
            "open_rows": OPEN_ROWS if len(self.ranking) > OPEN_ROWS + 5 else len(self.ranking),
            "winner": winner[1:],
            "margin": self.margin and self.margin.html(figures),
            "improvements": [improvement.blocks() for improvement in self.improvements],
            "explanations": [explanation.html(figures, key=False) for explanation in self.explanations],
            "overview": pages.embedded(self.overview()) if figures and len(self.ranking) > 1 else None,
            "model": description(self.voice, self.ranking.scorer.outcome),
            "training": self.training and self.training.blocks(),
            "inspection": self.inspection and self.inspection.html(figures),
        }
        return pages.show(self.voice, "report", content)
