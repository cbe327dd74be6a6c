"""An analysis to the figures and terms of a view's parts."""

from dataclasses import replace

import numpy as np

from whyrank.analysis.scoring import Scorer
from whyrank.arrays import Floats
from whyrank.predictors.protocols import Sweeping
from whyrank.results.analysis import NO_EFFECT, Analysis
from whyrank.results.explanation import PARTS, Outline, Parts
from whyrank.results.trace import WeightsTrace
from whyrank.search.objective import Objective
from whyrank.spec.cells import Cells

USUAL = np.linspace(0.05, 0.95, 7)  # the quantiles of a population against which a value is judged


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
    judged = _usual_utility(scorer, cells, analysis)[:, outline.nodes] if worded else utility
    return Parts(outline, analysis, importance, utility, relative, share, prominence, judged)


def with_points(parts: Parts, trace: WeightsTrace) -> Parts:
    spec, span = parts.outline.spec, parts.outline.outcome.span
    earned = span * trace.shares * trace.scaled
    # A bonus cannot lift the score past the top of its range, so there all points are cut in proportion.
    earned /= np.fmax(earned.sum(axis=1, keepdims=True) / span, 1)
    positions = {name: column for column, name in enumerate(spec.nodes)}
    under = [sorted(positions[part] for part in spec.under[name]) for name in parts.outline.parents]
    weight = np.array([trace.shares[columns].sum() for columns in under])
    points = np.array([earned[:, columns].sum(axis=1) for columns in under]).T
    graded = {part for concept in spec.concepts if concept.table for part in concept.parts}
    weightless = (weight == 0) & np.array([name in graded for name in parts.outline.parents])
    weight[weightless], points[:, weightless] = np.nan, np.nan
    return replace(parts, weight=weight, points_possible=weight * span, points=points)


def _usual_utility(scorer: Scorer, cells: Cells, analysis: Analysis) -> Floats:
    """Rows by nodes: the utility between the extremes over a population's usual values, where there is one.

    So one outlier does not make every other value poor. A concept adds up what its criteria gain and could.
    """
    spec, outcome = scorer.spec, scorer.outcome
    if not (columns := [column for column, criterion in enumerate(spec.criteria) if criterion.quantiles]):
        return analysis.utility
    rows, gained, spread = scorer.seen(cells.imputed(spec.criteria)), *np.empty((2, *cells.values.shape))
    for output in np.unique(analysis.explained).tolist():
        some, objective = analysis.explained == output, Objective(scorer.predictor, output, spec.criteria)
        scores = analysis.before_vetoes[some, None]
        if np.isnan(scores).any():
            scores = objective.scores(rows[some])[:, None]
        low, high = (end[some, : len(spec.criteria)] for end in (analysis.low, analysis.high))
        usual = _usual_scores(objective, rows[some], columns)
        low[:, columns], high[:, columns] = (
            np.minimum(usual.min(axis=2), scores),
            np.maximum(usual.max(axis=2), scores),
        )
        gained[some], spread[some] = scores - low if outcome.better > 0 else high - scores, high - low
    judged = analysis.utility.copy()
    for node, under in enumerate(spec.columns.values()):
        if not set(under).isdisjoint(columns):
            whole = spread[:, under].sum(axis=1)
            usual = gained[:, under].sum(axis=1) / np.where(whole < NO_EFFECT * outcome.span, np.nan, whole)
            judged[:, node] = np.nan_to_num(usual.clip(0, 1), nan=0.5) + 0 * judged[:, node]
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
