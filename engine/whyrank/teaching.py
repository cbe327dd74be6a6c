"""A lesson: one question after another is answered, stored and learned from. It knows of no terminal."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from whyrank.analysis import learning
from whyrank.analysis.learning import Fit, require_learning, training_set
from whyrank.analysis.pairs import first_place, require_pairs, suggest_pairs
from whyrank.arrays import Floats, Ints
from whyrank.errors import WhyrankError, plain, quoted
from whyrank.files import check_writable, locked, real_path
from whyrank.language.values import number
from whyrank.loading import assembled
from whyrank.model import Model
from whyrank.render.layout import Block
from whyrank.render.messages import Message
from whyrank.render.views.choices import PairsView, paragraph
from whyrank.render.views.learning import SuggestionsView
from whyrank.results.uncertainty import FIRM
from whyrank.saved.archive import Contents, is_saved, open_saved, write_saved
from whyrank.spec import Outcome, Source
from whyrank.spec.spec import pick
from whyrank.tables.appending import add_choice, add_example, check_can_add, check_can_add_choice, take_back
from whyrank.tables.choices import Choice
from whyrank.tables.table import Table

MOVES = LEADERS = 3  # told after each answer
LITTLE = 0.001  # the share of pairs that an answer must be expected to put right, to be worth giving

Undo = Callable[[], None]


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
            f"found {quoted(typed)}, but expected a number from {ends}, s to skip, u to undo or q to stop."
        )
    return score


class Files:
    """Keeps answers in the CSV files that a model file names."""

    def __init__(self, model: Model, pairs: bool) -> None:
        assert model.declaration
        self.declaration, self.learning = model.declaration, require_learning(model.spec)
        key, source = ("choices", self.learning.choices) if pairs else ("examples", self.learning.examples)
        if not source or source == Source():
            other = "" if pairs else ", or teach with --pairs"
            raise WhyrankError(f"the answers need a file. Add `{key}: {key}.csv` under `learn`{other}.")
        self.source, self.file, listed = source, source.file, model.spec.alternatives
        if pairs:
            check_can_add_choice(source)
            return
        check_can_add(source, model.spec)
        if listed and listed.file and source.file and real_path(listed.file) == real_path(source.file):
            raise WhyrankError(
                f"{self.file}: this table is both the examples and the alternatives, so invented examples "
                "would be ranked as real ones. Copy it, and name the copy under `examples`."
            )

    def add_example(self, name: str, row: Floats, verdicts: Mapping[str, float], note: str) -> Undo:
        return partial(take_back, add_example(self.source, self.declaration.spec, name, row, verdicts, note))

    def add_choice(self, choice: Choice) -> Undo:
        return partial(take_back, add_choice(self.source, choice))

    def read(self) -> Model:
        """With whatever others have added too. It is not trained."""
        return assembled(self.declaration)


class Archive:
    """Keeps answers in a saved model, which is read, retrained and written under one lock."""

    def __init__(self, file: Path) -> None:
        check_writable(file)
        self.file, self.spec = file, open_saved(file).declaration.spec

    def add_example(self, name: str, row: Floats, verdicts: Mapping[str, float], note: str) -> Undo:
        def added(saved: Contents) -> Contents:
            examples = saved.examples or replace(training_set(self.spec, None), source="examples")
            return replace(saved, examples=examples.with_example(name, row, verdicts, note))

        def removed(saved: Contents) -> Contents:
            examples = saved.examples or training_set(self.spec, None)
            kept = self._others([own == name for own in examples.names], saved.sourced.get("examples", 0))
            return replace(saved, examples=examples.take(kept) if len(kept) else None)

        self._change(added)
        return partial(self._change, removed)

    def add_choice(self, choice: Choice) -> Undo:
        def removed(saved: Contents) -> Contents:
            mine = [replace(own, place="") == choice for own in saved.choices]
            kept = self._others(mine, saved.sourced.get("choices", 0))
            return replace(saved, choices=tuple(saved.choices[at] for at in kept))

        self._change(lambda saved: replace(saved, choices=(*saved.choices, choice)))
        return partial(self._change, removed)

    def read(self) -> Model:
        saved = open_saved(self.file)
        return assembled(saved.declaration, saved=saved)

    def _others(self, matching: list[bool], sourced: int) -> Ints:
        """The positions of all answers but the last that matches, which must be among those taught."""
        if not any(matching[sourced:]):
            raise WhyrankError(f"{self.file}: the answer to take back is no longer among those taught.")
        return np.delete(np.arange(len(matching)), np.flatnonzero(matching)[-1])

    def _change(self, change: Callable[[Contents], Contents]) -> None:
        with locked(self.file):
            saved = open_saved(self.file)
            if saved.declaration.spec != self.spec:
                raise WhyrankError(f"{self.file}: another model has been saved here. Start teaching again.")
            saved = change(saved)
            model = assembled(saved.declaration, saved=saved)
            networks = learning.train(self.spec, model.examples, model.choices)
            fits = learning.fits(self.spec, networks, model.examples, model.choices)
            networks = {name: fit.complete_network for name, fit in fits.items()}
            assessments = {name: fit.assessment for name, fit in fits.items()}
            write_saved(replace(saved, networks=networks, assessments=assessments), self.file)


class Lesson:
    """Asks for scores or, with `pairs`, for choices. Its methods give what to tell the teacher."""

    def __init__(self, model: Model, outcome: str | None = None, pairs: bool = False) -> None:
        self.model, self.outcome, self.pairs = model, model.spec.outcome(outcome), pairs
        if pairs:
            require_pairs(model.spec)
        require_learning(model.spec)
        self._store = Archive(model.files[0]) if is_saved(model.files[0]) else Files(model, pairs)
        self._undos: list[Undo] = []
        self._skipped: set[bytes] = set()  # rows
        self._skipped_pairs: list[Choice] = []
        self._little_told = False
        if pairs and model.listed and not _same_rows(model.listed, self._store.read().listed):
            raise WhyrankError(
                "choices name the model's own alternatives, so pairs cannot be of another table."
            )

    @property
    def added(self) -> int:
        return len(self._undos)

    def start(self) -> list[Block]:
        return self._tell(Message("teach_pairs")) if self.pairs else self._say("start")

    def prompt(self, outcome: Outcome) -> list[Block]:
        return self._tell(Message("teach_which")) if self.pairs else self._say("ask", outcome)

    def done(self) -> list[Block]:
        if self.pairs:
            return self._tell(Message("teach_choices_added", count=self.added, file=str(self._store.file)))
        return self._say("done")

    def question(self) -> list[Block]:
        """The example or the pair to ask about next, or nothing where none is left."""
        model = self.model
        if not self.pairs:
            suggestions = model.suggestions(len(self._skipped) + 1, outcome=self.outcome.name)
            fresh = [found for found in suggestions.result.found if found.row.tobytes() not in self._skipped]
            self._example = SuggestionsView(
                replace(suggestions.result, found=tuple(fresh[:1])), model.lexicon
            )
            return list(self._example.blocks())
        found = suggest_pairs(model.spec, self._fit, model.listed, model.choices, 1, self._skipped_pairs)
        if not found.found:
            return []
        self.pair = found.table.names[found.found[0][0]], found.table.names[found.found[0][1]]
        news = found.gain < LITTLE and self._fit and not self._little_told
        self._little_told |= bool(news)
        return [
            *self._tell(Message("teach_enough") if news else None),
            *PairsView(found, model.lexicon).blocks(),
        ]

    def skip(self) -> None:
        if self.pairs:
            self._skipped_pairs.append(Choice(*self.pair))
        else:
            self._skipped.add(self._example.result.found[0].row.tobytes())

    def score(self, verdicts: Mapping[str, float], note: str = "") -> list[Block]:
        """Store the example that was asked about, with its verdict on each outcome."""
        assert self._store.file
        with locked(self._store.file):  # another lesson may have taken its name since it was asked
            named = replace(self._example.result, examples=self._store.read().examples)
            name = SuggestionsView(named, self.model.lexicon).names()[0]
            self._undos.append(self._store.add_example(name, named.found[0].row, verdicts, note))
        return self._learn()

    def choose(self, answer: Literal["a", "b", "equal"], note: str = "") -> list[Block]:
        """Store which of the pair is better."""
        better, worse = self.pair[:: -1 if answer == "b" else 1]
        self._undos.append(self._store.add_choice(Choice(better, worse, answer == "equal", note)))
        return self._learn()

    def undo(self) -> list[Block]:
        """Take back this lesson's last answer. Those of others stay."""
        if not self._undos:
            return self._tell(Message("teach_nothing_to_undo"))
        self._undos[-1]()
        self._undos.pop()
        self._learn()
        return self._tell(Message("teach_undone"))

    def _learn(self) -> list[Block]:
        """Read the answers again, retrain, and tell how the ranking moved."""
        old, stored, before = self.model, self._store.read(), self._ranks()
        networks = stored.predictors or learning.train(old.spec, stored.examples, stored.choices)
        self.model = Model(
            old.spec, networks, old.alternatives, stored.examples, old.declaration, choices=stored.choices
        )
        now, listed = self._ranks(), old.alternatives
        if now is None or listed is None:
            return self._say("moved", leaders=[])
        shifts = np.zeros(0) if before is None else np.abs(now - before)
        moves = [
            {"name": listed.names[row], "before": int(before[row]), "now": int(now[row])}
            for row in np.argsort(-shifts, kind="stable")[:MOVES]
            if shifts[row] and before is not None
        ]
        order = np.argsort(now, kind="stable")
        leaders = [listed.names[row] for row in order[:LEADERS]]
        chance = first_place(self._fit, listed.rows[order])
        firmness = (
            None
            if chance is None
            else Message("teach_firm" if chance >= FIRM else "teach_open", name=leaders[0], chance=chance)
        )
        return self._say("moved", leaders=leaders, moves=moves, compared=before is not None) + self._tell(
            firmness
        )

    @property
    def _fit(self) -> Fit | None:
        model = self.model
        return learning.fits(model.spec, model.predictors, model.examples, model.choices).get(
            self.outcome.name
        )

    def _ranks(self) -> Ints | None:
        """None while there is no ranking, or all that are not vetoed tie."""
        if not (self.model.predictors and self.model.alternatives) or (
            self.outcome.outputs > 2 and not self.outcome.ordered
        ):
            return None
        standings = self.model.rank(outcome=self.outcome.name).result.standings
        ranks = standings.ranks
        return ranks if len(set(ranks[~standings.vetoed].tolist())) > 1 else None

    def _tell(self, message: Message | None) -> list[Block]:
        return paragraph(self.model.lexicon, message)

    def _say(self, step: str, outcome: Outcome | None = None, **more: object) -> list[Block]:
        lexicon, outcome = self.model.lexicon, outcome or self.outcome
        classes = [lexicon.class_(outcome, position) for position in range(len(outcome.classes))]
        about = {"about": lexicon.outcome(outcome), "classes": classes, "added": self.added}
        return [*lexicon.say("teach", {"step": step, "file": str(self._store.file), **about, **more})]


def _same_rows(table: Table, other: Table | None) -> bool:
    return (
        other is not None
        and list(table.names) == list(other.names)
        and np.array_equal(table.rows, other.rows, True)
    )
