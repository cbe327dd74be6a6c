"""Reasons, importance and curves over a whole table."""

from whyrank.analysis.population.conditional_curves import curves
from whyrank.analysis.population.mean_importance import importance
from whyrank.analysis.population.reason_codes import goal_of, reasons

__all__ = ["curves", "goal_of", "importance", "reasons"]
