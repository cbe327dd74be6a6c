"""What a model declares, as immutable values. This stage imports no other."""

from whyrank.spec.criteria import Concept, Criterion, Noun, Outcome
from whyrank.spec.learning import Learning, PaperInka
from whyrank.spec.sources import Source
from whyrank.spec.spec import Spec
from whyrank.spec.strategies import Strategy
from whyrank.spec.terms import Term

__all__ = [
    "Concept",
    "Criterion",
    "Learning",
    "Noun",
    "Outcome",
    "PaperInka",
    "Source",
    "Spec",
    "Strategy",
    "Term",
]
