"""What every predictor does, and what only some can. Analysis asks for an ability, never a class."""

from typing import Protocol, runtime_checkable

from whyrank.arrays import Floats


class Predictor(Protocol):
    """Scores one outcome, before any veto."""

    def predict(self, rows: Floats) -> Floats:
        """Rows by outputs: one score within the outcome's range, or a degree for each class.

        `rows` has no empty cell.
        """


@runtime_checkable
class Measuring(Protocol):
    """Has its own idea of which alternatives are alike."""

    def embed(self, rows: Floats) -> Floats:
        """Points whose Euclidean distances are the predictor's own."""


@runtime_checkable
class Tappable(Protocol):
    """Has hidden units that can be wiretapped."""

    def activity(self, rows: Floats) -> Floats:
        """Rows by hidden units, on 0..1."""
