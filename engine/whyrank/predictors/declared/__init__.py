"""Preferences that are written down."""

from whyrank.predictors.declared.class_rules import RuleList
from whyrank.predictors.declared.rule_tables import Grading
from whyrank.predictors.declared.subjects import Subjects
from whyrank.predictors.declared.weights import WeightedMean
from whyrank.predictors.protocols import Predictor
from whyrank.spec import ClassRules, Grade, Spec, Weights


def declared_predictors(spec: Spec) -> dict[str, Predictor]:
    """By outcome, for those whose preference is declared."""
    predictors: dict[str, Predictor] = {}
    for outcome in spec.outcomes:
        match outcome.preference:
            case Weights(rules=scalings):
                predictors[outcome.name] = WeightedMean(Subjects(spec, outcome), scalings)
            case ClassRules(rules):
                predictors[outcome.name] = RuleList(spec.criteria, outcome, rules, spec.concepts)
            case Grade(concept=concept):
                predictors[outcome.name] = Grading(spec, outcome, concept)
    return predictors
