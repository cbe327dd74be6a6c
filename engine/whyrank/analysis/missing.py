"""Where a criterion's extreme is its missing value, so that a text must not blame the value on record."""

import numpy as np

from whyrank.analysis.scoring import Scorer
from whyrank.arrays import Bools, Floats
from whyrank.predictors.protocols import Sweeping
from whyrank.results.analysis import NO_EFFECT
from whyrank.search.objective import Objective
from whyrank.spec.criteria import MISSING


def missing_is_extreme(
    scorer: Scorer, rows: Floats, ends: Floats, sign: int, wanted: Bools | None = None
) -> Bools:
    """Rows by criteria: whether missing gives the extreme in `ends`, which no other value comes near.

    rows: as the predictor must get them.
    sign: 1 for the highest scores, and -1 for the lowest.
    wanted: the cells to look at, if not all.
    """
    criteria, margin = scorer.spec.criteria, NO_EFFECT * scorer.outcome.span
    found = (rows[:, : len(criteria)] != MISSING) & [criterion.tries_missing for criterion in criteria]
    row, column = np.nonzero(found if wanted is None else found & wanted)
    found[:] = False
    if not len(row):
        return found
    objective = Objective(scorer.predictor, scorer.output, criteria)
    blank = objective.scores_along(rows[row], column[:, None], np.full((len(row), 1), MISSING))[:, 0]
    reached = sign * (ends[row, column] - blank) < margin
    columns, involved, curves = np.unique(column[reached]).tolist(), np.unique(row[reached]), {}
    if (swept := [one for one in columns if objective.axes[one].swept]) and isinstance(
        scorer.predictor, Sweeping
    ):
        curves = dict(zip(swept, scorer.predictor.sweep(rows[involved], swept, scorer.output), strict=True))
    for one in columns:
        some, axis = row[reached & (column == one)], objective.axes[one]
        if one in curves:
            scores = curves[one][involved.searchsorted(some)]
        else:
            scores = objective.scores_along(rows[some], np.array([[one]]), axis.values[None])
        others = (sign * scores[:, axis.values != MISSING]).max(axis=1)
        found[some, one] = sign * ends[some, one] - others > margin
    return found
