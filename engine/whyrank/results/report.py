"""The whole decision."""

from dataclasses import dataclass

from whyrank.results.comparison import Comparison
from whyrank.results.explanation import Explanations
from whyrank.results.improvement import Improvement
from whyrank.results.inspection import Inspection
from whyrank.results.learning import Training
from whyrank.results.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Report:
    ranking: Ranking
    explanations: Explanations  # of the top alternatives, in their order
    margin: Comparison | None  # between the first two, of a score
    improvements: tuple[Improvement, ...]
    training: Training | None
    inspection: Inspection | None
