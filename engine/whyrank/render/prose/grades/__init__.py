"""What is said of grades from rule tables."""

from whyrank.render.prose.grades.comparison import GradedPair, grade_comparison, grade_effects
from whyrank.render.prose.grades.explanation import grade_explanation
from whyrank.render.prose.grades.levels import Graded
from whyrank.render.prose.grades.tables import table_texts

__all__ = ["Graded", "GradedPair", "grade_comparison", "grade_effects", "grade_explanation", "table_texts"]
