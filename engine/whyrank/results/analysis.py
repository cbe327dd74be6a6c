"""The dynamic importance and utility of every criterion and concept, for some alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from whyrank.arrays import TOLERANCE, Bools, Floats, Ints

NO_EFFECT = 0.001 - TOLERANCE  # an importance below this is told as none


@dataclass(frozen=True, eq=False)
class Analysis:
    """The figures of some alternatives. All but `score` and `score_range` are before any veto.

    A utility is NaN where the part has no effect, is unknown, or hangs on what is unknown.
    """

    nodes: tuple[str, ...]  # criteria, then concepts
    importance: Floats  # rows by nodes, as are the next four
    utility: Floats
    low: Floats
    high: Floats
    exact: Bools
    score: Floats  # NaN for a row with an empty cell
    score_range: Floats  # rows by 2
    before_vetoes: Floats
    requirements: Ints  # rows by vetoes
    explained: Ints  # the position of the class that the figures are about, or 0
    predicted: Ints  # that of the row's own class; -1 where it has none, or empty cells leave it open

    @classmethod
    def join(cls, pieces: Sequence["Analysis"], order: Ints | slice = slice(None)) -> "Analysis":
        if len(pieces) == 1:
            return pieces[0]
        arrays = (np.concatenate([getattr(p, field.name) for p in pieces]) for field in fields(cls)[1:])
        return cls(pieces[0].nodes, *(array[order] for array in arrays))

    def to_frame(self) -> Any:
        """A pandas frame with a line for each row and node."""
        import pandas

        rows = np.arange(len(self.score))
        keys = {"row": rows.repeat(len(self.nodes)), "name": np.tile(self.nodes, len(rows))}
        return pandas.DataFrame(keys | {f.name: getattr(self, f.name).ravel() for f in fields(self)[1:6]})
