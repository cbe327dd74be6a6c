"""Conditions and rules as the plain data that templates word."""

import math

import numpy as np

from whyrank.arrays import Floats
from whyrank.spec import Outcome
from whyrank.spec import rules as r
from whyrank.spec.rules import ClassRule, Scaling
from whyrank.telling.voice import Data, Voice

OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
UNSHAPED = 0.9995  # a rule that leaves more than this is not worth telling


def worded_condition(voice: Voice, condition: r.Condition, negated: bool = False) -> Data:
    """With every `not` moved onto single tests, where it cannot be misread."""
    match condition:
        case r.Not(inner):
            return worded_condition(voice, inner, not negated)
        case r.And([only]) | r.Or([only]):
            return worded_condition(voice, only, negated)
        case r.And(parts) | r.Or(parts):
            joint = "and" if isinstance(condition, r.And) != negated else "or"
            told = [worded_condition(voice, part, negated) for part in parts]
            flat = [inner for part in told for inner in (part["parts"] if part["test"] == joint else [part])]
            return {"test": joint, "parts": flat}
    criterion = voice.spec.criteria[condition.column]
    test = "is not" if negated else "is"
    if isinstance(condition, r.Is):
        words = [criterion.words.get(condition.term.name, condition.term.name)]
        return voice.noun(criterion.name) | {"test": test, "options": words, "kind": "term"}
    if isinstance(condition, r.Among):
        values = list(condition.values)
    elif criterion.labels:  # "above medium" reads worse than the levels themselves
        levels = np.arange(len(criterion.labels), dtype=float)
        passing = r.OPERATORS[condition.operator](levels, condition.value) != negated
        values, test = (levels[passing].tolist(), "is") if passing.any() else (levels.tolist(), "is not")
    else:
        values, test = [condition.value], OPPOSITES[condition.operator] if negated else condition.operator
    options, kind = [voice.value(criterion, v) for v in values], "label" if criterion.labels else "number"
    return voice.noun(criterion.name) | {"test": test, "options": options, "kind": kind}


def worded_rule(
    voice: Voice, rule: r.Rule, row: Floats | None = None, outcome: Outcome | None = None
) -> Data:
    """With the cells that it reads, where there is a row."""
    data: Data = {
        "condition": None if rule.condition == r.ALWAYS else worded_condition(voice, rule.condition),
        "reason": rule.reason,
        "text": rule.text,
        "cells": [] if row is None else [voice.cell(column, row) for column in r.columns_read(rule)],
    }
    if isinstance(rule, r.ClassRule):
        data["class"] = voice.class_(outcome or voice.spec.outcomes[0], rule.class_)
    if isinstance(rule, r.Scaling):
        data |= {
            "target": rule.target and voice.noun(rule.target),
            "final": rule.final,
            "final_text": voice.language.with_unit(voice.language.number(100 * rule.final, 6), "%"),
            "fade": None,
        }
        if fade := rule.fade:
            criterion = voice.spec.criteria[fade.column]
            ends = {"start": voice.value(criterion, fade.start), "end": voice.value(criterion, fade.end)}
            data["fade"] = voice.noun(criterion.name) | ends | {"exponential": fade.exponential}
    return data


def worded_requirement(voice: Voice, veto: r.Veto, row: Floats, state: str) -> Data:
    """If met or failed, with only the cells that settle it: a bad value that is excused met nothing."""

    def settling(condition: r.Condition, true: bool) -> list[int]:
        match condition:
            case r.Not(inner):
                return settling(inner, not true)
            case r.And(parts) | r.Or(parts):
                return [c for part in parts if r.holds(part, row) == true for c in settling(part, true)]
        return [] if math.isnan(row[condition.column]) else [condition.column]

    columns = dict.fromkeys(settling(veto.condition, state == "failed") if state != "open" else ())
    return (
        worded_rule(voice, veto, row)
        | {"state": state}
        | ({"cells": [voice.cell(c, row) for c in columns]} if columns else {})
    )


def shaping_rules(voice: Voice, row: Floats) -> list[Data]:
    """The rules that lower this row's score, each with the share that it leaves."""
    spec, told, given, row = voice.spec, [], row, voice.spec.clamped(row)
    for rule in [x for x in spec.rules if isinstance(x, Scaling)]:
        if (
            not np.isnan(row[list(r.columns_read(rule))]).any()
            and (factor := float(rule.factor(row))) < UNSHAPED
        ):
            named = (spec.criteria[c] for c in spec.columns[rule.target]) if rule.target else spec.criteria
            weighted = (c for c in named if getattr(spec.outcomes[0].preference, "weights", {}).get(c.name))
            if any(c.utility(row[spec.columns[c.name][0]], spec.outcomes[0].name) for c in weighted):
                told.append(worded_rule(voice, rule, given) | {"factor": factor})
    return told


def deciding_rule(voice: Voice, row: Floats) -> Data | None:
    """The class rule that decides this row, unless an empty cell comes before it."""
    for rule in [x for x in voice.spec.rules if isinstance(x, ClassRule)]:
        if np.isnan(row[list(r.columns_read(rule))]).any():
            return None
        if r.holds(rule.condition, row):
            return worded_rule(voice, rule, row)
    return None
