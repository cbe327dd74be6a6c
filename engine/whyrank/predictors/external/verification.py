"""Comparing our answers for the user's frame with the estimator's own."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from whyrank.arrays import Floats, is_complete
from whyrank.errors import WhyrankError, notify
from whyrank.predictors.external.answers import described
from whyrank.predictors.external.columns.inputs import is_frame
from whyrank.predictors.external.predictor import ExternalPredictor
from whyrank.predictors.protocols import Predictor
from whyrank.spec.criteria import MISSING

SAMPLE = 100  # rows, beside one with a missing value in each column
AGREEMENT = 1e-5  # of the size of the answers


def verify(predictors: Mapping[str, Predictor], frame: Any, rows: Floats) -> None:
    """Refuse if an estimator's answers for a sample of the user's `frame` are not ours for those `rows`."""
    estimators = [
        p for p in predictors.values() if isinstance(p, ExternalPredictor) and p.inputs.form != "mapping"
    ]
    if not (estimators and is_frame(frame) and len(frame) == len(rows)):
        return
    if not len(whole := np.flatnonzero(is_complete(rows))):
        return
    sample = np.union1d(whole[:: -(-len(whole) // SAMPLE)], whole[(rows == MISSING)[whole].argmax(axis=0)])
    for predictor in estimators:
        try:
            with warnings.catch_warnings(action="ignore"):
                answer = predictor.answer(predictor.inputs.among(frame, sample.tolist()))
        except Exception as error:
            notify(
                f"the predictor refuses these columns as they are ({type(error).__name__}), so it gets them "
                "in the types that it was fitted on, and no score was checked against its own."
            )
            return
        own = predictor.figures(answer, rows[sample])
        # The copies of the first row show an estimator whose answers depend on the rest of the batch.
        ours = predictor.predict(rows[np.append(sample[:1].repeat(len(sample) // 4), sample)])[-len(sample) :]
        errors = np.abs(ours - own)
        if errors.max() > AGREEMENT * np.abs(own).max():
            row, output = np.unravel_index(errors.argmax(), errors.shape)
            raise WhyrankError(
                f"the predictor gives {own[row, output]:.6g} for row {sample[row] + 1:,} of the frame, but "
                f"{ours[row, output]:.6g} for that row as the model reads it: "
                f"{described(predictor.criteria, rows[sample[row]])}. Expected the same. Give it the frame "
                "that it was fitted on, as `alternatives=` or to from_estimator, to show the types. "
                "Labels must be spelt as there. "
                "Its answer for a row must not vary between calls, or depend on the other rows."
            )
