"""Which findings make up a report."""

import numpy as np

from whyrank.analysis.comparison import compare
from whyrank.analysis.explanation import Explainer
from whyrank.analysis.improvement import improve
from whyrank.errors import WhyrankError
from whyrank.results.explanation import Cases
from whyrank.results.learning import Training
from whyrank.results.ranking import Ranking
from whyrank.results.report import Report
from whyrank.tables.alternatives import Alternative

SHORT, TOP = 30, 10  # a report explains all of a short table, and the top of a longer one
RIVALS = 3  # whose way to first place a report tells


def report(explainer: Explainer, ranking: Ranking, top: int | None, training: Training | None) -> Report:
    """`top` alternatives are explained in full."""
    scorer, fit, table, ranked = explainer.scorer, explainer.fit, ranking.table, ranking.standings
    if not len(ranked.order):
        raise WhyrankError(f"{table.source}: there is no alternative to report on.")
    leaders = [Alternative.at(table, position) for position in ranked.order[: RIVALS + 1].tolist()]
    complete = [leader for leader in leaders if not np.isnan(leader.row).any()]
    margin, improvements = None, []
    if classes := scorer.outcome.classes:
        improvements = [
            improve(scorer.about(classes[scorer.runner_up(one.row)]), one, table, fit) for one in complete
        ]
    elif not ranked.vetoed[ranked.order[0]]:  # or else all are ruled out, and there is none to overtake
        margin = compare(scorer, explainer.outline.view, leaders[:2], False, fit) if leaders[1:] else None
        improvements = [
            improve(scorer, one, table, fit, rival=leaders[0]) for one in complete if one is not leaders[0]
        ]
    rows = ranked.order[: top or (SHORT if len(ranked.order) <= SHORT else TOP)].tolist()
    positions = [] if classes else [ranked.places(slice(row, row + 1))[0] for row in rows]
    explanations = explainer.explain(Cases([table.names[row] for row in rows], table.cells[rows], positions))
    return Report(
        ranking, explanations, margin, tuple(improvements), training, fit.inspection if fit else None
    )
