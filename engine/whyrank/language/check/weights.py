"""Weights on criteria and concepts, checked."""

from collections import Counter
from collections.abc import Mapping

from whyrank.errors import either, quoted
from whyrank.language.check.checker import Checker
from whyrank.language.document import Address
from whyrank.spec import Criterion, Outcome, Spec, Weights
from whyrank.spec.weights import TOP, multiplied_out, weight_tree


def check_weights(check: Checker, spec: Spec, outcome: Outcome, given: Mapping[Address, float]) -> Weights:
    """`given` has the weights by their addresses, of which a later one replaces an earlier of its name."""
    places = {str(here[-1]): here for here in given}
    known = check.names("criteria", "concepts")
    kind = "criterion or concept" if check.file.concepts else "criterion"
    declared = {}
    for name, here in places.items():
        if check.knows(here, kind, name, known, on_key=True):
            declared[name] = given[here]
        if given[here] < 0:
            check.fault(here, "a weight is 0 or more. Where less is better, say better: lower.")
    tree = weight_tree(declared, spec.concepts)
    section = list(given)[-1][:-1]
    for holder, weights in tree.items():
        typed = {n: str(check.document.at(places[n]).value) for n in weights if declared.get(n)}
        percents = [name for name, text in typed.items() if "%" in text]
        if percents and any(weights[name] >= 1 for name in typed if name not in percents):
            message = "these weights mix percentages with plain numbers. Write them all alike."
            check.fault(places[percents[0]], message)
        if holder == TOP and not any(weights.values()):
            check.lacks(section, "every weight is 0. At least one must be above 0.")
        elif declared.get(holder) and not any(weights.values()):
            check.fault(
                places[holder], f"every weight under {quoted(holder)} is 0, so none can share its own."
            )
    for name, count in Counter(name for weights in tree.values() for name in weights).items():
        if count > 1:
            holders = either([quoted(holder) for holder, weights in tree.items() if name in weights], "and")
            message = (
                f"{quoted(name)} would share in the weights of {holders}, which overlap. Weigh only one."
            )
            check.fault(section, message, on_key=True)
            return Weights({}, (), declared, {TOP: {}})
    final = multiplied_out(tree)
    scales = {c.name: c for c in (*spec.criteria, *(concept.scale for concept in spec.concepts)) if c}
    for name in final.keys() & scales.keys():
        if final[name]:
            _check_utility(check, scales[name], outcome)
    return Weights(final, (), declared, tree)


def _check_utility(check: Checker, scale: Criterion, outcome: Outcome) -> None:
    if scale.span and not (scale.curve or scale.formula or scale.direction(outcome.name)):
        needs = "better: higher, better: lower or a curve" if scale.ordered else "a curve, {label: utility}"
        section = "concepts" if scale.name in check.file.concepts else "criteria"
        check.lacks((section, scale.name), f"{quoted(scale.name)} has a weight, so it needs {needs}.")
