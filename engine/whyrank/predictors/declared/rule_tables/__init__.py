"""Concepts whose levels come from rule tables."""

from whyrank.predictors.declared.rule_tables.grading import Grading
from whyrank.predictors.declared.rule_tables.graph import TableGraph
from whyrank.predictors.declared.rule_tables.reasons import grades_of

__all__ = ["Grading", "TableGraph", "grades_of"]
