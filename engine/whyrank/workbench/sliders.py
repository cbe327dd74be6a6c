"""The tree of weight sliders, and the weights that a slider's move writes.

A slider shows a part's share of all weight. Only the others on its level give way to it, so under a concept
that has a weight it can reach no further than that concept's share.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from whyrank.errors import WhyrankError, plain, quoted
from whyrank.language import values
from whyrank.language.document import Node
from whyrank.language.edits import Keys
from whyrank.render.views.firmness import FirmnessView
from whyrank.spec import Outcome, Spec, Weights
from whyrank.spec.weights import TOP

SCALES = (0.1, 0.25, 0.5, 0.75)  # where a slider may end
MOST = 0.99  # a share of 1 would need every other weight to be 0


@dataclass(frozen=True)
class Slider:
    name: str
    level: str
    weight: float  # as declared or, for a concept that has none, the sum of its parts'
    others: float  # the sum of the other weights on its level
    reach: float  # its level's share of all weight
    parts: tuple["Slider", ...]

    @property
    def share(self) -> float:
        return self.share_at(self.weight)

    def share_at(self, weight: float) -> float:
        return self.reach * (1 - self.others / (weight + self.others)) if weight + self.others else 0

    def weight_at(self, share: float) -> float:
        within = min(max(share / (self.reach or 1), 0), MOST)
        return self.others * within / (1 - within)


def sliders(spec: Spec, weights: Weights) -> tuple[Slider, ...]:
    """In the order of the model's view, and after that whatever else has a weight."""
    shown = set()
    groups = {concept.name for concept in spec.concepts if concept.scale is None}

    def level_of(names: tuple[str, ...], level: str, reach: float) -> Iterator[Slider]:
        members = weights.tree[level]
        for name in names:
            is_group = name in groups
            own = [name] if name in members else [m for m in members if is_group and m in spec.summed[name]]
            if name in shown or not own:
                continue
            shown.add(name)
            weight = sum(members[member] for member in own)
            others = sum(other for member, other in members.items() if member not in own)
            slider = Slider(name, level, weight, others, reach, ())
            inner = (name, slider.share) if name in weights.tree else (level, reach)
            parts = (*spec.parts(name), *weights.tree.get(name, ())) if is_group else ()
            yield replace(slider, parts=tuple(level_of(parts, *inner)))

    return tuple(level_of((*spec.view, *weights.tree[TOP]), TOP, 1))


def flattened(tree: tuple[Slider, ...]) -> Iterator[Slider]:
    for slider in tree:
        yield slider
        yield from flattened(slider.parts)


def scale_end(tree: tuple[Slider, ...]) -> float:
    """The share at which all sliders end, with room for the largest to grow."""
    return next((end for end in SCALES if end >= 1.1 * max(slider.share for slider in tree)), 1)


def marks(slider: Slider, firmness: FirmnessView) -> list[tuple[str, float, str | None]] | None:
    """The shares "below" and "above" which the winner changes, with who takes over. None where not known."""
    switch = next((switch for switch in firmness.result.switches if switch.name == slider.name), None)
    if switch and slider.level == TOP:
        ends = [(switch.low, switch.below), (switch.high, switch.above)]
    elif switch and switch.declared:  # within a concept, only its siblings give way
        ends = [(slider.share_at(weight), None) for weight in switch.declared]
    else:
        return None
    sides = zip(("below", "above"), ends, strict=True)
    return [(side, share, firmness.name(taker)) for side, (share, taker) in sides if 0 < share < slider.reach]


def with_point(typed: str) -> str:
    """A decimal comma as a point. Before three digits it may part thousands, and stays to be refused."""
    return re.sub(r",(?!\d{3}\b)", ".", typed.strip())


def typed_weight(document: Node, outcome: Outcome, name: str) -> str | None:
    node = document.get(("outcomes", outcome.name, "weights", name)) or document.get(
        ("preference", "weights", name)
    )
    return str(node.value) if node else None


def moved(
    spec: Spec, document: Node, outcome: Outcome, name: str, form: Mapping[str, str]
) -> dict[Keys, str]:
    """The values to write, for a form with a `share` in percent, or a `weight` as typed.

    Among plain weights, one that is typed with % is a share.
    """
    weights = outcome.preference
    tree = sliders(spec, weights) if isinstance(weights, Weights) else ()
    slider = next((slider for slider in flattened(tree) if slider.name == name), None)
    if slider is None or not isinstance(weights, Weights):
        raise WhyrankError(f"{quoted(name)} has no weight to change.")
    members = weights.tree[slider.level]
    percent = any("%" in (typed_weight(document, outcome, member) or "") for member in members)
    text = with_point(form["weight"]) if "weight" in form else ""
    if "weight" not in form or (text.endswith("%") and not percent):
        share = values.number(text.removesuffix("%") or form["share"]) / 100
        weight = slider.weight_at(share) * (100 if percent else 1)
        text = plain(float(f"{weight:.3g}")) + "%" * percent
    # Parts that shared equally must now say so. One stakeholder's move leaves the others as they are.
    written = {member: "1" for member in members if member not in weights.declared} | {name: text}
    own = ("outcomes", outcome.name, "weights")
    return {
        (
            *(own if len(spec.outcomes) > 1 or document.get((*own, key)) else ("preference", "weights")),
            key,
        ): value
        for key, value in written.items()
    }
