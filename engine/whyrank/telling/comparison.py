"""Why one alternative is ahead of another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from whyrank.analysis.comparison import Gap
from whyrank.analysis.importance import NO_EFFECT
from whyrank.analysis.scoring import FAILED, Scorer
from whyrank.spec import Criterion, Strategy
from whyrank.telling import layout, pages
from whyrank.telling.parts import PARTS, flattened
from whyrank.telling.plan import chosen, grouped
from whyrank.telling.rules import shaping_rules, worded_requirement
from whyrank.telling.told import Told, figure
from whyrank.telling.voice import Data, Voice

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Told):
    voice: Voice
    scorer: Scorer
    strategy: Strategy
    names: tuple[str, str]
    gap: Gap
    error: float | None  # of a learned model, cross-validated
    concept: str | None = None

    def share(self, name: str) -> float:
        return float(self.gap.shares[list(self.voice.spec.columns[name])].sum()) + 0.0

    @property
    def negligible(self) -> float:
        """A degree of a class is seldom quite 0 or 1, and what is left of it is not worth telling."""
        return NO_EFFECT if self.scorer.outcome.classes else self.scorer.outcome.tolerance

    @cached_property
    def view(self) -> tuple[str, ...]:
        return self.voice.spec.parts(self.concept) if self.concept else self.gap.view

    def to_dict(self) -> Data:
        spec, gap, outcome = self.voice.spec, self.gap, self.scorer.outcome

        def part(name: str) -> Data:
            node, column = spec.nodes[name], spec.columns[name][0]
            values = (
                [node.value(cell) for cell in gap.rows[:, column].tolist()]
                if isinstance(node, Criterion)
                else None
            )
            return {
                "name": name,
                "label": node.noun.label or name,
                "values": values,
                "share": None if values and None in values else self.share(name),
                "parts": [part(inner) for inner in spec.parts(name)],
            }

        difference = float(gap.scores[0] - gap.scores[1])
        return {
            "alternatives": list(self.names),
            "outcome": outcome.name,
            "class": outcome.classes[self.scorer.output] if outcome.classes else None,
            "scores": [figure(score) for score in gap.scores],
            "score_ranges": gap.ranges.tolist(),
            "gap": figure(difference),
            "gap_before_vetoes": float(gap.shares.sum()),
            "ahead": None if gap.ahead is None else self.names[gap.ahead],
            "dominant": None if gap.dominant is None else self.names[gap.dominant],
            "within_error": bool(self.error and outcome.tolerance < abs(difference) < self.error),
            "missing": [
                [c.name for c, cell in zip(spec.criteria, row, strict=True) if cell != cell]
                for row in gap.rows
            ],
            "vetoes": [
                [veto.text for veto, state in zip(self.scorer.vetoes, states, strict=True) if state == FAILED]
                for states in gap.requirements
            ],
            "exact": gap.exact,
            "parts": [part(name) for name in self.view],
        }

    def records(self) -> dict[str, Sequence[Any]]:
        parts = list(flattened(self.to_dict()["parts"]))
        records: dict[str, Sequence[Any]] = {
            key: [p[key] for p in parts] for key in ("name", "label", "parent", "depth", "share")
        }
        return records | {
            key: [(p["values"] or [None, None])[i] for p in parts] for i, key in enumerate("ab")
        }

    def blocks(self) -> Sequence[layout.Block]:
        return self.voice.say("compare", self.variables())

    @property
    def title(self) -> str:
        return " – ".join(self.names)

    def html(self, figures: bool) -> Markup:
        voice, outcome, numbers = self.voice, self.scorer.outcome, self.strategy.numbers
        lines = list(flattened(self.to_dict()["parts"]))
        for line in lines:
            column, share = voice.spec.columns[line["name"]][0], line["share"] or 0
            line["texts"] = (
                [voice.cell(column, row)["text"] for row in self.gap.rows] if line["values"] else None
            )
            line["amount"] = voice.signed(outcome, share) if abs(share) > self.negligible else ""
        figure = (
            pages.embedded(self.plot())
            if figures and numbers and not np.isnan(self.gap.scores).any()
            else None
        )
        return pages.show(voice, "comparison", self.blocks(), self.names, lines if numbers else [], figure)

    def plot(self) -> "Figure":
        """The waterfall from B's score to A's."""
        from whyrank.telling import plots

        gap = self.gap
        inside = {column for name in self.view for column in self.voice.spec.columns[name]}
        steps = [(self.voice.noun(name)["label"], self.share(name)) for name in self.view]
        outside = float(sum(share for column, share in enumerate(gap.shares) if column not in inside))
        steps = [step for step in steps if abs(step[1]) > self.negligible]
        known = not np.isnan(gap.scores).any()
        return plots.waterfall(
            self.voice, self.scorer, self.names, gap.start if known else None, steps, outside
        )

    def variables(self) -> Data:
        voice, gap, outcome, figures = self.voice, self.gap, self.scorer.outcome, self.to_dict()
        before = figures["gap_before_vetoes"]
        leader = int(before * outcome.better < -outcome.tolerance)  # on the merits, which the levels tell
        more = voice.more_decimals(outcome, *gap.scores)
        sides = [
            {
                "name": name,
                "score": voice.score(outcome, gap.scores[i], more=more),
                "range": [voice.score(outcome, end) for end in gap.ranges[i]],
                "unknown": [voice.noun(missing) for missing in figures["missing"][i]],
                "failed": [
                    worded_requirement(voice, veto, gap.rows[i], "failed")
                    for veto, state in zip(self.scorer.vetoes, gap.requirements[i], strict=True)
                    if state == FAILED
                ],
            }
            for i, name in enumerate(self.names)
        ]
        shaping = [
            rule | {"name": name}
            for name, row in zip(self.names, gap.rows, strict=True)
            for rule in shaping_rules(voice, row)
        ]
        return figures | {
            "rules": grouped(shaping, lambda rule: rule["text"]),
            "about": voice.outcome(outcome),
            "class_text": voice.class_(outcome, self.scorer.output),
            "numbers": self.strategy.numbers,
            "order": self.strategy.order,
            "brief": self.strategy.template == "brief",
            "sides": sides,
            "winner": None if gap.ahead is None else sides[gap.ahead],
            "loser": None if gap.ahead is None else sides[1 - gap.ahead],
            "leader": sides[leader],
            "follower": sides[1 - leader],
            "lead": voice.amount(outcome, before, more) if abs(before) > self.negligible else None,
            "error": voice.amount(outcome, self.error) if figures["within_error"] and self.error else None,
            "slight": abs(figures["gap"] or 1) < self.negligible and gap.ahead is not None,
            "unknown": [voice.noun(name) for name in dict.fromkeys(chain(*figures["missing"]))],
            "identical": bool(np.array_equal(*gap.rows)),
            "levels": list(self.levels(self.concept, leader)),
        }

    def levels(self, concept: str | None, leader: int, depth: int = 1) -> Iterator[Data]:
        """To a strategy, a part is as important as its shares are large, and good where it favours A."""
        voice, outcome, spec = self.voice, self.scorer.outcome, self.voice.spec
        level = spec.parts(concept) if concept else self.view
        # Shares that cancel within a concept are a trade-off, and as worth telling as any.
        stakes = {name: np.abs(self.gap.shares[list(spec.columns[name])]).sum() for name in level}
        names = [name for name in level if stakes[name] > self.negligible]
        gains = np.array([self.share(name) * outcome.better for name in names])
        relative = np.array([stakes[name] for name in names]) / (sum(stakes.values()) or 1)
        for_a = (gains > 0).astype(float)
        prominence = relative if spec.importance_terms else np.minimum(relative * len(names) / PARTS, 1)
        measures = np.column_stack([relative, for_a, relative, relative * (1 - for_a), prominence])
        shown, rest = chosen(self.strategy, measures)
        told = [i for i in shown if abs(gains[i]) > self.negligible]
        if self.strategy.order == "importance":  # the leader comes first, and both sides are heard
            told += [i for i in rest if for_a[i] not in for_a[told] and abs(gains[i]) > self.negligible][:1]
            told.sort(key=lambda i: (for_a[i] == leader, -round(abs(gains[i]) / outcome.span, 9)))
        rest = [i for i in rest if i not in told]
        left = float(gains[rest].sum())
        groups = grouped((self.part(names[i], int(gains[i] < 0)) for i in told), lambda part: part["favours"])
        yield {
            "concept": voice.noun(concept) if concept else None,
            "depth": depth,
            "groups": [
                {
                    "name": self.names[parts[0]["favours"]],
                    "leads": parts[0]["favours"] == leader,
                    "parts": parts,
                }
                for parts in groups
            ],
            "others": [voice.noun(names[i]) for i in rest],
            "rest": {"name": self.names[int(left < 0)], "amount": voice.amount(outcome, left)}
            if abs(left) > self.negligible
            else None,
        }
        for name in [names[i] for i in dict.fromkeys(told + shown)] if depth < self.strategy.depth else ():
            if spec.parts(name):
                yield from self.levels(name, leader, depth + 1)

    def part(self, name: str, favours: int) -> Data:
        """With the value of the alternative that it favours first."""
        voice, node, share = self.voice, self.voice.spec.nodes[name], self.share(name)
        cells = self.gap.rows[[favours, 1 - favours], voice.spec.columns[name][0]].tolist()
        return voice.noun(name) | {
            "favours": favours,
            "amount": voice.amount(self.scorer.outcome, share),
            "texts": [voice.value(node, cell) for cell in cells] if isinstance(node, Criterion) else None,
        }
