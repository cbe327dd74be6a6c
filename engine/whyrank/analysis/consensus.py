"""Rankings under several outcomes to their best compromise, and to why they differ.

The compromise has the best worst rank. Ties go by the next worst rank, and so on: the leximin rule.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from whyrank.analysis.comparison import compare
from whyrank.analysis.scoring import Scorer
from whyrank.arrays import TOLERANCE, Floats
from whyrank.errors import WhyrankError
from whyrank.results.consensus import COMPARED, Cause, Consensus, Disagreement
from whyrank.results.ranking import Ranking
from whyrank.spec import Weights
from whyrank.tables.alternatives import Alternative

Ranked = tuple[Scorer, Ranking]
CAUSES, ENOUGH = 3, 2 / 3  # the most parts that account for a disagreement, and the share of it that suffices


def ordered(outcomes: Sequence[Ranked]) -> list[Ranked]:
    """Those that put alternatives in an order, as classes with no levels do not."""
    return [each for each in outcomes if each[0].outcome.ordered or not each[0].outcome.classes]


def consensus(outcomes: Sequence[Ranked]) -> Consensus:
    """From each outcome's scorer, and its ranking of one table."""
    if len(outcomes := ordered(outcomes)) < 2:
        raise WhyrankError(
            "consensus needs two or more outcomes with scores or levels. "
            "Declare one for each stakeholder under `outcomes:`."
        )
    rankings = tuple(ranking for _, ranking in outcomes)
    if not len(rankings[0].table.rows):
        raise WhyrankError(f"{rankings[0].table.source}: there is no alternative to rank.")
    ranks = np.column_stack([ranking.standings.ranks for ranking in rankings])
    excluded = np.any([ranking.standings.vetoed for ranking in rankings], axis=0)
    profiles = np.sort(ranks, axis=1)
    order = np.lexsort((*profiles.T, excluded))
    best = order[(profiles[order] == profiles[order[0]]).all(axis=1) & ~excluded[order]]
    found = (_disagreement(outcomes, pair) for pair in combinations(range(len(outcomes)), 2))
    return Consensus(rankings, ranks, order, tuple(best.tolist()), tuple(filter(None, found)))


def _disagreement(outcomes: Sequence[Ranked], pair: tuple[int, int]) -> Disagreement | None:
    standings = [outcomes[at][1].standings for at in pair]
    rows = np.union1d(*(each.order[:COMPARED] for each in standings))
    first, second = (each.ranks[rows] for each in standings)
    # A pair that they put in opposite orders says more than one that only one of them tells apart.
    ways = np.sign(first - first[:, None]) - np.sign(second - second[:, None])
    if not ways.any():
        return None
    a, b = np.nonzero(ways > 0)
    at = np.lexsort((first[a] + second[b], -ways[a, b], np.minimum(first[a], second[b])))[0]
    found = int(rows[a[at]]), int(rows[b[at]])
    if first[a[at]] == first[b[at]]:
        pair, found = pair[::-1], found[::-1]
    shares = []
    for scorer, ranking in (outcomes[at] for at in pair):
        if scorer.outcome.classes:
            return Disagreement(pair, found, (), False)
        both = [Alternative.at(ranking.table, row) for row in found]
        gap = compare(scorer, scorer.spec.view, both, False, None, ranking.table)
        shares.append(gap.shares * scorer.outcome.better / scorer.outcome.span)
    causes = _causes([outcomes[at][0] for at in pair], np.array(shares))
    return Disagreement(pair, found, causes, bool(shares[0].sum() > TOLERANCE >= shares[1].sum()))


def _causes(scorers: Sequence[Scorer], shares: Floats) -> tuple[Cause, ...]:
    """The parts that do most to divide two outcomes: if possible, of those that they weight differently.

    `shares` is outcomes by criteria: each one's share of the first alternative's lead in merit.
    """
    spec = scorers[0].spec
    leads = {name: shares[:, list(columns)].sum(axis=1) for name, columns in spec.columns.items()}
    effects = {name: float(own[0] - own[1]) for name, own in leads.items() if own[0] - own[1] > TOLERANCE}
    preferences = [scorer.outcome.preference for scorer in scorers]
    first, second = preferences
    names = []
    if isinstance(first, Weights) and isinstance(second, Weights):
        names = [name for name in effects if first.declared.get(name) != second.declared.get(name)]
    names = names or [name for name in effects if not spec.parts(name)]
    names.sort(key=lambda name: -round(effects[name], 9))
    reached = np.cumsum([effects[name] for name in names])
    count = min(CAUSES, 1 + int((reached < ENOUGH * reached.max(initial=0)).sum()))
    weights = [each.shares if isinstance(each, Weights) else {} for each in preferences]
    return tuple(
        Cause(
            name,
            tuple(leads[name].tolist()),
            tuple(sum(share for part, share in own.items() if part in spec.summed[name]) for own in weights),
        )
        for name in names[:count]
    )
