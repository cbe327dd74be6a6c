"""Dynamic importance and utility, from the extremes that each criterion and concept can give.

DI = (high - low) / the outcome's range        DU = (score - low) / (high - low)
"""

from dataclasses import replace

import numpy as np

from whyrank.analysis.scoring import Scorer, imputed, missing_patterns
from whyrank.arrays import Bools, Floats, Ints
from whyrank.errors import WhyrankError
from whyrank.results.analysis import NO_EFFECT, Analysis
from whyrank.search.extremes import extreme_rows, find_extremes

PLOTTED, PLOTTED_FIGURES = 500, 8_000  # the most alternatives in an overview, and times their parts
AGREEMENT = 0.2  # how far a utility may move with an empty cell, and still be told


def analyse(scorer: Scorer, rows: Floats, method: str = "search", own_class: bool = False) -> Analysis:
    """With `own_class`, each row's figures are about its own class, and not the scorer's."""
    predicted = np.full(len(rows), -1)
    if not scorer.outcome.classes or not len(rows):
        return _analyse(scorer, rows, method, predicted)
    classes, sure = scorer.classify(rows)
    predicted[sure] = classes[sure]
    if not own_class:
        return _analyse(scorer, rows, method, predicted)
    pieces = [
        _analyse(replace(scorer, output=own), rows[classes == own], method, predicted[classes == own])
        for own in sorted(set(classes.tolist()))
    ]
    return Analysis.join(pieces, np.argsort(np.argsort(classes, kind="stable")))


def overview(scorer: Scorer, rows: Floats, own_class: bool) -> Analysis:
    """The analysis of all rows or, of more than a plot can show, an even sample."""
    if not len(rows):
        raise WhyrankError("there is no alternative to plot.")
    most = min(PLOTTED, max(20, PLOTTED_FIGURES // len(scorer.spec.nodes)))
    return analyse(scorer, rows[:: -(-len(rows) // most)], own_class=own_class)


def _analyse(scorer: Scorer, rows: Floats, method: str, predicted: Ints) -> Analysis:
    spec, outcome = scorer.spec, scorer.outcome
    score, low, high, utility, exact = _figures(scorer, imputed(spec, rows), method)
    for empty, some in missing_patterns(rows):
        # A known part is judged only where the worst and the best filling agree with the middle one.
        ends = extreme_rows(scorer.predictor, scorer.output, spec.criteria, imputed(spec, rows[some]), empty)
        for _, other_low, other_high, other_utility, _ in (_figures(scorer, end, method) for end in ends):
            woken = (high[some] - low[some] < NO_EFFECT * outcome.span) & ~np.isnan(other_utility)
            low[some], high[some] = (
                np.where(woken, other_low, low[some]),
                np.where(woken, other_high, high[some]),
            )
            utility[some] = np.where(np.abs(other_utility - utility[some]) > AGREEMENT, np.nan, utility[some])
        unknown = np.flatnonzero([not set(empty).isdisjoint(under) for under in spec.columns.values()])
        utility[np.ix_(some, unknown)] = np.nan
        score[some], exact[some] = np.nan, False

    ranges = np.column_stack([score, score])
    if scorer.vetoes or np.isnan(score).any():
        ranges = scorer.score_range(rows)
    return Analysis(
        nodes=tuple(spec.nodes),
        importance=np.clip((high - low) / outcome.span, 0, 1),
        utility=utility,
        low=low,
        high=high,
        exact=exact,
        score=np.where(np.isnan(score), np.nan, ranges[:, 0]),
        score_range=ranges,
        before_vetoes=score,
        requirements=scorer.requirements(rows),
        explained=np.full(len(rows), scorer.output),
        predicted=predicted,
    )


def _figures(scorer: Scorer, rows: Floats, method: str) -> tuple[Floats, Floats, Floats, Floats, Bools]:
    spec, outcome = scorer.spec, scorer.outcome
    found = find_extremes(
        scorer.predictor, scorer.output, spec.criteria, rows, tuple(spec.columns.values()), method
    )
    score = scorer.before_vetoes(rows)
    spread = found.high - found.low
    gained = score[:, None] - found.low if outcome.better > 0 else found.high - score[:, None]
    utility = np.clip(gained / np.where(spread < NO_EFFECT * outcome.span, np.nan, spread), 0, 1)
    return score, found.low, found.high, utility, found.exact
