"""An analysis to the figures and terms of a view's parts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whyrank.analysis.missing import missing_is_extreme
from whyrank.analysis.scoring import Scorer
from whyrank.arrays import Bools, Floats
from whyrank.predictors.protocols import Sweeping
from whyrank.results.analysis import NO_EFFECT, Analysis
from whyrank.results.explanation import PARTS, Outline, Parts
from whyrank.results.trace import WeightsTrace
from whyrank.search.objective import Objective
from whyrank.spec import Outcome, Spec
from whyrank.spec.cells import Cells

USUAL = np.linspace(0.05, 0.95, 10)  # the quantiles of a population against which a value is judged


def parts_of(
    scorer: Scorer, outline: Outline, cells: Cells, analysis: Analysis, worded: bool = True
) -> Parts:
    """Unless they are to be `worded`, their utilities are not judged against a population."""
    importance, utility = analysis.importance[:, outline.nodes], analysis.utility[:, outline.nodes]
    effect, parents = np.where(importance < NO_EFFECT, np.nan, importance), outline.parents.values()
    wholes = np.column_stack([effect, np.ones(len(effect))])[
        :, [outline.slots[p] if p else -1 for p in parents]
    ]
    relative = np.minimum(importance / wholes, 1)
    prominence = share = importance.copy()
    if outline.concept:
        share[:, 1:] = np.nan_to_num(np.minimum(importance[:, 1:] / effect[:, :1], 1))
    if not outline.spec.importance_terms:
        sizes = [max(len(outline.level(p)), 2) if p else max(len(outline.view), PARTS) for p in parents]
        prominence = np.minimum(relative * sizes / PARTS, 1)
    parts = Parts(outline, analysis, importance, utility, relative, share, prominence, utility)
    if worded:
        parts = replace(parts, judged=_judged(scorer, cells, analysis)[:, outline.nodes])
    if worded and any(criterion.tries_missing for criterion in outline.spec.criteria):
        low, high = _missing_at_extremes(scorer, cells, analysis)[..., outline.nodes]
        parts = replace(parts, low_is_missing=low, high_is_missing=high)
    return parts


def _missing_at_extremes(scorer: Scorer, cells: Cells, analysis: Analysis) -> Bools:
    """Two by rows by nodes: whether a criterion's missing value alone gives its low, and its high."""
    rows, found = scorer.seen(cells.imputed(scorer.spec.criteria)), np.zeros((2, *analysis.low.shape), bool)
    count = rows.shape[1]
    for output in np.unique(analysis.explained).tolist():
        about, some = replace(scorer, output=output), analysis.explained == output
        wanted = analysis.importance[some, :count] >= NO_EFFECT
        for side, (ends, sign) in enumerate([(analysis.low, -1), (analysis.high, 1)]):
            found[side, some, :count] = missing_is_extreme(about, rows[some], ends[some], sign, wanted)
    return found


def with_points(parts: Parts, trace: WeightsTrace) -> Parts:
    outline = parts.outline
    weight, points = points_of(outline.spec, outline.outcome, trace, list(outline.parents))
    return replace(parts, weight=weight, points_possible=weight * outline.outcome.span, points=points)


def points_of(
    spec: Spec, outcome: Outcome, trace: WeightsTrace, names: Sequence[str]
) -> tuple[Floats, Floats]:
    """The weight of each named part and, rows by parts, its points. NaN within a graded concept."""
    earned = outcome.span * trace.shares * trace.scaled
    under = [sorted(spec.positions[part] for part in spec.summed[name]) for name in names]
    weight = np.array([trace.shares[columns].sum() for columns in under])
    points = np.array([earned[:, columns].sum(axis=1) for columns in under]).T
    graded = {part for concept in spec.concepts if concept.table for part in concept.parts}
    weightless = (weight == 0) & np.array([name in graded for name in names])
    weight[weightless], points[:, weightless] = np.nan, np.nan
    return weight, points


def _judged(scorer: Scorer, cells: Cells, analysis: Analysis) -> Floats:
    """Rows by nodes: the utility or, given a population, the share of its values that would score worse.

    Equal scores count half. A concept has the mean of its criteria, weighted by their spreads.
    """
    spec, outcome, count = scorer.spec, scorer.outcome, len(scorer.spec.criteria)
    if not (columns := [column for column, criterion in enumerate(spec.criteria) if criterion.quantiles]):
        return analysis.utility
    rows, least = scorer.seen(cells.imputed(spec.criteria)), NO_EFFECT * outcome.span
    shares, spreads = (
        np.nan_to_num(analysis.utility[:, :count], nan=0.5),
        (analysis.high - analysis.low)[:, :count],
    )
    for output in np.unique(analysis.explained).tolist():
        some, objective = (
            np.flatnonzero(analysis.explained == output),
            Objective(scorer.predictor, output, spec.criteria),
        )
        scores = analysis.before_vetoes[some]
        scores = objective.scores(rows[some]) if np.isnan(scores).any() else scores
        leads = outcome.better * (scores[:, None, None] - _usual_scores(objective, rows[some], columns))
        shares[some[:, None], columns] = (1 + (np.sign(leads) * (np.abs(leads) >= least)).mean(axis=2)) / 2
        spreads[some[:, None], columns] = leads.max(axis=2, initial=least) - leads.min(axis=2, initial=0)
    judged = analysis.utility.copy()
    for node, under in enumerate(spec.columns.values()):
        if not set(under).isdisjoint(columns):
            mean = np.average(shares[:, under], axis=1, weights=spreads[:, under])
            judged[:, node] = np.where(np.isnan(judged[:, node]), np.nan, mean)
    return judged


def _usual_scores(objective: Objective, rows: Floats, columns: list[int]) -> Floats:
    """Rows by `columns` by USUAL."""
    criteria, predictor = (objective.criteria[column] for column in columns), objective.predictor
    points = np.array([c.snap(np.quantile(c.quantiles, USUAL, method="nearest")) for c in criteria])
    swept, scores = np.array([objective.axes[c].swept for c in columns]), np.empty((len(rows), *points.shape))
    if swept.any() and isinstance(predictor, Sweeping):
        curves = predictor.sweep(rows, np.array(columns)[swept].tolist(), objective.output)
        for place, curve in zip(np.flatnonzero(swept), curves, strict=True):
            values = objective.axes[columns[place]].values
            scores[:, place] = curve[:, values.searchsorted(points[place]).clip(max=len(values) - 1)]
    if not swept.all():
        moved = np.array(columns)[~swept].repeat(len(USUAL))[None]
        found = objective.scores_along(rows, moved, points[~swept].reshape(1, -1))
        scores[:, ~swept] = found.reshape(len(rows), -1, len(USUAL))
    return scores
