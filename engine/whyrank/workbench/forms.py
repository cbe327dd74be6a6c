"""What each form of the page writes into the model's text."""

from collections.abc import Callable, Mapping
from typing import Any

from whyrank.errors import WhyrankError, plain, quoted
from whyrank.language.document import Node
from whyrank.language.edits import Keys, Value, edited
from whyrank.language.reading import read_model
from whyrank.language.values import folded
from whyrank.spec import Spec, Weights
from whyrank.spec.spec import pick
from whyrank.workbench import sliders
from whyrank.workbench.session import Session

Form = Mapping[str, Any]
Changes = Mapping[Keys, Value]
REOPENING = ("count", "weigh")  # these forms may leave a question of Set up to be answered


def submit(session: Session, form: Form) -> None:
    """Change the text as the form asks, unless that would put a fault into a sound model."""
    text, was_sound = _result(session, form), not session.faults
    session.recheck(text)
    if faults := was_sound and form["form"] not in REOPENING and session.faults:
        session.recheck()
        raise WhyrankError(faults[0].message)
    session.copy.change(text, form.get("gesture"))


def is_sound(session: Session, form: Form) -> bool:
    """Whether the form would give a text with no fault."""
    try:
        read_model(session.copy.path, session.options.get("templates"), _result(session, form))
    except WhyrankError:
        return False
    return True


def _result(session: Session, form: Form) -> str:
    text, spec = session.copy.text, session.outline()
    if spec is None or (session.faults and form["form"] == "weight"):
        raise WhyrankError(session.language.label("wb_mend_first"))
    for keys, value in pick("form", form["form"], FORMS)(spec, session.document(), form).items():
        text = edited(text, session.copy.path, keys, value)
    return text


def _weight(spec: Spec, document: Node, form: Form) -> Changes:
    return sliders.moved(spec, document, spec.outcome(form.get("outcome") or None), form["name"], form)


def _heading(spec: Spec, document: Node, form: Form) -> Changes:
    now = {"title": spec.title, "language": spec.language.partition("_")[0]}
    return {(key,): form[key].strip() or None for key, old in now.items() if form[key].strip() != old}


def _direction(spec: Spec, document: Node, form: Form) -> Changes:
    return {("criteria", pick("criterion", form["name"], spec.nodes).name, "better"): form["better"]}


def _counting(spec: Spec, document: Node, form: Form) -> Changes:
    weight = "1" if form["form"] == "count" else "0"
    return {("preference", "weights", pick("criterion", form["name"], spec.nodes).name): weight}


def _utilities(spec: Spec, document: Node, form: Form) -> Changes:
    """Of labels, each in percent."""
    criterion = pick("criterion", form["name"], {criterion.name: criterion for criterion in spec.criteria})
    new = {
        label: float(typed) / 100 for label, typed in zip(criterion.labels, form["utilities"], strict=True)
    }
    keys = ("criteria", criterion.name, "curve")
    if not document.at(keys).entries.keys() >= new.keys() or not criterion.curve:
        return {keys: {label: plain(utility) for label, utility in new.items()}}
    old = {criterion.labels[int(position)]: utility for position, utility in criterion.curve}
    return {
        (*keys, label): plain(utility) for label, utility in new.items() if abs(utility - old[label]) > 1e-9
    }


def _group(spec: Spec, document: Node, form: Form) -> Changes:
    """A new concept. It has no weight, so no score changes."""
    name, parts = (
        " ".join(form["name"].split()),
        [part for part in spec.view if part in form.get("parts", ())],
    )
    if not name or folded(name) in map(folded, spec.nodes) or not parts:
        raise WhyrankError("a group needs a name that nothing else has, and at least one part.")
    view = [name if part == parts[0] else part for part in spec.view if part not in parts[1:]]
    return {("concepts", name): {"parts": parts}} | ({("view",): view} if document.get(("view",)) else {})


def _ungroup(spec: Spec, document: Node, form: Form) -> Changes:
    """A concept's parts take its place, and its weight is multiplied into theirs, so no score changes."""
    name = form["name"]

    def opened(names: tuple[str, ...]) -> list[str]:
        return [part for own in names for part in (spec.parts(name) if own == name else [own])]

    if (file := document.at(("concepts", name, "parts")).place.file) != document.place.file:
        raise WhyrankError(f"{quoted(name)} comes from {file.name}, and can be ungrouped only there.")
    changes: dict[Keys, Value] = {("concepts", pick("concept", name, spec.nodes).name): None}
    changes |= {("concepts", c.name, "parts"): opened(c.parts) for c in spec.concepts if name in c.parts}
    changes |= {("view",): opened(spec.view)} if document.get(("view",)) else {}
    for weights in (outcome.preference for outcome in spec.outcomes):
        if isinstance(weights, Weights) and name in weights.tree:
            if not (typed := document.get(("preference", "weights", name))) or len(spec.outcomes) > 1:
                raise WhyrankError(
                    f"{quoted(name)} cannot be ungrouped without changing scores. Edit the text."
                )
            percent = "%" in str(typed.value)
            scale = weights.declared[name] / (sum(weights.tree[name].values()) or 1) * (100 if percent else 1)
            for part, weight in weights.tree[name].items():
                changes["preference", "weights", part] = f"{weight * scale:.10g}" + "%" * percent
            changes["preference", "weights", name] = None
    return changes


def _learn(spec: Spec, document: Node, form: Form) -> Changes:
    """A file for taught answers, beside the model. The network takes the place of any weights."""
    kind = pick("kind of answer", form["kind"], {"choices": "choices", "examples": "examples"})
    kept = document.at(("preference",)).entries.keys() - {"weights"}
    changes: dict[Keys, Value] = {("preference", "weights") if kept else ("preference",): None}
    return changes | {("learn", kind): f"{document.place.file.stem}-{kind}.csv"}


def _weigh(spec: Spec, document: Node, form: Form) -> Changes:
    """Equal weights in place of the network. The answers stay in their files."""
    return {("learn",): None, ("preference", "weights"): {criterion.name: "1" for criterion in spec.criteria}}


def _widen(spec: Spec, document: Node, form: Form) -> Changes:
    """A criterion's range, so that it holds a value."""
    criterion = pick("criterion", form["name"], {criterion.name: criterion for criterion in spec.criteria})
    keys, value = ("criteria", criterion.name, "range"), float(form["value"])
    ends = document.at(keys).plain()
    ends[value > criterion.high] = plain(value)
    return {keys: ends}


FORMS: Mapping[str, Callable[[Spec, Node, Form], Changes]] = {
    "weight": _weight,
    "heading": _heading,
    "direction": _direction,
    "utilities": _utilities,
    "leave_out": _counting,
    "count": _counting,
    "learn": _learn,
    "weigh": _weigh,
    "widen": _widen,
    "group": _group,
    "ungroup": _ungroup,
}
