"""An analysis to the figures and terms of a view's parts."""

import numpy as np

from whyrank.results.analysis import NO_EFFECT, Analysis
from whyrank.results.explanation import PARTS, Outline, Parts
from whyrank.spec.terms import nearest_terms


def parts_of(outline: Outline, analysis: Analysis) -> Parts:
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
    return Parts(
        outline,
        analysis,
        importance,
        utility,
        relative,
        share,
        prominence,
        nearest_terms(outline.importance_terms, prominence + 0 * effect),
        nearest_terms(outline.utility_terms, utility),
    )
