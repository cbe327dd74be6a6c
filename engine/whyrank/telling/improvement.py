"""What would change the decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyrank.analysis.scoring import FAILED, Scorer
from whyrank.arrays import Floats
from whyrank.telling import layout
from whyrank.telling.similarity import Precedents
from whyrank.telling.told import Told
from whyrank.telling.voice import Data, Voice


@dataclass(frozen=True, eq=False, repr=False)
class Improvement(Told):
    voice: Voice
    scorer: Scorer
    name: str | None
    rows: Floats  # as it is, and as it would be
    reached: bool
    target: float | None  # the score to reach or to beat; None for a class
    rival: str | None
    rival_whole: bool  # or else the target is its score at best
    listed: Floats  # the row before any value was supposed
    precedents: Precedents | None

    @property
    def changed(self) -> list[int]:
        return np.flatnonzero(self.rows[0] != self.rows[1]).tolist()

    def to_dict(self) -> Data:
        outcome, criteria = self.scorer.outcome, self.voice.spec.criteria
        before, after = self.scorer.score(self.rows).tolist()
        return {
            "alternative": self.name,
            "outcome": outcome.name,
            "goal": {
                "beat": self.rival,
                "score": self.target,
                "class": outcome.classes[self.scorer.output] if self.target is None else None,
            },
            "reached": self.reached,
            "score": after,
            "score_before": before,
            "changes": [
                {"name": criteria[c].name, "from": criteria[c].value(was), "to": criteria[c].value(now)}
                for c, (was, now) in zip(self.changed, self.rows.T[self.changed].tolist(), strict=True)
            ],
        }

    def records(self) -> dict[str, Sequence[Any]]:
        changes = self.to_dict()["changes"]
        return {key: [change[key] for change in changes] for key in ("name", "from", "to")}

    def blocks(self) -> Sequence[layout.Block]:
        voice, outcome, figures = self.voice, self.scorer.outcome, self.to_dict()
        failed = (self.scorer.requirements(self.rows) == FAILED).any(axis=1).tolist()
        target, score = figures["score"] if self.target is None else self.target, figures["score"]
        # A target is told as it was typed, and the scores beside it as finely.
        usual = voice.decimals(outcome)
        typed = not self.rival and self.target is not None
        more = next((n for n in range(6) if round(target, usual + n) == target), 0) if typed else 0
        variables = {
            "name": self.name,
            "about": voice.outcome(outcome),
            "supposed": voice.supposing(self.listed, self.rows[0]),
            "rival": self.rival,
            "at_best": not self.rival_whole,
            "class_text": voice.class_(outcome, self.scorer.output),
            "target_text": None if self.target is None else voice.score(outcome, target, more),
            "score_text": voice.score(outcome, score, more),
            "before_text": voice.score(outcome, figures["score_before"], more),
            "level": abs(score - target) <= outcome.tolerance,
            "changes": voice.changes(self.changed, *self.rows),
            "fixed": [voice.noun(criterion.name) for criterion in voice.spec.criteria if criterion.fixed],
            "was_vetoed": failed[0],
            "is_vetoed": failed[1],
            "far_from_examples": bool(self.precedents and self.precedents.remote(self.rows[1:])[0]),
        }
        return voice.say("improve", figures | variables)
