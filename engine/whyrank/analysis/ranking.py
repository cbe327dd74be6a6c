"""Alternatives to their ranks."""

import numpy as np

from whyrank.analysis.learned.fit import Fit
from whyrank.analysis.scoring import Evaluation, Scorer
from whyrank.arrays import TOLERANCE, Floats
from whyrank.results.ranking import FAILED, Ranking, Standings
from whyrank.spec import Outcome
from whyrank.tables.table import Table

EXCLUDED = -1e9  # the merit of a vetoed alternative: below any that qualifies, even on a scale with no ends


def rank(scorer: Scorer, table: Table, fit: Fit | None = None) -> Ranking:
    found = scorer.evaluate(scorer.among(table))
    return Ranking(
        scorer.outcome,
        scorer.output,
        table,
        standings(scorer.outcome, found),
        found.scores,
        found.requirements,
        found.classes.certain if found.classes else None,
        found.classes.possible if found.classes else None,
        bool(fit and fit.guessing),
    )


def merit_ranges(outcome: Outcome, found: Evaluation) -> Floats:
    """Rows by 2: the worst and the best of what they are ranked by."""
    merits = outcome.merit(found.ranges[:, :: outcome.better])
    if outcome.ordered and found.classes:
        merits = (found.classes.ends + merits / 2) / (outcome.outputs - 0.5)
    merits[(found.requirements.states == FAILED).any(axis=1)] = EXCLUDED
    return merits


def standings(outcome: Outcome, found: Evaluation) -> Standings:
    merits = merit_ranges(outcome, found)[:, 0]
    order = np.argsort(-merits)
    starts = np.flatnonzero(np.diff(merits[order], prepend=np.inf) < -TOLERANCE)
    sizes = np.diff(starts, append=len(order))
    ranks, tied = np.empty_like(order), np.empty(len(order), bool)
    ranks[order], tied[order] = np.repeat(starts + 1, sizes), np.repeat(sizes > 1, sizes)
    order = order[np.argsort(ranks[order] * len(order) + order, kind="stable")]
    return Standings(found.ranges, found.exact, merits, ranks, tied, merits == EXCLUDED, order)
