"""How well a model's networks learned, and which examples deserve another look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyrank.predictors.protocols import Predictor
from whyrank.spec import Outcome
from whyrank.tables.table import Table
from whyrank.telling import layout
from whyrank.telling.told import Told
from whyrank.telling.voice import Data, Voice


@dataclass(frozen=True, eq=False, repr=False)
class Training(Told):
    voice: Voice
    examples: Table
    networks: Mapping[str, Predictor]  # by outcome, like the assessments
    assessments: Mapping[str, Data]

    def to_dict(self) -> Data:
        examples, spec = self.examples, self.voice.spec
        columns = [*(criterion.column for criterion in spec.criteria), *(o.column for o in spec.outcomes)]
        empty = np.isnan(np.column_stack([examples.rows, *(examples.targets[o.name] for o in spec.outcomes)]))
        left_out = [
            _example(examples, row) | {"empty": [columns[column] for column in np.flatnonzero(empty[row])]}
            for row in np.flatnonzero(empty.any(axis=1)).tolist()
        ]
        return {
            "network": spec.learning and spec.learning.network,
            "examples": len(examples.complete.rows),
            "left_out": left_out,
            "outcomes": [self._outcome(outcome) for outcome in spec.outcomes],
        }

    def _outcome(self, outcome: Outcome) -> Data:
        assessment, network, used = (
            self.assessments[outcome.name],
            self.networks[outcome.name],
            self.examples.complete,
        )
        worst = [
            _example(used, miss["row"]) | {key: miss[key] for key in ("given", "fitted")}
            for miss in assessment["worst"]
        ]
        conflicts = [[_example(used, row) for row in rows] for rows in assessment["conflicts"]]
        regime = {
            key: getattr(network, key).item() for key in ("sweeps", "converged") if hasattr(network, key)
        }
        return {"outcome": outcome.name, **assessment, "worst": worst, "conflicts": conflicts, **regime}

    def records(self) -> dict[str, Sequence[Any]]:
        outcomes = self.to_dict()["outcomes"]
        return {key: [o[key] for o in outcomes] for key in ("outcome", "neurons", "error", "linear_error")}

    def blocks(self) -> Sequence[layout.Block]:
        voice, figures, learning = self.voice, self.to_dict(), self.voice.spec.learning

        def worded(outcome: Outcome, data: Data) -> Data:
            def told(value: Any) -> str | None:
                return outcome.words.get(value, value) if outcome.classes else voice.score(outcome, value)

            errors = {
                f"{key}_amount": voice.amount(outcome, data[key])
                for key in ("error", "linear_error")
                if data[key] is not None
            }
            misses = [
                miss | {"given": told(miss["given"]), "fitted": told(miss["fitted"])}
                for miss in data["worst"]
            ]
            return (
                data
                | errors
                | {
                    "about": voice.outcome(outcome),
                    "classes": bool(outcome.classes),
                    "worst": [miss for miss in misses if miss["given"] != miss["fitted"]],
                    "contradicted": [voice.noun(name) for name in data["contradicted"]],
                }
            )

        outcomes = [worded(*pair) for pair in zip(voice.spec.outcomes, figures["outcomes"], strict=True)]
        paper = bool(learning and learning.paper_regime)
        return voice.say("train", figures | {"outcomes": outcomes, "paper_regime": paper})


def _example(examples: Table, row: int) -> Data:
    return {"name": examples.names[row], "line": int(examples.lines[row])}
