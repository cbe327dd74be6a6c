"""How firm a decision is. An alternative is its position in the ranking's table."""

from dataclasses import dataclass
from typing import Literal

from whyrank.arrays import TOLERANCE, Floats, Ints
from whyrank.results.ranking import MET, Ranking
from whyrank.results.uncertainty import FIRM
from whyrank.spec import Outcome

SPREAD = 0.25  # by default, each declared weight may be off by this share of itself

Doubt = Literal["weights", "cells", "network"]
Verdict = Literal["none", "open", "tie", "alone", "unmeasured", "close", "firm"]


@dataclass(frozen=True)
class Switch:
    """The shares of all weight between which the winner stays first, the others keeping their proportions."""

    name: str  # of a criterion or a concept
    weight: float
    low: float
    high: float
    below: int | None  # who takes over; None at an end of the scale, or where none would qualify
    above: int | None
    # Likewise for its weight as it is written, with all others as they are written. None where it has none.
    declared: tuple[float, ...] | None = None


@dataclass(frozen=True, eq=False)
class Chances:
    """Rank acceptabilities under all that is in doubt at once. Ties share a rank."""

    doubts: tuple[Doubt, ...]
    draws: int
    first: Floats  # by alternative: the share of draws in which it is first, and not excluded
    rows: Ints  # those that `ranks` is about. In a pilot sample, no other came near those ranks
    ranks: Floats  # rows by the first so many ranks


@dataclass(frozen=True, eq=False)
class Firmness:
    """Who is first, and on what that turns."""

    ranking: Ranking
    spread: float
    leaders: tuple[int, ...]  # those in first place; none where all are excluded
    contenders: tuple[int, ...]  # those whose uncertain cells could still put them first, the likeliest first
    alone: bool  # whether all others are excluded, in every draw too
    chances: Chances
    # As the switches take them: the leader's uncertain cells at their worst, and the others' at their best.
    # With contenders, all are at their worst, as in the ranking.
    rows: Floats
    switches: tuple[Switch, ...]  # with declared weights and one leader
    exact: bool  # whether no nearer switch can have been missed
    decisive: tuple[Switch, bool] | None  # the weight that most readily changes the winner, and if by rising
    rivals: tuple[int, int] | None  # of one leader: the runner-up, and the one that may come nearest

    @property
    def winner(self) -> int | None:
        return self.leaders[0] if len(self.leaders) == 1 else None

    @property
    def qualified(self) -> bool:
        """Whether those in first place are sure to meet every requirement."""
        return bool(self.leaders) and bool(
            (self.ranking.requirements.states[list(self.leaders)] == MET).all()
        )

    @property
    def verdict(self) -> Verdict:
        if not self.leaders:
            return "none"
        if self.contenders:
            return "open"
        if self.winner is None:
            return "tie"
        if self.alone:
            return "alone"
        if set(self.chances.doubts) <= {"cells"}:
            return "unmeasured"
        own = self.chances.first[self.winner]
        unshared = min(own, 1 - (self.chances.first.sum() - own))  # scores can tie at the end of their range
        return "firm" if unshared >= FIRM - TOLERANCE and not self.ranking.guessing else "close"


@dataclass(frozen=True)
class JointShift:
    """The least share of itself by which each declared weight must be free to move, to change the winner."""

    size: float
    rival: int | None  # who takes over; None where none would qualify
    weights: dict[str, float]  # the declared weights after the shift
    exact: bool  # or else a smaller shift may do too


@dataclass(frozen=True, eq=False)
class AnyWeights:
    """Who is first when nothing is assumed of the weights. Uncertain cells are drawn evenly."""

    names: tuple[str, ...]  # of the criteria and graded concepts that carry weight
    shares: Floats  # their declared shares of it
    first: Floats  # by alternative: the share of all weightings in which it is first
    weights: dict[int, Floats]  # for each that can win, shares that do it, with its own cells at their best
    untried: Ints  # of a long table, those for which no weights were sought
    exact: bool  # whether those that were tried in vain are proved never to win


@dataclass(frozen=True)
class CellValue:
    """The expected value of learning one cell, and then choosing the alternative that is best on average."""

    row: int
    column: int
    gain: float  # in the outcome's units


@dataclass(frozen=True, eq=False)
class Robustness:
    firmness: Firmness
    shift: JointShift | None  # None without switches, or where no shift short of 100% changes the winner
    any_weights: AnyWeights | None
    cells: tuple[CellValue, ...]  # those worth finding out, the most first
    next_example: int | None  # of a learned model: the one to score next, to settle first place
    error: float | None  # of a learned model with no posterior: its cross-validated error


@dataclass(frozen=True, eq=False)
class WeightProfile:
    """Some alternatives' scores as one share of the weight goes from 0 to 1."""

    outcome: Outcome
    switch: Switch
    shares: Floats
    rows: tuple[int, ...]
    scores: Floats  # shares by rows; NaN where excluded
