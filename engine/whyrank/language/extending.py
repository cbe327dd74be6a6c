"""A document merged over the one that it extends, whose vetoes hold unless they are dropped."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from whyrank.language import values
from whyrank.language.document import Node
from whyrank.language.faults import Faults


def extended(base: Node, child: Node, faults: Faults) -> Node:
    """Key by key, the child's winning. Its list of rules replaces the base's, but for the vetoes."""
    merged = child.updated(("extends",), None).over(base)
    outcomes = base.entries["outcomes"].entries if "outcomes" in base.entries else {}
    for holder in (("preference",), *(("outcomes", name) for name in outcomes)):
        inherited, own, drop = (
            document.get((*holder, key))
            for document, key in ((base, "rules"), (child, "rules"), (child, "drop"))
        )
        if not inherited or not (drop or merged.get((*holder, "rules")) is not inherited):
            continue
        kept = _without(inherited.items, drop, faults) if drop else inherited.items
        if merged.get((*holder, "rules")) is not inherited:
            if own and own.value and not own.items:
                continue  # not a list, as the checker will say
            mine = own.items if own else []
            replaced = {None, *map(_veto_condition, mine)}
            for rule in kept if mine and None not in map(_veto_condition, mine) else ():
                if _veto_condition(rule) is None:
                    advice = "To keep it, repeat it there. To lift it, list it under `drop`."
                    faults.notice(
                        rule.place, f"the rules of {child.place.file.name} replace this one. {advice}"
                    )
            kept = [rule for rule in kept if _veto_condition(rule) not in replaced]
            for rule in kept:
                advice = "To lift it, list it under `drop`."
                faults.notice(rule.place, f"this veto still holds in {child.place.file.name}. {advice}")
            kept += mine
        rules = replace(own or inherited, value=kept)
        merged = merged.updated((*holder, "rules"), rules).updated((*holder, "drop"), None)
    return merged


def _without(rules: Sequence[Node], drop: Node, faults: Faults) -> list[Node]:
    """Less those that `drop` lists, by their text, or less all."""
    kept = list(rules)
    for dropped in drop.items or ([drop] if drop.value else []):
        if values.folded(str(dropped.value)) == "all":
            return []
        if (meaning := _meaning(dropped)) is None or meaning not in map(_meaning, rules):
            texts = [" ".join(str(rule.value).split()) for rule in rules]
            message = "the file that this one extends has no such rule. Give a rule as it is there, or `all`."
            faults.add(dropped.place, message, ["all", *texts])
        kept = [rule for rule in kept if _meaning(rule) != meaning]
    return kept


def _veto_condition(rule: Node) -> Hashable:
    condition, effect = _meaning(rule) or (None, None)
    return condition if effect == ("veto",) else None


def _meaning(rule: Node) -> tuple[Hashable, Hashable] | None:
    """Its condition and its effect, whatever the spacing, letter case and way of writing numbers."""
    from whyrank.language.syntax.parsing import Unparsed, one_line, parse, text_of  # lark is slow to import

    def form(piece: Any) -> Hashable:
        if hasattr(piece, "children"):
            return (str(piece.data), *map(form, piece.children))
        with suppress(ValueError):
            return piece and values.scaled(text_of(piece))
        return values.folded(text_of(piece))

    try:
        *condition, effect, _ = parse(one_line(str(rule.value)), "rule").children
    except Unparsed:
        return None
    return tuple(map(form, condition)), form(effect)
