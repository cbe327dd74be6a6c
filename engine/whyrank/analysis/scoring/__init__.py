"""Scores, requirements and classes, for cells that may be sets of values."""

from whyrank.analysis.scoring.ranges import Evaluation
from whyrank.analysis.scoring.scorer import Scorer, require_known

__all__ = ["Evaluation", "Scorer", "require_known"]
