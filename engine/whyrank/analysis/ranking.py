"""Alternatives to their ranks."""

import numpy as np

from whyrank.analysis.scoring import Scorer
from whyrank.arrays import TOLERANCE, Floats
from whyrank.results.ranking import FAILED, Ranking, Standings
from whyrank.tables.table import Table


def rank(scorer: Scorer, table: Table) -> Ranking:
    classes = scorer.certain_classes(table.rows) if scorer.outcome.classes else None
    return Ranking(scorer.outcome, scorer.output, table, standings(scorer, table.rows), classes)


def standings(scorer: Scorer, rows: Floats) -> Standings:
    ranges = scorer.score_range(rows)
    merits = scorer.outcome.merit(ranges[:, 0 if scorer.outcome.better > 0 else 1])
    order = np.argsort(-merits)
    starts = np.flatnonzero(np.diff(merits[order], prepend=np.inf) < -TOLERANCE)
    sizes = np.diff(starts, append=len(order))
    ranks, tied = np.empty_like(order), np.empty(len(order), bool)
    ranks[order], tied[order] = np.repeat(starts + 1, sizes), np.repeat(sizes > 1, sizes)
    vetoed = (scorer.requirements(rows) == FAILED).any(axis=1)
    order = order[np.argsort((2 * ranks + vetoed)[order] * len(order) + order, kind="stable")]
    return Standings(ranges, merits, ranks, tied, vetoed, order)
