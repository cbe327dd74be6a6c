"""What would change the decision."""

from collections.abc import Sequence
from typing import Any

from whyrank.render import layout
from whyrank.render.lexicon import Data
from whyrank.render.prose.improvement import document, score_text
from whyrank.render.view import View
from whyrank.results.improvement import Improvement


class ImprovementView(View[Improvement]):
    def to_dict(self) -> Data:
        found = self.result
        outcome, criteria = found.outcome, self.lexicon.spec.criteria
        before, after = found.scores.tolist()
        return {
            "alternative": found.name,
            "outcome": outcome.name,
            "goal": {
                "beat": found.rival,
                "score": found.target,
                "class": outcome.classes[found.output] if found.target is None else None,
            },
            "reached": found.reached,
            "score": after,
            "score_before": before,
            "changes": [
                {"name": criteria[c].name, "from": criteria[c].value(was), "to": criteria[c].value(now)}
                for c, (was, now) in zip(found.changed, found.rows.T[found.changed].tolist(), strict=True)
            ],
        }

    def records(self) -> dict[str, Sequence[Any]]:
        changes = self.to_dict()["changes"]
        return {key: [change[key] for change in changes] for key in ("name", "from", "to")}

    def blocks(self) -> Sequence[layout.Block]:
        found = self.result
        lexicon, outcome, figures = self.lexicon, found.outcome, self.to_dict()
        failed = found.vetoed.tolist()
        target, score = figures["score"] if found.target is None else found.target, figures["score"]
        variables = {
            "text": document(lexicon, found),
            "name": found.name,
            "about": lexicon.outcome(outcome),
            "supposed": lexicon.supposing(found.original, found.rows[0]),
            "rival": found.rival,
            "at_best": not found.rival_complete,
            "class_text": lexicon.class_(outcome, found.output),
            "target_text": None if found.target is None else score_text(lexicon, found, target),
            "score_text": score_text(lexicon, found, score),
            "before_text": score_text(lexicon, found, figures["score_before"]),
            "level": abs(score - target) <= outcome.tolerance,
            "changes": lexicon.changes(found.changed, *found.rows),
            "fixed": [lexicon.noun(criterion.name) for criterion in lexicon.spec.criteria if criterion.fixed],
            "was_vetoed": failed[0],
            "is_vetoed": failed[1],
            "far_from_examples": found.remote,
        }
        return lexicon.say("improve", figures | variables)
