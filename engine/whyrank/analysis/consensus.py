"""Rankings under several outcomes to their best compromise, and to why they differ.

The compromise has the best worst rank. Ties go by the next worst rank, and so on: the leximin rule.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from whyrank.analysis.comparison import compare
from whyrank.analysis.scoring import Scorer
from whyrank.errors import WhyrankError
from whyrank.results.consensus import Consensus, Disagreement
from whyrank.results.ranking import Ranking
from whyrank.tables.alternatives import Alternative

Ranked = tuple[Scorer, Ranking]
COMPARED = 200  # of each ranking's top, in which a disagreement is looked for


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
    first, second = (2 * each.ranks[rows] + each.vetoed[rows] for each in standings)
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
            return Disagreement(pair, found, None)
        both = [Alternative.at(ranking.table, row) for row in found]
        gap = compare(scorer, scorer.spec.view, both, False, None, ranking.table)
        shares.append(gap.shares * scorer.outcome.better / scorer.outcome.span)
    return Disagreement(pair, found, np.array(shares))
