"""Opening up a network, after Dawson and Medler: bands, their signatures, and rules that act like it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from whyrank.analysis.bands import Unit, banding, commonest, wiretap
from whyrank.analysis.boxes import Grid
from whyrank.analysis.extraction import extract
from whyrank.arrays import Floats, Ints
from whyrank.predictors.abilities import Predictor, Tappable
from whyrank.predictors.declared import RuleList
from whyrank.spec import Criterion, Outcome, Spec
from whyrank.spec.rules import ClassRule, holds

PROBED = 2000  # rows on which each criterion's effect is measured
FRESH = 20_000  # nearby rows kept from extraction, to measure it


class Network(Predictor, Tappable, Protocol):
    pass


@dataclass(frozen=True)
class Aim:
    nearby: int  # rows that extraction sees beside the examples
    weight: float  # of each of those, against 1 for an example
    thrift: float  # the share of remaining errors that a rule or condition must remove


SHORT = Aim(4000, 0.0005, 0.02)  # nearby rows only settle what the examples leave open
FAITHFUL = Aim(60_000, 0.1, 0.01)


@dataclass(frozen=True)
class Signature:
    """The examples that fall in the same band of every unit."""

    bands: tuple[str, ...]  # such as ("0-C", "1-A")
    class_: int  # the commonest that they were given
    count: int
    share: float  # of all examples
    purity: float  # the share of them that were given that class


@dataclass(frozen=True, eq=False)
class Inspection:
    activity: Floats  # examples by hidden units
    units: tuple[Unit, ...]
    signatures: tuple[Signature, ...]  # most frequent first
    rules: tuple[ClassRule, ...]  # the first that holds wins, and the last always holds
    coverage: tuple[int, ...]  # how many examples each rule decides
    fidelity_examples: float  # the share on which rules and network agree
    fidelity_nearby: float  # the same, on rows with one criterion redrawn that extraction never saw
    accuracy: float  # of the rules, against the classes given

    def bands_of(self, activity: Floats) -> tuple[str | None, ...]:
        """The bands of one case, such as "0-C". None where a unit's activity lies in no band."""
        bands = (unit.band(level) for unit, level in zip(self.units, activity, strict=True))
        return tuple(f"{i}-{band.label}" if band else None for i, band in enumerate(bands))

    def rule_of(self, row: Floats) -> int:
        """The position of the rule that decides one case. Its class need not be the network's."""
        return next(i for i, rule in enumerate(self.rules) if holds(rule.condition, row))


def inspect(
    predictor: Network,
    criteria: tuple[Criterion, ...],
    outcome: Outcome,
    rows: Floats,
    classes: Ints,
    *,
    faithful: bool = False,
    seed: int = 0,
) -> Inspection:
    """`faithful` asks for the longer rules that also hold near the examples."""
    random, aim = np.random.default_rng(seed), FAITHFUL if faithful else SHORT
    activity, grid = predictor.activity(rows), Grid(criteria, rows)
    moved = effects(predictor, criteria, rows, random)
    units = tuple(
        wiretap(grid, levels, by_criterion, classes, outcome.outputs)
        for levels, by_criterion in zip(activity.T, moved.T, strict=True)
    )

    near = nearby(criteria, rows, FRESH + FAITHFUL.nearby, random)
    fresh, spare = np.split(near, [-(-len(near) * FRESH // (FRESH + FAITHFUL.nearby))])
    seen = np.concatenate([rows, spare[: aim.nearby]])
    rules = extract(
        criteria,
        np.flatnonzero(moved.any(axis=1)),  # a rule must not give a reason that the network never reads
        seen,
        predictor.predict(seen).argmax(axis=1),
        kinds(np.rint(2 * predictor.activity(seen))),  # nearby rows lie in no band, but are off, half or on
        np.where(np.arange(len(seen)) < len(rows), 1, aim.weight),
        aim.thrift,
        random,
    )
    listed = RuleList(Spec(criteria, (outcome,), class_rules=rules))

    def fidelity(cases: Floats) -> float:
        return float(np.mean(listed.predict(cases).argmax(axis=1) == predictor.predict(cases).argmax(axis=1)))

    return Inspection(
        activity,
        units,
        signatures(units, activity, classes),
        rules,
        tuple(np.bincount(listed.first(rows), minlength=len(rules)).tolist()),
        fidelity(rows),
        fidelity(fresh if len(fresh) else rows),  # the examples may be all the rows that there are
        float(np.mean(listed.predict(rows).argmax(axis=1) == classes)),
    )


def kinds(rows: Floats) -> Ints:
    """A number for each row, the same for rows that are the same."""
    whole = np.ascontiguousarray(rows + 0.0).view(f"V{8 * rows.shape[1]}")
    return np.unique(whole.ravel(), return_inverse=True)[1]


def signatures(units: Sequence[Unit], activity: Floats, classes: Ints) -> tuple[Signature, ...]:
    places = np.column_stack([banding(levels) for levels in activity.T])
    kind = kinds(places.astype(float))
    groups = np.split(np.argsort(kind, kind="stable"), np.bincount(kind).cumsum()[:-1])
    found = []
    for group in groups:
        bands = tuple(f"{i}-{units[i].bands[place].label}" for i, place in enumerate(places[group[0]]))
        class_, purity = commonest(classes[group])
        found.append(Signature(bands, class_, len(group), len(group) / len(classes), purity))
    return tuple(sorted(found, key=lambda signature: (-signature.count, signature.bands)))


def draw(criterion: Criterion, count: int, random: np.random.Generator) -> Floats:
    """Evenly among the legal values."""
    overhang = (criterion.step or 0) / 2
    return criterion.snap(random.uniform(criterion.low - overhang, criterion.high + overhang, count))


def effects(
    network: Tappable, criteria: Sequence[Criterion], rows: Floats, random: np.random.Generator
) -> Floats:
    """Criteria by units: how far activity moves, on average, when the criterion is redrawn."""
    probes = rows[random.integers(len(rows), size=PROBED)]
    before, moved = network.activity(probes), []
    for column, criterion in enumerate(criteria):
        changed = probes.copy()
        changed[:, column] = draw(criterion, PROBED, random)
        moved.append(np.abs(network.activity(changed) - before).mean(axis=0))
    return np.array(moved)


def nearby(criteria: Sequence[Criterion], rows: Floats, count: int, random: np.random.Generator) -> Floats:
    """Up to `count` examples with one criterion redrawn, in no order: no two alike, and none an example."""
    near = rows[random.integers(len(rows), size=count)]
    for column, criterion in enumerate(criteria):
        cells = near[column :: len(criteria), column]
        cells[:] = draw(criterion, len(cells), random)
    firsts = np.unique(kinds(np.concatenate([rows, near])), return_index=True)[1] - len(rows)
    return near[random.permutation(firsts[firsts >= 0])]
