"""A model back to text, as YAML or in the DSL."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from whyrank.errors import plain
from whyrank.language.document import Node
from whyrank.language.parsing import QUOTED_OR_COMMENT, one_line, spelt
from whyrank.language.reading import is_dsl
from whyrank.language.values import NUMBER, YES
from whyrank.spec import Criterion, Outcome
from whyrank.spec.rules import ALWAYS, Among, And, ClassRule, Compare, Condition, Not


def model_text(document: Node, path: Path) -> str:
    """The document as the file at `path` should hold it, in the form that its ending asks for."""
    data = _without_blanks(document.moved(path.parent).plain())
    return "\n".join(_statements(data)) + "\n" if is_dsl(path) else _yaml(data)


def as_rules(
    document: Node, criteria: Sequence[Criterion], outcome: Outcome, rules: Sequence[ClassRule]
) -> Node:
    """The same model, with these class rules in place of its network."""
    kept = {key: node for key, node in document.entries.items() if key not in ("learn", "preference")}
    kept.setdefault("alternatives", document.at(("learn", "examples")))
    kept["outcomes"] = Node({outcome.name: document.at(("outcomes", outcome.name))}, document.place)
    # Only a network has examples to compare with, or directions to be bound by.
    for section, key in (("strategies", "similar"), ("criteria", "better")):
        if section in kept:
            entries = {name: _without(node, key) for name, node in kept[section].entries.items()}
            kept[section] = replace(kept[section], value=entries)
    texts = [rule_text(rule, criteria, outcome) for rule in rules]
    return replace(document, value=kept | {"preference": Node.of({"rules": texts}, document.place)})


def _without(node: Node, key: str) -> Node:
    return replace(node, value={name: inner for name, inner in node.entries.items() if name != key})


def rule_text(rule: ClassRule, criteria: Sequence[Criterion], outcome: Outcome) -> str:
    effect = f"class is {spelt(outcome.classes[rule.class_])}"
    if rule.condition == ALWAYS:
        return f"otherwise {effect}"
    return f"if {condition_text(rule.condition, criteria)} then {effect}"


def condition_text(condition: Condition, criteria: Sequence[Criterion]) -> str:
    """The conjunctions that rule extraction gives, in the rule language."""

    def test(column: int, verb: str, values: Sequence[float]) -> str:
        criterion = criteria[column]
        told = [spelt(criterion.labels[int(v)]) if criterion.labels else plain(v) for v in values]
        return f"{spelt(criterion.name)} {verb} " + (told[0] if len(told) == 1 else f"{{{', '.join(told)}}}")

    match condition:
        case Compare(column, sign, value):
            return test(column, sign, [value])
        case Among(column, values):
            return test(column, "is" if len(values) == 1 else "in", values)
        case Not(Among(column, values)):
            return test(column, "is not" if len(values) == 1 else "not in", values)
        case And(parts):
            return " and ".join(condition_text(part, criteria) for part in parts)
    raise TypeError(f"not a conjunction: {condition}")


def _without_blanks(data: dict[str, Any]) -> dict[str, Any]:
    """With no empty section or setting, and each rule on one tidy line."""
    data = {key: value for key, value in data.items() if value}
    for section in {"criteria", "concepts", "outcomes", "strategies"} & data.keys():
        entries = {
            name: {"parts": e} if isinstance(e, list) else e or {} for name, e in data[section].items()
        }
        data[section] = {name: {k: v for k, v in entry.items() if v} for name, entry in entries.items()}
    if rules := data.get("preference", {}).get("rules"):
        data["preference"]["rules"] = [_tidy(rule) for rule in rules]
    return data


def _tidy(rule: str) -> str:
    return re.sub(rf"({QUOTED_OR_COMMENT})|\s+", lambda found: found[1] or " ", one_line(rule)).strip()


class _Dumper(yaml.SafeDumper):
    """Leaves numbers and truth values bare, as they were typed."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode and re.fullmatch(f"{NUMBER}|true|false", value):
            return self.DEFAULT_SCALAR_TAG
        return super().resolve(kind, value, implicit)

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        sentences = any(isinstance(item, str) and item.count(" ") > 2 for item in sequence)
        return super().represent_sequence(tag, sequence, False if sentences else flow_style)


def _yaml(data: Mapping[str, Any]) -> str:
    options: dict[str, Any] = {"Dumper": _Dumper, "sort_keys": False, "allow_unicode": True, "width": 110}
    sections = (
        yaml.dump({key: value}, default_flow_style=False if isinstance(value, str) else None, **options)
        for key, value in data.items()
    )
    return "".join(f"\n{text}" if text.count("\n") > 1 else text for text in sections).lstrip()


def _statements(data: Mapping[str, Any]) -> Iterator[str]:
    for key, value in data.items():
        match key:
            case "title":
                yield f"model {spelt(value)}"
            case "criteria" | "outcomes":
                yield ""
                keyword = "criterion" if key == "criteria" else "outcome"
                yield from (
                    f"{keyword} {spelt(name)}{_features(dict(entry))}" for name, entry in value.items()
                )
            case "concepts":
                yield ""
                for name, entry in value.items():
                    more = _settings({key: inner for key, inner in entry.items() if key != "parts"})
                    yield f"concept {spelt(name)} = {_names(entry['parts'])}" + (
                        f" with {more}" if more else ""
                    )
            case "view":
                yield f"view {_names(value)}"
            case "terms":
                yield from (f"terms {measure} {_value(terms)}" for measure, terms in value.items())
            case "preference":
                weights = [f"weights {_settings(value['weights'])}"] if value.get("weights") else []
                yield from (
                    "",
                    "preference {",
                    *(f"  {line}" for line in [*weights, *value.get("rules", ())]),
                    "}",
                )
            case "strategies":
                yield ""
                for name, entry in value.items():
                    tactics = ", ".join(_tactic(*item) for item in entry.items())
                    yield f"strategy {spelt(name)} {{ {tactics} }}"
            case _:
                yield _setting(key, value)


def _features(entry: dict[str, Any]) -> str:
    column = f" from {spelt(entry.pop('column'))}" if "column" in entry else ""
    features = []
    if ends := entry.pop("range", None):
        unit = spelt(entry.pop("unit")) if "unit" in entry else ""
        unit = f'"{unit}"' if unit and unit[0] != '"' else unit
        features.append(f"{spelt(ends[0])} to {spelt(ends[1])} {unit}".rstrip())
    if levels := entry.pop("levels", None):
        features.append(" < ".join(map(spelt, levels)))
    if labels := entry.pop("categories", None) or entry.pop("classes", None):
        features.append(f"one of {{{_names(labels)}}}")
    if entry.get("better") in ("higher", "lower"):
        features.append(f"{entry.pop('better')} is better")
    if entry.pop("fixed", "").strip().lower() in YES:
        features.append("fixed")
    return f"{column}: {', '.join(filter(None, [*features, _settings(entry)]))}"


def _tactic(key: str, value: Any) -> str:
    if key == "show":
        return f"show {_tidy(value)}"
    return f"order by {spelt(value)}" if key == "order" else _setting(key, value)


def _setting(key: str, value: Any) -> str:
    if key in ("alternatives", "examples") and isinstance(value, dict) and value.get("file"):
        named = f" named by {spelt(value['name'])}" if value.get("name") else ""
        more = {name: inner for name, inner in value.items() if name not in ("file", "name")}
        return f"{key} from {spelt(value['file'])}{named}" + (f" {_value(more)}" if more else "")
    return f"{key} {_value(value)}"


def _settings(entries: Mapping[str, Any]) -> str:
    known = ("examples", "terms", "words", "better")  # keys of ours that the grammar knows, or lets pass
    return ", ".join(_setting(key if key in known else spelt(key), value) for key, value in entries.items())


def _names(names: Sequence[str]) -> str:
    return ", ".join(map(spelt, names))


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{_settings(value)}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + "".join(f"  {_value(row)},\n" for row in value) + "]"
    return f"[{', '.join(map(_value, value))}]" if isinstance(value, list) else spelt(value)
