"""Each criterion's share of the gap between two scores.

Move from B to A one criterion at a time, and average each criterion's step over the orders that
keep every concept's parts together. This is the Winter value; on a flat model, Shapley's.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import comb

import numpy as np

from whyrank.analysis.learning import Fit
from whyrank.analysis.scoring import Scorer, imputed
from whyrank.arrays import TOLERANCE, Bools, Floats, is_complete
from whyrank.results.comparison import Comparison
from whyrank.tables.alternatives import Alternative

Tree = int | list["Tree"]  # a position among the criteria that differ, or a level of parts
ENUMERATED = 1 << 17  # the most steps that are worked out one by one
SAMPLED = 1 << 21  # cells scored, where orders are drawn instead


def compare(
    scorer: Scorer, view: Sequence[str], pair: Sequence[Alternative], own_class: bool, fit: Fit | None
) -> Comparison:
    """With `own_class`, and more than two classes, the figures are about A's."""
    spec, outcome, rows = scorer.spec, scorer.outcome, np.array([one.row for one in pair])
    if own_class and len(outcome.classes) > 2:
        scorer = replace(scorer, output=int(scorer.classify(rows[:1])[0][0]))
    seen = {column for name in view for column in spec.columns[name]}
    view = (*view, *(c.name for column, c in enumerate(spec.criteria) if column not in seen))
    # What is unknown of one is taken to be the same for both, so that it earns neither anything.
    a, b = imputed(spec, np.where(np.isnan(rows), rows[::-1], rows))
    found, exact = shares(scorer, view, a, b)

    ranges, requirements = scorer.score_range(rows), scorer.requirements(rows)
    worst, best = np.sort(outcome.merit(ranges)).T
    ahead = next((side for side in (0, 1) if worst[side] > best[1 - side] + TOLERANCE), None)
    # A rule can hide a worse value behind a share of 0, so the declared directions are asked too.
    declared = [
        c.utility(a[i], outcome.name) - c.utility(b[i], outcome.name)
        for i, c in enumerate(spec.criteria)
        if (c.curve or c.direction(outcome.name)) and not outcome.classes
    ]
    edges = np.append(found * outcome.better / outcome.span, declared) * (-1 if ahead else 1)
    clear = is_complete(rows).all() and not outcome.classes and edges.min() >= -TOLERANCE
    start = float(scorer.before_vetoes(b[None])[0])
    return Comparison(
        outcome,
        scorer.output,
        (pair[0].name or "A", pair[1].name or "B"),
        rows,
        view,
        scorer.score(rows),
        ranges,
        scorer.evidence(rows, requirements),
        scorer.trace(rows),
        start,
        found,
        exact,
        ahead,
        ahead if clear else None,
        fit.assessment.error if fit and not outcome.classes else None,
    )


def shares(scorer: Scorer, view: Sequence[str], a: Floats, b: Floats) -> tuple[Floats, bool]:
    """By criterion, adding up to A's score less B's before vetoes, and whether they are exact.

    `view` covers every criterion.
    """
    spec = scorer.spec
    differing = np.flatnonzero(a != b)
    positions = {int(column): position for position, column in enumerate(differing)}

    def tree(names: Sequence[str]) -> Tree:
        parts = (
            tree(spec.parts(n)) if spec.parts(n) else positions.get(spec.columns[n][0], []) for n in names
        )
        level = [part for part in parts if part != []]
        return level[0] if len(level) == 1 else level

    def score(moved: Bools) -> Floats:
        rows = np.tile(b, (len(moved), 1))
        rows[:, differing] = np.where(moved, a[differing], b[differing])
        return scorer.before_vetoes(rows)

    found, top = np.zeros(len(a)), tree(view)
    exact = _steps(top) <= ENUMERATED and len(differing) < 63
    if len(differing):
        pairs = max(8, SAMPLED // (2 * len(a) * len(differing)))
        found[differing] = _enumerate(top, len(differing), score) if exact else _sample(top, pairs, score)
    return found, exact


def _steps(tree: Tree) -> int:
    return 1 if isinstance(tree, int) else 2 ** max(len(tree) - 1, 0) * sum(map(_steps, tree))


def _bits(tree: Tree) -> int:
    return 1 << tree if isinstance(tree, int) else sum(map(_bits, tree))


def _before(tree: Tree, moved: np.ndarray, chances: Floats) -> Iterator[tuple[int, np.ndarray, Floats]]:
    """For each criterion, every set that can have moved before it (as bits), and the chance of each."""
    if isinstance(tree, int):
        yield tree, moved, chances
        return
    by_size = np.array([1 / (len(tree) * comb(len(tree) - 1, size)) for size in range(len(tree))])
    for position, part in enumerate(tree):
        sets, sizes = np.zeros(1, np.int64), np.zeros(1, np.intp)
        for sibling in tree[:position] + tree[position + 1 :]:
            sets, sizes = np.append(sets, sets | _bits(sibling)), np.append(sizes, sizes + 1)
        yield from _before(part, (moved[:, None] | sets).ravel(), np.outer(chances, by_size[sizes]).ravel())


def _enumerate(tree: Tree, count: int, score: Callable[[Bools], Floats]) -> Floats:
    steps = sorted(_before(tree, np.zeros(1, np.int64), np.ones(1)), key=lambda step: step[0])
    ends = np.concatenate([[moved, moved | 1 << position] for position, moved, _ in steps], axis=1)
    distinct, which = np.unique(ends, return_inverse=True)
    before, after = score(distinct[:, None] >> np.arange(count) & 1 == 1)[which.reshape(ends.shape)]
    owners = np.concatenate([np.full(len(moved), position) for position, moved, _ in steps])
    chances = np.concatenate([chance for *_, chance in steps])
    return np.bincount(owners, (after - before) * chances).astype(float)


def _sample(tree: Tree, pairs: int, score: Callable[[Bools], Floats]) -> Floats:
    """Seeded orders, each with its reverse, so that the shares still add up and swap sign."""
    random = np.random.default_rng(0)

    def turns(tree: Tree) -> dict[int, np.ndarray]:
        """For each criterion under the tree, its turn in each order."""
        if isinstance(tree, int):
            return {tree: np.zeros(pairs, np.intp)}
        parts = [turns(part) for part in tree]
        orders = np.argsort(random.random((pairs, len(parts))), axis=1)
        sizes = np.array([len(part) for part in parts])[orders]
        starts = np.take_along_axis(np.cumsum(sizes, axis=1) - sizes, np.argsort(orders, axis=1), axis=1)
        return {leaf: turn + starts[:, i] for i, part in enumerate(parts) for leaf, turn in part.items()}

    forward = np.column_stack([turn for _, turn in sorted(turns(tree).items())])
    count = forward.shape[1]
    both = np.concatenate([forward, count - 1 - forward])
    moved = both[:, None, :] < np.arange(count + 1)[:, None]
    steps = np.diff(score(moved.reshape(-1, count)).reshape(len(both), -1), axis=1)
    return np.take_along_axis(steps, both, axis=1).mean(axis=0)
