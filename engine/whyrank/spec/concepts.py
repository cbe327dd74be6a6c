"""Concepts: named groups of criteria and other concepts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from whyrank.spec.criteria import Criterion, Noun, Phrases

if TYPE_CHECKING:
    from whyrank.spec.rule_tables import RuleTable


@dataclass(frozen=True)
class Concept:
    """A graded concept has a `scale` of levels, and a `table` that gives its level from its parts."""

    name: str
    parts: tuple[str, ...]
    noun: Noun = Noun()
    phrases: Phrases = Phrases()
    scale: Criterion | None = None  # its labels, their words, `better` and `curve`, under its own name
    table: "RuleTable | None" = None
