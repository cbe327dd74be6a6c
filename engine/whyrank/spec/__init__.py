"""What a model declares, as immutable values. This stage imports no other."""

from whyrank.spec.concepts import Concept
from whyrank.spec.criteria import Criterion, Noun, Phrases
from whyrank.spec.outcomes import Outcome
from whyrank.spec.preferences import ClassRules, External, Grade, Learning, PaperInka, Preference, Weights
from whyrank.spec.sources import Source
from whyrank.spec.spec import Spec
from whyrank.spec.strategies import Strategy
from whyrank.spec.terms import Term

__all__ = [
    "ClassRules",
    "Concept",
    "Criterion",
    "External",
    "Grade",
    "Learning",
    "Noun",
    "Outcome",
    "PaperInka",
    "Phrases",
    "Preference",
    "Source",
    "Spec",
    "Strategy",
    "Term",
    "Weights",
]
