"""A declared preference under many weightings at once.

A weighting gives a share to each leaf: a criterion, or a graded concept. A merit is a score on 0..1, or
EXCLUDED. Merits are linear in the shares, rules included, unless a condition reads a concept's mean utility.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from whyrank.analysis.scoring import Scorer
from whyrank.arrays import TOLERANCE, Bools, Floats
from whyrank.spec import Criterion, Spec, Weights
from whyrank.spec.rules import Rule, columns_read, holds
from whyrank.spec.weights import multiplied_out

EXCLUDED = -1.0
# These stand for a weight of 0 and for no weight, so that the parts of such a concept keep their proportions.
ZERO, UNWEIGHTED = 1e-15, 1e-100
CHUNK = 1 << 22  # numbers in one array


@dataclass(frozen=True, eq=False)
class Utilities:
    """Draws (or one for all) by alternatives by leaves."""

    plain: Floats
    scaled: Floats  # after the rules
    excluded: Bools  # draws (or one for all) by alternatives


@dataclass(frozen=True, eq=False)
class Reweighting:
    scorer: Scorer
    preference: Weights

    @property
    def spec(self) -> Spec:
        return self.scorer.spec

    @cached_property
    def leaves(self) -> dict[int, Criterion]:
        """By column: all that have a weight, and the criteria that could be given one."""
        graded = {name for c in self.spec.concepts if c.scale for name in self.spec.under[c.name]}
        return {
            column: c
            for column, c in enumerate(self.spec.subjects)
            if c.name in self.preference.weights
            or (
                column < len(self.spec.criteria)
                and c.name not in graded
                and (c.formula or c.curve or c.direction(self.scorer.outcome.name))
            )
        }

    @cached_property
    def members(self) -> dict[str, Bools]:
        """For each criterion and concept with a leaf under it, which leaves those are."""
        names = [leaf.name for leaf in self.leaves.values()]
        found = {
            node: np.array([name in under for name in names]) for node, under in self.spec.summed.items()
        }
        return {node: inside for node, inside in found.items() if inside.any()}

    def shifted(self, factors: Mapping[str, Any]) -> Floats:
        """The shares, along the last axis, once declared weights are multiplied by these factors."""
        tree = {
            whole: {name: (weight or ZERO) * factors.get(name, 1.0) for name, weight in parts.items()}
            for whole, parts in self.preference.tree.items()
        }
        final = multiplied_out(tree)
        weights = np.array(
            np.broadcast_arrays(*(final.get(c.name, UNWEIGHTED) for c in self.leaves.values()))
        )
        weights /= weights.sum(axis=0)
        return weights.T

    @cached_property
    def shares(self) -> Floats:
        return self.shifted({})

    def means_read(self, rules: Iterable[Rule]) -> list[int]:
        """The columns of the concepts whose mean utility these rules read."""
        subjects = self.scorer.subjects
        return [column for column in subjects.concepts_read(rules) if column in subjects.means]

    @cached_property
    def linear(self) -> bool:
        return not self.means_read(self.scorer.outcome.rules)

    @cached_property
    def relative(self) -> bool:
        """Whether a utility depends on the other alternatives."""
        return any(leaf.formula and leaf.formula.statistics for leaf in self.leaves.values())

    def utilities(self, rows: Floats, shares: Floats) -> Utilities:
        """`rows` is draws (or one for all) by alternatives by criteria, and `shares` draws by leaves."""
        spec, outcome, rules = self.spec, self.scorer.outcome, self.preference.rules
        if graded := [len(spec.criteria) + at for at, concept in enumerate(spec.concepts) if concept.scale]:
            levels = self.scorer.subjects.read(rows.reshape(-1, rows.shape[-1]), graded)[0]
            rows = levels.reshape(*rows.shape[:2], -1)

        def extended(rules: Sequence[Rule], plain: Floats) -> Floats:
            """As rules read them, with the columns that these do not read left unfilled."""
            if not (means := self.means_read(rules)):
                return rows
            subjects = np.empty((len(spec.subjects), len(shares), rows.shape[1]))
            for column in {column for rule in rules for column in columns_read(rule)}:
                if column in means:
                    own = shares * self.members[spec.subjects[column].name]
                    subjects[column] = _weighted(plain, own / own.sum(axis=1, keepdims=True)).round(12)
                else:
                    subjects[column] = rows[..., column]
            return np.moveaxis(subjects, 0, -1)

        # No veto reads a formula that ranges over those that pass, so the vetoes can come first.
        excluded = np.zeros(rows.shape[:2], bool)
        plain = self._plain(rows, excluded)
        subjects = extended(outcome.vetoes, plain)
        for veto in outcome.vetoes:
            excluded = excluded | holds(veto.condition, subjects)
        if self.relative and excluded.any():
            plain = self._plain(rows, excluded)
        scaled, subjects = plain, extended(rules, plain)
        if rules:
            scaled = np.repeat(plain, max(len(subjects) // len(plain), 1), axis=0)
        for rule in rules:
            under: Any = self.members.get(rule.target, []) if rule.target else slice(None)
            scaled[..., under] *= rule.factor(subjects)[..., None]
        return Utilities(plain, scaled, excluded)

    def _plain(self, rows: Floats, excluded: Bools) -> Floats:
        found = []
        for column, leaf in self.leaves.items():
            cells = rows[..., column]
            if not (leaf.formula and leaf.formula.statistics):
                found.append(self.scorer.subjects.utility(column, cells.ravel()).reshape(cells.shape))
                continue
            cells = cells.clip(leaf.low, leaf.high) if leaf.clamp else cells
            among = ~excluded | excluded.all(axis=1, keepdims=True) | leaf.formula.among_all
            listed = np.where(among, cells, np.nan)
            statistics = {name: _STATISTICS[name](listed, 1)[:, None] for name in leaf.formula.statistics}
            found.append(leaf.formula.utility(np.broadcast_to(cells, listed.shape), statistics))
        return np.moveaxis(np.nan_to_num(np.array(np.broadcast_arrays(*found)), copy=False), 0, -1)

    def merits(self, rows: Floats, shares: Floats) -> Floats:
        """Draws by alternatives, for arguments as in `utilities`."""
        step = max(CHUNK // rows[0].size, 1)
        pieces = [
            merits_of(self.utilities(rows if len(rows) == 1 else rows[some], shares[some]), shares[some])
            for some in (slice(start, start + step) for start in range(0, len(shares), step))
        ]
        return np.concatenate(pieces)


_STATISTICS: Mapping[str, Any] = {"lowest": np.nanmin, "highest": np.nanmax, "mean": np.nanmean}


def merits_of(utilities: Utilities, shares: Floats) -> Floats:
    merits = _weighted(utilities.scaled, shares)
    if utilities.excluded.any():
        np.copyto(merits, EXCLUDED, where=utilities.excluded)
    return merits


def _weighted(utilities: Floats, shares: Floats) -> Floats:
    return shares @ utilities[0].T if len(utilities) == 1 else np.einsum("dal,dl->da", utilities, shares)


def leading(merits: Floats) -> Bools:
    """Which alternatives, along the last axis, are first and not excluded."""
    return merits >= np.maximum(merits.max(axis=-1, keepdims=True), 0) - TOLERANCE


def leader(merits: Floats) -> int | None:
    """None where all are excluded."""
    return int(merits.argmax()) if merits.max() > EXCLUDED else None
