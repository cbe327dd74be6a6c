"""Preferences that are written down."""

from whyrank.predictors.declared.class_rules import RuleList
from whyrank.predictors.declared.weights import WeightedMean
from whyrank.predictors.protocols import Predictor
from whyrank.spec import ClassRules, Spec, Weights


def declared_predictors(spec: Spec) -> dict[str, Predictor]:
    """By outcome, for those whose preference is declared."""
    predictors: dict[str, Predictor] = {}
    for outcome in spec.outcomes:
        match outcome.preference:
            case Weights() as weights:
                predictors[outcome.name] = WeightedMean(spec, outcome, weights)
            case ClassRules(rules):
                predictors[outcome.name] = RuleList(spec.criteria, outcome, rules)
    return predictors
