"""The smallest change that overtakes a rival, or reaches a score or a class."""

from numbers import Real

import numpy as np

from whyrank.analysis.goals import belonging, reaching
from whyrank.analysis.learning import Fit
from whyrank.analysis.scoring import Scorer, require_known
from whyrank.errors import WhyrankError, plain, quoted
from whyrank.results.improvement import Improvement
from whyrank.results.ranking import FAILED
from whyrank.search.counterfactual import counterfactual
from whyrank.tables.alternatives import Alternative
from whyrank.tables.table import Table


def improve(
    scorer: Scorer,
    alternative: Alternative,
    listed: Table | None,
    fit: Fit | None,
    *,
    rival: Alternative | None = None,
    score: float | None = None,
) -> Improvement:
    """With neither `rival` nor `score`, the goal is the scorer's class."""
    outcome, row = scorer.outcome, alternative.row
    require_known(scorer.spec, row)
    if rival:
        if rival.position is not None and rival.position == alternative.position and not alternative.original:
            raise WhyrankError(f"{quoted(rival.name)} cannot overtake itself. Name another alternative.")
        score = float(scorer.score_range(rival.cells.values)[0, int(outcome.better > 0)])  # at its best
    elif score is not None and not (isinstance(score, Real) and outcome.low <= score <= outcome.high):
        raise WhyrankError(
            f"no score is {score!r}: they run from {plain(outcome.low)} to {plain(outcome.high)}."
        )
    margin = belonging(scorer) if score is None else reaching(scorer, score, beyond=rival is not None)
    changed, reached = counterfactual(scorer.spec, margin, row, row[None] if listed is None else listed.rows)
    rows = np.array([row, changed])
    return Improvement(
        outcome,
        scorer.output,
        alternative.name,
        (alternative.original or alternative.cells).values[0],
        rows,
        scorer.score(rows),
        (scorer.requirements(rows) == FAILED).any(axis=1),
        reached,
        score,
        (rival.name or "B") if rival else None,
        not (rival and np.isnan(rival.row).any()),
        bool(fit and fit.remote(rows[1:])[0]),
    )
