"""Where the answers of a lesson are kept: each at once, and beside those of any other lesson."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from whyrank.analysis.learned.fit import fits, require_learning, train, training_set
from whyrank.arrays import Floats, Ints
from whyrank.errors import WhyrankError, notify
from whyrank.files import check_writable, locked, real_path
from whyrank.loading import assembled
from whyrank.model import Model
from whyrank.saved.archive import Contents, open_saved, write_saved
from whyrank.spec import Source
from whyrank.tables.appending import add_choice, add_example, check_can_add, check_can_add_choice, take_back
from whyrank.tables.choices import Choice

Undo = Callable[[], None]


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
        if not listed and model.examples:
            notify(
                "this model lists no alternatives, so its examples are ranked, the invented ones too. "
                f"To keep them apart, copy {self.file}, and name the copy under `alternatives`."
            )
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
            networks = train(self.spec, model.examples, model.choices)
            learned = fits(self.spec, networks, model.examples, model.choices)
            networks = {name: fit.complete_network for name, fit in learned.items()}
            assessments = {name: fit.assessment for name, fit in learned.items()}
            write_saved(replace(saved, networks=networks, assessments=assessments), self.file)
