"""Scores, requirements and classes, for cells that may be sets of values."""

from collections.abc import Iterator

import numpy as np

from whyrank.analysis.scoring.scorer import Evaluation, Scorer, require_known
from whyrank.arrays import Floats, Ints, is_complete
from whyrank.spec import Spec
from whyrank.spec.cells import Cells

__all__ = ["Evaluation", "Scorer", "require_known"]


def imputed(spec: Spec, rows: Floats) -> Floats:
    return Cells(rows).imputed(spec.criteria)


def missing_patterns(rows: Floats) -> Iterator[tuple[tuple[int, ...], Ints]]:
    for row in np.flatnonzero(~is_complete(rows)):
        yield tuple(np.flatnonzero(np.isnan(rows[row])).tolist()), np.array([row])
