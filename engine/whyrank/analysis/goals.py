"""What an improvement must reach, as a margin that is 0 or more once it has."""

import numpy as np

from whyrank.analysis.scoring import Scorer
from whyrank.arrays import TOLERANCE, Floats
from whyrank.search.counterfactual import Margin
from whyrank.spec.rules import And, ClassRule, Condition, Not, Or, holds


def reaching(scorer: Scorer, score: float, beyond: bool = False) -> Margin:
    """A score, or with `beyond` anything better than it, with every requirement met."""
    outcome = scorer.outcome
    needed = outcome.merit(np.array(score)) + (2 * TOLERANCE if beyond else -TOLERANCE / 1000)

    def margin(rows: Floats) -> Floats:
        failing = sum(_changes(veto.condition, rows, False) for veto in scorer.vetoes)
        return outcome.merit(scorer.before_vetoes(rows)) - needed - 2 * failing

    return margin


def belonging(scorer: Scorer) -> Margin:
    """The scorer's class."""
    rules = [rule for rule in scorer.outcome.rules if isinstance(rule, ClassRule)]

    def margin(rows: Floats) -> Floats:
        degrees = scorer.predict(rows)
        lead = (
            degrees[:, scorer.output] - np.delete(degrees, scorer.output, axis=1).max(axis=1) - 2 * TOLERANCE
        )
        # Class rules give all or nothing, so the way there is told by how many tests must still turn.
        ways, in_the_way = [], np.zeros(len(rows))
        for rule in rules:
            if rule.class_ == scorer.output:
                ways.append(in_the_way + _changes(rule.condition, rows, True))
            else:
                in_the_way = in_the_way + _changes(rule.condition, rows, False)
        return lead - np.where(lead < 0, np.min(ways, axis=0), 0) if ways else lead

    return margin


def _changes(condition: Condition, rows: Floats, to: bool) -> Floats:
    """How many of its tests must turn for a condition to come out as `to`."""

    def count(condition: Condition, to: bool) -> Floats:
        match condition:
            case Not(inner):
                return count(inner, not to)
            case And(parts) | Or(parts) if parts:
                each = [count(part, to) for part in parts]
                return np.sum(each, axis=0) if isinstance(condition, And) == to else np.min(each, axis=0)
        return (holds(condition, rows) != to).astype(float)

    return np.where(holds(condition, rows) == to, 0, np.maximum(count(condition, to), 1))
