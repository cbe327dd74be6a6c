"""A ranking to the verdict on its first place, and to all that bears on it."""

from dataclasses import replace
from numbers import Real

import numpy as np

from whyrank.analysis.learned.fit import Fit
from whyrank.analysis.robustness.acceptability import chances, worth_knowing
from whyrank.analysis.robustness.joint_shift import joint_shift
from whyrank.analysis.robustness.optimality import any_weights
from whyrank.analysis.robustness.reweighting import EXCLUDED, Reweighting, leading
from whyrank.analysis.robustness.simulation import Simulation, posterior_draws
from whyrank.analysis.robustness.switching import along, directions, switches
from whyrank.analysis.scoring import Scorer
from whyrank.arrays import TOLERANCE, Floats
from whyrank.errors import WhyrankError, quoted
from whyrank.results.ranking import OPEN, Ranking, Standings
from whyrank.results.robustness import SPREAD, Firmness, Robustness, Switch, WeightProfile
from whyrank.spec import Preference, Weights

PROFILE_STEPS, PROFILE_ROWS = 200, 6


def firmness(scorer: Scorer, ranking: Ranking, fit: Fit | None = None, spread: float = SPREAD) -> Firmness:
    """The verdict and the switching weights alone, which take a small part of the time of `robust`."""
    simulation = _simulation(scorer, ranking, fit, spread)
    return _firmness(simulation, *_fillings(simulation), every_rank=False)


def robust(
    scorer: Scorer, ranking: Ranking, fit: Fit | None = None, spread: float = SPREAD, *, whole: bool = True
) -> Robustness:
    """Unless `whole`, it is not asked who could win under any weights, which needs a solver."""
    simulation = _simulation(scorer, ranking, fit, spread)
    model, (worst, best) = simulation.model, _fillings(simulation)
    found = _firmness(simulation, worst, best, every_rank=True)
    shift = joint_shift(model, found.rows, found.leaders[0]) if model and found.switches else None
    cells, next_example = worth_knowing(simulation, found.chances)
    return Robustness(
        found,
        shift,
        any_weights(Simulation(scorer, ranking, model, None, None), worst, best) if model and whole else None,
        cells,
        None if found.verdict == "firm" else next_example,
        fit.assessment.error if fit and not simulation.fit else None,
    )


def weight_profile(scorer: Scorer, found: Firmness, switch: Switch) -> WeightProfile:
    """Of the leaders, and of those who come first somewhere along that weight."""
    simulation = _simulation(scorer, found.ranking, None, found.spread)
    model = simulation.model
    assert model
    inside, outside = (ways[list(model.members).index(switch.name)] for ways in directions(model))
    edges = np.add.outer([switch.low, switch.high], [-1e-6, 1e-6]).ravel()
    shares = np.unique(np.concatenate([np.linspace(0, 1, PROFILE_STEPS + 1), edges]).clip(0, 1))
    merits = model.merits(found.rows[None], along(inside, outside, shares))
    outward = merits[np.argsort(np.abs(shares - switch.weight), kind="stable")]
    firsts = outward.argmax(axis=1)[outward.max(axis=1) > EXCLUDED].tolist()
    named = [*found.leaders, switch.below, switch.above, *firsts, *found.ranking.standings.order[:3].tolist()]
    rows = tuple(row for row in dict.fromkeys(named) if row is not None)[:PROFILE_ROWS]
    outcome, merits = scorer.outcome, np.where(merits[:, rows] > EXCLUDED, merits[:, rows], np.nan)
    return WeightProfile(
        outcome, switch, shares, rows, outcome.worst + outcome.better * outcome.span * merits
    )


def _simulation(scorer: Scorer, ranking: Ranking, fit: Fit | None, spread: float) -> Simulation:
    if not (isinstance(spread, Real) and 0 < spread <= 1):
        raise WhyrankError(f"spread is {spread!r}, but must be above 0 and at most 1, such as 0.25 for 25%.")
    if scorer.outcome.classes:
        raise WhyrankError(
            f"{quoted(scorer.outcome.name)} gives classes, so there is no first place to hold. "
            "`improve` finds what would change an alternative's class."
        )
    if not len(ranking.table.rows):
        raise WhyrankError(f"{ranking.table.source}: there is no alternative to rank.")
    preference = scorer.outcome.preference
    model = Reweighting(scorer, preference) if isinstance(preference, Weights) else None
    return Simulation(scorer, ranking, model, fit if posterior_draws(fit, scorer) else None, float(spread))


def _fillings(simulation: Simulation) -> tuple[Floats, Floats]:
    scorer, table = simulation.scorer, simulation.ranking.table
    return (table.rows, table.rows) if simulation.complete.all() else scorer.fillings(scorer.among(table))


def _firmness(simulation: Simulation, worst: Floats, best: Floats, every_rank: bool) -> Firmness:
    ranking, model, found = simulation.ranking, simulation.model, chances(simulation, every_rank)
    standings = ranking.standings
    leaders = np.flatnonzero((standings.ranks == 1) & ~standings.vetoed)
    least, reach = np.sort(ranking.outcome.merit(standings.ranges)).T
    open_ = (reach > least[standings.order[0]] + TOLERANCE) & ~standings.vetoed
    open_[leaders] &= len(leaders) > 1 or (ranking.requirements.states[leaders] == OPEN).any()
    if model and model.relative and (open_ & simulation.complete).any():
        # Another's uncertain value moves all scores at once, so ranges that overlap are not enough.
        open_ &= ~simulation.complete | (chances(replace(simulation, spread=0), False).first > 0)
    contenders = np.flatnonzero(open_)
    contenders = contenders[np.lexsort((-reach[contenders], -found.first[contenders]))]
    turns: tuple[Switch, ...] = ()
    exact = True
    rows = worst
    if not (len(contenders) or simulation.complete.all()):
        rows = np.where((standings.ranks == 1)[:, None], worst, best)
    if model and len(leaders) == 1 and (simulation.complete.all() or _leads(model, rows, leaders[0])):
        turns, exact = switches(model, rows, int(leaders[0]))
    return Firmness(
        ranking,
        simulation.spread or 0.0,
        tuple(leaders.tolist()),
        tuple(contenders.tolist()),
        np.count_nonzero(~standings.vetoed) == 1 and all(s.low == 0 and s.high == 1 for s in turns),
        found,
        rows,
        turns,
        exact,
        _decisive(turns, ranking.outcome.preference),
        _rivals(standings, reach, int(leaders[0])) if len(leaders) == 1 else None,
    )


def _decisive(turns: tuple[Switch, ...], preference: Preference) -> tuple[Switch, bool] | None:
    """The written weight that changes the winner at the least factor, or else the first that can."""
    written = preference.declared if isinstance(preference, Weights) else {}
    moves = [
        (s, rises, limit) for s in turns for rises, limit in ((False, s.low), (True, s.high)) if 0 < limit < 1
    ]

    def log_factor(move: tuple[Switch, bool, float]) -> float:
        switch, _, limit = move
        if switch.name not in written or not 0 < switch.weight < 1:
            return np.inf
        return round(abs(np.log(limit * (1 - switch.weight) / (switch.weight * (1 - limit)))), 9)

    return min(moves, key=log_factor)[:2] if moves else None


def _rivals(standings: Standings, reach: Floats, leader: int) -> tuple[int, int] | None:
    behind = standings.order[(standings.order != leader) & ~standings.vetoed[standings.order]]
    return (int(behind[0]), int(behind[reach[behind].argmax()])) if len(behind) else None


def _leads(model: Reweighting, rows: Floats, row: int) -> bool:
    """Whether `row` is first among these rows. At its worst it may fail a veto, or lose by a formula."""
    return bool(leading(model.merits(rows[None], model.shares[None]))[0, row])
