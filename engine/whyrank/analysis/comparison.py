"""Each criterion's share of the gap between two scores.

Move from B to A one criterion at a time, and average each criterion's step over the orders that
keep every concept's parts together. This is the Winter value; on a flat model, Shapley's.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import comb

import numpy as np

from whyrank.analysis.grades import partings
from whyrank.analysis.learning import Fit
from whyrank.analysis.parts import points_of
from whyrank.analysis.ranking import EXCLUDED, merit_ranges
from whyrank.analysis.scoring import Scorer
from whyrank.analysis.uncertainty import chance_ahead
from whyrank.arrays import TOLERANCE, Bools, Floats, Ints, is_complete
from whyrank.results.comparison import Comparison
from whyrank.results.explanation import Outline
from whyrank.results.trace import WeightsTrace
from whyrank.spec.cells import Cells
from whyrank.spec.criteria import MISSING
from whyrank.tables.alternatives import Alternative
from whyrank.tables.table import Table

Tree = int | list["Tree"]  # a position among the criteria that differ, or a level of parts
ENUMERATED = 1 << 17  # the most steps that are worked out one by one
SAMPLED = 1 << 21  # cells scored, where orders are drawn instead


def compare(
    scorer: Scorer,
    view: Sequence[str],
    pair: Sequence[Alternative],
    own_class: bool,
    fit: Fit | None,
    listed: Table | None = None,
) -> Comparison:
    """With `own_class`, the figures are about the higher of two grades or, of over two classes, about A's."""
    spec, outcome = scorer.spec, scorer.outcome
    scorer, cells = scorer.bound(scorer.cells_of(pair, listed))
    classes = scorer.classify(cells) if outcome.classes else None
    if classes and own_class and len(outcome.classes) > 2:
        output = max(classes.chosen.max(), 1) if outcome.ordered else classes.chosen[0]
        scorer = replace(scorer, output=int(output))
    seen = {column for name in view for column in spec.columns[name]}
    view = (*view, *(c.name for column, c in enumerate(spec.criteria) if column not in seen))
    evaluation, aside = scorer.evaluate(cells, classes), cells
    if scorer.subjects.relative and evaluation.requirements.states.any():
        # The shares leave requirements aside, and a bid that is let back in moves the other's points too.
        aside = scorer.cells_of(pair, listed, passing=True)
    # What is not known is taken as near to the other's value as it can be, and so earns the least.
    middle = cells.imputed(spec.criteria)
    first = cells[:1].nearest(spec.criteria, cells[1:].nearest(spec.criteria, middle[:1]))
    supposed = np.concatenate([first, cells[1:].nearest(spec.criteria, first)])
    a, b = aside.with_others(supposed)
    shared = (np.isnan(cells.values).any(axis=0) & (supposed[0] == supposed[1]))[_owners(scorer)]
    a[shared] = b[shared]
    found, exact = shares(scorer, view, a, b)

    worst, best = merit_ranges(outcome, evaluation).T
    worst[evaluation.requirements.states.any(axis=1)] = EXCLUDED  # it may yet fail a requirement
    ahead = next((side for side in (0, 1) if worst[side] > best[1 - side] + TOLERANCE), None)
    certain = bool(evaluation.exact.all() and (classes is None or classes.exact.all()))
    dominates = ahead is not None and _dominates(scorer, aside[[ahead, 1 - ahead]], found * (1 - 2 * ahead))
    chance, trace = chance_ahead(fit, scorer.output, cells.values), scorer.trace(aside)
    originals = Cells.join([one.original or one.cells for one in pair])
    return Comparison(
        outcome=outcome,
        output=scorer.output,
        names=(pair[0].name or "A", pair[1].name or "B"),
        cells=cells,
        originals=originals if any(one.original for one in pair) else None,
        supposed=supposed,
        view=view,
        scores=evaluation.scores,
        ranges=evaluation.ranges,
        classes=classes.certain if classes else None,
        possible=classes.possible if classes else None,
        requirements=evaluation.requirements,
        trace=trace,
        partings=partings(spec, trace),
        start=float(scorer.before_vetoes(b[None])[0]),
        shares=found,
        part_shares=_part_shares(scorer, view, found, replace(aside, values=supposed)),
        exact=exact,
        ahead=ahead,
        ranges_exact=certain,
        dominant=ahead if dominates and certain else None,
        chance=chance,
        error=fit.assessment.error if fit and chance is None and not outcome.classes else None,
        guessing=bool(fit and fit.guessing),
    )


def _part_shares(scorer: Scorer, view: Sequence[str], found: Floats, supposed: Cells) -> dict[str, float]:
    """By node: the sum of its criteria's shares, where a criterion counts under the first of its parents.

    Under weights, such a criterion moves several graded concepts at once. There each part has its
    difference in points, and the parts of a graded concept have NaN.
    """
    spec, outline = scorer.spec, Outline(scorer.spec, scorer.outcome, tuple(view))
    totals = {name: float(found[list(columns)].sum()) for name, columns in spec.columns.items()}
    if all(outline.parents[part] == name for name in outline.parents for part in spec.parts(name)):
        return totals
    if isinstance(trace := scorer.trace(supposed), WeightsTrace):
        first, second = points_of(spec, scorer.outcome, trace, list(spec.nodes))[1]
        return dict(zip(spec.nodes, (scorer.outcome.better * (first - second)).tolist(), strict=True))
    for name in reversed(outline.parents):
        if spec.parts(name):
            totals[name] = sum(totals[part] for part in spec.parts(name) if outline.parents[part] == name)
    return totals


def _dominates(scorer: Scorer, pair: Cells, shares: Floats) -> bool:
    """Whether the first is at least as good on every criterion, given each one's share of its lead.

    A rule, a flat curve or the end of a range can hide a worse value behind a share of 0, so the values
    are asked too.
    """
    spec, outcome, rows = scorer.spec, scorer.outcome, pair.values
    if outcome.classes or not is_complete(rows).all() or (shares * outcome.better < -outcome.tolerance).any():
        return False
    for column in np.flatnonzero(rows[0] != rows[1]).tolist():
        criterion, values = spec.criteria[column], rows[:, column]
        if (direction := criterion.direction(outcome.name)) and MISSING not in values:
            if (values[0] > values[1]) != (direction > 0):
                return False
        elif direction or (criterion.clamp and (values != values.clip(criterion.low, criterion.high)).any()):
            return False
        if criterion.curve or criterion.formula:
            first, second = scorer.subjects.utility(
                column, values, None if pair.others is None else pair.others[:, 0]
            )
            if first < second - TOLERANCE:
                return False
    return True


def _owners(scorer: Scorer) -> Ints:
    """For each column of a row with its `others`: the criterion that it belongs to."""
    others = [
        column for column, place in scorer.subjects.relative.items() for _ in range(place.start, place.stop)
    ]
    return np.array([*range(len(scorer.spec.criteria)), *others], np.intp)


def shares(scorer: Scorer, view: Sequence[str], a: Floats, b: Floats) -> tuple[Floats, bool]:
    """By criterion, adding up to A's score less B's before vetoes, and whether they are exact.

    `view` covers every criterion. What a formula reads of the others moves with its criterion.
    """
    spec, owners = scorer.spec, _owners(scorer)
    differing = np.unique(owners[a != b])
    positions, met = {int(column): position for position, column in enumerate(differing)}, set()

    def tree(names: Sequence[str]) -> Tree:
        """A part that is shared stands under the first of its parents."""
        fresh = [name for name in dict.fromkeys(names) if name not in met]
        met.update(fresh)
        parts = (
            tree(spec.parts(n)) if spec.parts(n) else positions.get(spec.columns[n][0], []) for n in fresh
        )
        level = [part for part in parts if part != []]
        return level[0] if len(level) == 1 else level

    def score(moved: Bools) -> Floats:
        rows = np.where(
            moved.T[differing.searchsorted(owners).clip(max=len(differing) - 1)], a[:, None], b[:, None]
        )
        return scorer.before_vetoes(rows.T)

    found, top = np.zeros(len(spec.criteria)), tree(view)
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
