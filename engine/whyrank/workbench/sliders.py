"""The tree of weight sliders, and the weights that a slider's move writes.

A slider shows a part's share of its level: of the whole, or of the nearest concept that has a weight.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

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
    parts: tuple["Slider", ...]

    @property
    def share(self) -> float:
        return self.share_at(self.weight)

    def share_at(self, weight: float) -> float:
        return 1 - self.others / (weight + self.others) if weight + self.others else 0


def sliders(spec: Spec, weights: Weights) -> tuple[Slider, ...]:
    """In the order of the model's view, and after that whatever else has a weight."""
    shown = set()
    groups = {concept.name for concept in spec.concepts if concept.scale is None}

    def level_of(names: tuple[str, ...], level: str) -> Iterator[Slider]:
        members = weights.tree[level]
        for name in names:
            is_group = name in groups
            own = [name] if name in members else [m for m in members if is_group and m in spec.under[name]]
            if name in shown or not own:
                continue
            shown.add(name)
            inner = name if name in weights.tree else level
            parts = (
                tuple(level_of((*spec.parts(name), *weights.tree.get(name, ())), inner)) if is_group else ()
            )
            weight = sum(members[member] for member in own)
            others = sum(other for member, other in members.items() if member not in own)
            yield Slider(name, level, weight, others, parts)

    return tuple(level_of((*spec.view, *weights.tree[TOP]), TOP))


def flattened(tree: tuple[Slider, ...]) -> Iterator[Slider]:
    for slider in tree:
        yield slider
        yield from flattened(slider.parts)


def ends(tree: tuple[Slider, ...]) -> dict[str, float]:
    """By level, the share at which its sliders end, with room for the largest to grow."""
    largest: dict[str, float] = {}
    for slider in flattened(tree):
        largest[slider.level] = max(largest.get(slider.level, 0), slider.share)
    return {level: next((end for end in SCALES if end >= 1.1 * most), 1) for level, most in largest.items()}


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
    return [(side, share, firmness.name(taker)) for side, (share, taker) in sides if 0 < share < 1]


def typed_weight(document: Node, outcome: Outcome, name: str) -> str | None:
    node = document.get(("outcomes", outcome.name, "weights", name)) or document.get(
        ("preference", "weights", name)
    )
    return str(node.value) if node else None


def moved(
    spec: Spec, document: Node, outcome: Outcome, name: str, form: Mapping[str, str]
) -> dict[Keys, str]:
    """The values to write, for a form with a `share` of the level in percent, or a `weight` as typed."""
    weights = outcome.preference
    tree = sliders(spec, weights) if isinstance(weights, Weights) else ()
    slider = next((slider for slider in flattened(tree) if slider.name == name), None)
    if slider is None or not isinstance(weights, Weights):
        raise WhyrankError(f"{quoted(name)} has no weight to change.")
    members = weights.tree[slider.level]
    if "weight" in form:
        text = form["weight"].strip()
    else:
        share = min(max(values.number(form["share"]) / 100, 0), MOST)
        percent = any("%" in (typed_weight(document, outcome, member) or "") for member in members)
        weight = slider.others * share / (1 - share) * (100 if percent else 1)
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
