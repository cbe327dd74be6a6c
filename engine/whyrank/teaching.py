"""A lesson: one suggested example after another is given a verdict, stored and learned."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from whyrank.analysis.learning import require_learning
from whyrank.arrays import Ints
from whyrank.errors import WhyrankError, plain, quoted
from whyrank.language.values import number
from whyrank.loading import trained
from whyrank.model import Model
from whyrank.render.layout import Prose
from whyrank.render.views.learning import SuggestionsView
from whyrank.saved.archive import is_saved, open_saved, save
from whyrank.spec import Outcome
from whyrank.spec.spec import pick
from whyrank.tables.reading import read_table
from whyrank.tables.table import Table
from whyrank.tables.writing import add_example, check_can_add

MOVES = LEADERS = 3  # told after each answer


def verdict(typed: str, outcome: Outcome) -> float:
    """The score, or the position of the class, that someone typed."""
    if outcome.classes:
        return pick("class", typed, outcome.positions)
    try:
        # A comma before three digits may be either mark, and is refused.
        score = number(typed if len(typed.partition(",")[2]) == 3 else typed.replace(",", "."))
    except ValueError:
        score = np.nan
    if not outcome.low <= score <= outcome.high:
        ends = f"{plain(outcome.low)} to {plain(outcome.high)}"
        raise WhyrankError(
            f"found {quoted(typed)}, but expected a number from {ends}, s to skip or q to stop."
        )
    return score


class Lesson:
    def __init__(self, model: Model, outcome: str | None) -> None:
        self.model, self.outcome, self.added = model, model.spec.outcome(outcome), 0
        self.skipped: set[bytes] = set()
        self.source = require_learning(model.spec).examples
        # As it is on disk, without any table or templates given for this lesson only.
        self.saved = open_saved(model.files[0]) if is_saved(model.files[0]) else None
        self.file = model.files[0] if self.saved else self.source.file
        if self.saved:
            return
        check_can_add(self.source, model.spec)
        listed = model.spec.alternatives and model.spec.alternatives.file
        if listed and self.file and listed.resolve() == self.file.resolve():
            raise WhyrankError(
                f"{self.file}: this table is both the examples and the alternatives, so invented examples "
                "would be ranked as real ones. Copy it, and name the copy under `examples`."
            )

    def say(self, step: str, outcome: Outcome | None = None, **more: object) -> list[Prose]:
        lexicon, outcome = self.model.lexicon, outcome or self.outcome
        classes = [lexicon.class_(outcome, position) for position in range(len(outcome.classes))]
        about = {
            "about": lexicon.outcome(outcome),
            "classes": classes,
            "added": self.added,
            "file": str(self.file),
        }
        return lexicon.say("teach", {"step": step, **about, **more})

    def question(self) -> list[Prose]:
        """The example to ask about next, or nothing where none is left."""
        suggestions = self.model.suggestions(len(self.skipped) + 1, outcome=self.outcome.name)
        fresh = [found for found in suggestions.result.found if found.row.tobytes() not in self.skipped]
        self.asked = SuggestionsView(replace(suggestions.result, found=tuple(fresh[:1])), self.model.lexicon)
        return suggestions.question(fresh[0]) if fresh else []

    def skip(self) -> None:
        self.skipped.add(self.asked.result.found[0].row.tobytes())

    def learn(self, verdicts: Mapping[str, float]) -> list[Prose]:
        """Store the answer, retrain, and tell how the ranking moved."""
        model, name, row, before = (
            self.model,
            self.asked.names()[0],
            self.asked.result.found[0].row,
            self.ranks(),
        )
        if not self.saved:
            add_example(self.source, model.spec, name, row, verdicts)
            self.added += 1
            self.model = trained(model, read_table(self.source, model.spec, examples=True))
        else:  # a saved model holds its own examples
            assert model.examples and self.file
            old = model.examples
            targets = {outcome: np.append(old.targets[outcome], given) for outcome, given in verdicts.items()}
            lines, rows = np.append(old.lines, old.lines[-1] + 1), np.vstack([old.rows, row])
            notes = [*old.notes, ""] if old.notes else ()
            self.model = trained(model, Table(old.source, [*old.names, name], lines, rows, targets, notes))
            assessments, networks = self.model.training().result.assessments, self.model.predictors
            contents = replace(
                self.saved,
                examples=self.model.examples,
                networks=networks,
                assessments=assessments,
            )
            save(contents, self.file, ())
            self.added += 1

        now, listed = self.ranks(), self.model.alternatives
        if now is None or listed is None:
            return self.say("moved", leaders=[])
        shifts = np.zeros(0) if before is None else np.abs(now - before)
        moves = [
            {"name": listed.names[row], "before": int(before[row]), "now": int(now[row])}
            for row in np.argsort(-shifts, kind="stable")[:MOVES]
            if shifts[row] and before is not None
        ]
        leaders = [listed.names[row] for row in np.argsort(now, kind="stable")[:LEADERS]]
        return self.say("moved", leaders=leaders, moves=moves, compared=before is not None)

    def ranks(self) -> Ints | None:
        """None while there is no ranking, or all that are not vetoed tie."""
        if not (self.model.predictors and self.model.alternatives) or len(self.outcome.classes) > 2:
            return None
        standings = self.model.rank(outcome=self.outcome.name).result.standings
        ranks = standings.ranks
        return ranks if len(set(ranks[~standings.vetoed].tolist())) > 1 else None
