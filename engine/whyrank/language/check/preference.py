"""Where the scores come from, checked: weights and rules, or examples to learn from."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import replace

from whyrank.errors import quoted
from whyrank.language.check.checker import Checker
from whyrank.language.check.concepts import Hierarchy
from whyrank.language.document import Address
from whyrank.language.schema import SourceEntry
from whyrank.spec import (
    ClassRules,
    Criterion,
    External,
    Learning,
    PaperInka,
    Preference,
    Source,
    Spec,
    Weights,
)
from whyrank.spec.rules import ALWAYS, OPERATORS, ClassRule, Compare, Rule, Scaling, Veto, columns_read, tests
from whyrank.spec.weights import TOP

WEIGHTS, RULES = ("preference", "weights"), ("preference", "rules")
PLAIN_INKA = ("min_distance", "error_goal", "prune")
SETTINGS = {"inka": ("d2", "max_neurons", *PLAIN_INKA), "value-units": ("hidden", "training")}


def check_preference(
    check: Checker, spec: Spec, criteria: Mapping[str, Criterion | None], hierarchy: Hierarchy
) -> Spec:
    weights = check.file.preference.weights
    rules: dict[Address, Rule] = {}
    if texts := check.file.preference.rules:
        from whyrank.language.check.rules import RuleReader  # lark is slow to import

        reader = RuleReader(check, criteria, spec.outcomes[0] if spec.outcomes else None)
        read = {(*RULES, i): reader.read((*RULES, i), text, "rule") for i, text in enumerate(texts)}
        rules = {
            here: replace(rule, text=texts[int(here[-1])].strip()) for here, rule in read.items() if rule
        }
    vetoes = tuple(rule for rule in rules.values() if isinstance(rule, Veto))
    class_rules = tuple(rule for rule in rules.values() if isinstance(rule, ClassRule))
    preference: Preference = check_learning(check, spec) or External()
    if weights:
        scalings = tuple(rule for rule in rules.values() if isinstance(rule, Scaling))
        preference = Weights(weights, scalings, weights, {TOP: weights})
    elif class_rules:
        preference = ClassRules(class_rules)
    outcomes = (replace(o, preference=preference, vetoes=() if o.classes else vetoes) for o in spec.outcomes)
    spec = replace(spec, outcomes=tuple(outcomes))
    # What is left out can be judged only where everything that was written could be read.
    whole = not check.faults.unread and ("preference",) not in check.faulty
    _check_rules(check, spec, rules, hierarchy, whole)
    if weights:
        _check_weights(check, spec, criteria, rules.values(), whole)
    if (weights or class_rules) and check.file.learn:
        check.fault(
            ("learn",), "a model has a declared preference or learns one. Beside learn, keep only vetoes."
        )
    elif (weights or class_rules) and len(spec.outcomes) > 1:
        check.fault(("outcomes",), "a declared preference gives one outcome. Keep one, or learn them.")
    return spec


def _check_rules(
    check: Checker, spec: Spec, rules: Mapping[Address, Rule], hierarchy: Hierarchy, whole: bool
) -> None:
    closed, weights = False, check.file.preference.weights
    for here, rule in rules.items():
        if not isinstance(rule, Veto) and len(spec.criteria) == len(check.names("criteria")):
            _check_clamped(check, here, rule, spec)
        if isinstance(rule, ClassRule):
            if closed:
                check.fault(here, "this rule comes after `otherwise`, and could never apply. Move it up.")
            closed = closed or rule.condition == ALWAYS
        elif spec.outcomes and all(outcome.classes for outcome in spec.outcomes):
            check.fault(
                here, "this rule changes a score, but the outcome has classes. Use `then class is ...`."
            )
        elif isinstance(rule, Veto):
            if rule.condition == ALWAYS:
                check.fault(here, "this would veto every alternative. Write `if ... then veto`.")
        elif whole and not weights.keys() & hierarchy.under.get(rule.target or "", weights):
            check.fault(here, "this rule changes utilities, but nothing that it names has a weight.")
    if any(isinstance(rule, ClassRule) for rule in rules.values()) and whole and not closed:
        check.fault(RULES, "class rules must end with `otherwise class is ...`.", on_key=True)


def _check_clamped(check: Checker, here: Address, rule: Rule, spec: Spec) -> None:
    for test in tests(rule.condition):
        criterion = spec.criteria[test.column]
        if criterion.clamp and isinstance(test, Compare):
            at_ends = {OPERATORS[test.operator](end, test.value) for end in (criterion.low, criterion.high)}
            if len(at_ends) == 1:
                advice = "Widen its range; only a veto sees the value as it was given."
                check.fault(
                    here, f"{quoted(criterion.name)} is clamped, so it never passes this limit. {advice}"
                )


def _check_weights(
    check: Checker, spec: Spec, criteria: Mapping[str, Criterion | None], rules: Iterable[Rule], whole: bool
) -> None:
    weights = check.file.preference.weights
    if spec.outcomes and spec.outcomes[0].classes:
        check.fault(WEIGHTS, "weights give a score, but the outcome has classes. Give it a range.")
    typed = {
        name: str(check.document.at((*WEIGHTS, name)).value) for name, weight in weights.items() if weight
    }
    percents = [name for name, text in typed.items() if "%" in text]
    if percents and any(weights[name] >= 1 for name in typed if name not in percents):
        check.fault(
            (*WEIGHTS, percents[0]), "these weights mix percentages with plain numbers. Write them all alike."
        )
    if not any(weights.values()):
        check.fault(WEIGHTS, "every weight is 0. At least one must be above 0.")
    for name, weight in weights.items():
        if name in check.file.concepts:
            check.fault(
                (*WEIGHTS, name), f"{quoted(name)} is a concept. Give weights to its criteria.", on_key=True
            )
        elif not check.knows((*WEIGHTS, name), "criterion", name, criteria, on_key=True):
            whole = False
        elif weight < 0:
            check.fault((*WEIGHTS, name), "a weight is 0 or more. Where less is better, say better: lower.")
        elif weight and (c := criteria[name]) and not (c.curve or c.better or any(c.better_for.values())):
            needs = "better: higher, better: lower or a curve" if c.ordered else "a curve, {label: utility}"
            check.lacks(("criteria", name), f"{quoted(name)} has a weight, so it needs {needs}.")
    read = {column for rule in rules for column in columns_read(rule)}
    for column, name in enumerate(criteria):
        if whole and name not in weights and column not in read:
            check.lacks(
                ("criteria", name),
                f"nothing uses {quoted(name)}. Give it a weight (0 will do), or remove it.",
            )


def check_learning(check: Checker, spec: Spec) -> Learning | None:
    if not (entry := check.file.learn):
        return None
    examples = check_source(check, ("learn", "examples"), entry.examples)
    if not examples:
        check.lacks(("learn",), "learn needs examples, as in examples: examples.csv.")
    for network, settings in SETTINGS.items():
        for key in (key for key in settings if key in entry.model_fields_set):
            if network != entry.network and ("learn", "network") not in check.faulty:
                check.fault(("learn", key), f"{key} goes with network: {network}.", on_key=True)
            elif key in PLAIN_INKA and entry.d2 is None and ("learn", "d2") not in check.faulty:
                check.fault(
                    ("learn", key), f"{key} is a setting of the plain algorithm. Give d2 too.", on_key=True
                )
    if entry.d2 is not None and entry.d2 <= 0:
        check.fault(("learn", "d2"), "d2 must be above 0. The paper has 1.")
    if entry.min_distance < 0:
        check.fault(("learn", "min_distance"), "a distance is 0 or more.")
    for outcome in spec.outcomes:
        if entry.network == "value-units" and not outcome.classes:
            check.fault(
                ("learn", "network"), f"value units learn classes, and {quoted(outcome.name)} has none."
            )
        if any(criterion.column == outcome.column for criterion in spec.criteria):
            check.fault(
                ("outcomes", outcome.name), f"the column {quoted(outcome.column)} is a criterion too."
            )
    plain = (
        None if entry.d2 is None else PaperInka(entry.d2, entry.min_distance, entry.error_goal, entry.prune)
    )
    paper = entry.training == "paper"
    return Learning(
        entry.network, examples or Source(), entry.seed, plain, entry.max_neurons, entry.hidden, paper
    )


def check_source(check: Checker, here: Address, entry: SourceEntry | None) -> Source | None:
    if entry is None:
        return None
    if bool(entry.file) == bool(entry.rows):
        check.lacks(here, "give either a file or rows.")
    try:
        codecs.lookup(entry.encoding or "utf-8")
    except LookupError:
        check.fault(
            (*here, "encoding"), f"unknown encoding {quoted(entry.encoding)}. Expected one such as cp1250."
        )
    folder = check.document.at((*here, "file")).place.file.parent
    places = (check.document.at((*here, "rows", row)).place for row in range(len(entry.rows)))
    return Source(
        folder / entry.file if entry.file else None,
        tuple(entry.rows),
        tuple(f"{place.file}:{place.line}" for place in places),
        entry.name,
        entry.note,
        entry.sheet,
        entry.encoding,
        entry.decimal,
    )
