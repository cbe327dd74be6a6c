"""Weights on concepts, multiplied out to their criteria.

A concept's weight is shared among its parts in proportion to theirs, or equally if nothing under it has one.
The parts of a concept with no weight stand on the level above. A graded concept has a utility of its own,
so its weight stays with it.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from whyrank.spec.concepts import Concept

TOP = ""  # stands for the whole in a tree of weights


def weight_tree(declared: Mapping[str, float], concepts: Sequence[Concept]) -> dict[str, dict[str, float]]:
    """For TOP and each concept that divides a weight, those who share it. Each comes before its parts.

    `concepts` has each after its parts.
    """
    groups = {concept.name: concept.parts for concept in concepts if concept.scale is None}
    nearest: dict[str, list[str]] = {}  # under each concept, the highest parts that have a weight
    for name, parts in groups.items():
        nearest[name] = [n for part in parts for n in ([part] if part in declared else nearest.get(part, []))]
    inner = {part for name in groups.keys() & declared.keys() for part in nearest[name]}
    tree = {TOP: {name: weight for name, weight in declared.items() if name not in inner}}
    weighted = set(declared)
    for name in reversed(groups):
        if name in weighted:
            tree[name] = {part: declared[part] for part in nearest[name]} or dict.fromkeys(groups[name], 1.0)
            weighted.update(tree[name])
    return tree


def multiplied_out(tree: Mapping[str, Mapping[str, Any]], root: str = TOP) -> dict[str, Any]:
    """The final weight of each criterion or graded concept under `root`, on the scale of its level.

    The weights may be arrays, as of random draws.
    """
    final: dict[str, Any] = {}
    for name, weight in tree[root].items():
        if name in tree:
            inner = multiplied_out(tree, name)
            total = sum(inner.values())
            final |= {part: weight * own / (total + (total == 0)) for part, own in inner.items()}
        else:
            final[name] = weight
    return final


def concept_weights(tree: Mapping[str, Mapping[str, Any]], under: Iterable[str]) -> dict[str, Any]:
    """The weights for the mean utility of a concept, given the names of all that is under it.

    They come from the lowest level that holds them all, and so hold where that level itself has weight 0.
    """
    names = set(under)
    wanted = [name for name in multiplied_out(tree) if name in names]
    for root in reversed(list(tree)):
        if (final := multiplied_out(tree, root)).keys() >= set(wanted):
            break
    return {name: final[name] for name in wanted}
