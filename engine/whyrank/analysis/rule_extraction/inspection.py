"""Opening up a network, after Dawson and Medler: bands, their signatures, and rules that act like it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.analysis.rule_extraction.bands import Unit, banding, commonest, wiretap
from whyrank.analysis.rule_extraction.extraction import Network, effects, extract
from whyrank.arrays import Floats, Ints, unique_rows
from whyrank.networks.rule_learning.boxes import Discretisation
from whyrank.predictors.declared.class_rules import RuleList
from whyrank.spec import Criterion, Outcome
from whyrank.spec.rules import ClassRule, holds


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
    random = np.random.default_rng(seed)
    activity, grid = predictor.activity(rows), Discretisation(criteria, rows)
    moved = effects(predictor, criteria, rows, random)
    units = tuple(
        wiretap(grid, levels, by_criterion, classes, outcome.outputs)
        for levels, by_criterion in zip(activity.T, moved.T, strict=True)
    )

    read = np.flatnonzero(moved.any(axis=1))  # a rule must not give a reason that the network never reads
    rules, fresh = extract(predictor, criteria, read, rows, faithful, random)
    listed = RuleList(criteria, outcome, rules)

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


def signatures(units: Sequence[Unit], activity: Floats, classes: Ints) -> tuple[Signature, ...]:
    places = np.column_stack([banding(levels) for levels in activity.T])
    kind = unique_rows(places.astype(float))[1]
    groups = np.split(np.argsort(kind, kind="stable"), np.bincount(kind).cumsum()[:-1])
    found = []
    for group in groups:
        bands = tuple(f"{i}-{units[i].bands[place].label}" for i, place in enumerate(places[group[0]]))
        class_, purity = commonest(classes[group])
        found.append(Signature(bands, class_, len(group), len(group) / len(classes), purity))
    return tuple(sorted(found, key=lambda signature: (-signature.count, signature.bands)))
