"""Model joins the stages. It finds what the user named, and holds no arithmetic."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from whyrank import store
from whyrank.analysis.chunks import in_order, slices
from whyrank.analysis.comparison import gap_between
from whyrank.analysis.importance import Analysis, analyse
from whyrank.analysis.scoring import Scorer, Standings, standings
from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, either, plain, quoted
from whyrank.files import replacing
from whyrank.language.reading import Declaration
from whyrank.predictors.abilities import Predictor, Tappable
from whyrank.spec import Learning, Outcome, Source, Spec, Strategy
from whyrank.spec.spec import pick
from whyrank.tables.reading import read_row, read_table
from whyrank.tables.table import Table
from whyrank.telling.comparison import Comparison
from whyrank.telling.explanation import Cases, Explainer, Explanation
from whyrank.telling.improvement import Improvement
from whyrank.telling.inspection import Inspection, inspected
from whyrank.telling.parts import Outline
from whyrank.telling.ranking import Ranking
from whyrank.telling.similarity import Precedents, Similar
from whyrank.telling.suggestions import Suggestions
from whyrank.telling.training import Training
from whyrank.telling.voice import Voice
from whyrank.training.assessment import Assessment, assess

Alternative = str | Mapping[str, Any]  # a listed one's name, or values by criterion or column


def given_table(table: Any, spec: Spec, examples: bool = False) -> Table:
    return read_table(Source(Path(table)) if isinstance(table, str | PathLike) else table, spec, examples=examples)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A checked model with what gives its scores. `whyrank.load` makes one.

    A `table` is a path, a pandas or polars frame or a mapping of columns; without one, the model's
    own alternatives are meant. `outcome` and `class_` are names.
    """

    spec: Spec
    predictors: Mapping[str, Predictor]  # by outcome
    alternatives: Table | None = None
    examples: Table | None = None
    declaration: Declaration | None = None
    _assessments: dict[str, Assessment] = field(default_factory=dict)  # these three fill as they are needed
    _standings: dict[tuple[str, int], Standings] = field(default_factory=dict, init=False)
    _explainers: dict[tuple[Any, ...], Any] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"<whyrank model {quoted(self.spec.title)}, with {len(self.spec.criteria)} criteria>"

    def score(self, table: Any = None, *, outcome: str | None = None, class_: str | None = None) -> Floats:
        """In the outcome's units, or a class's degree on 0..1. NaN for a row with an empty cell."""
        return self._scorer(outcome, class_).score(self._table(table).rows)

    def classify(self, table: Any = None, *, outcome: str | None = None) -> Any:
        """An array of class names, with None where empty cells leave the class open."""
        scorer = self._scorer(outcome, any_class=True)
        if not scorer.outcome.classes:
            raise WhyrankError(f"{quoted(scorer.outcome.name)} is a score, and has no classes. Use score().")
        classes, sure = scorer.classify(self._table(table).rows)
        return np.array([*scorer.outcome.classes, None])[np.where(sure, classes, -1)]

    def rank(self, table: Any = None, *, outcome: str | None = None, class_: str | None = None) -> Ranking:
        scorer, listed = self._scorer(outcome, class_), self._table(table)
        return Ranking(self.voice, scorer, listed, self._ranked(scorer, listed))

    def analyse(
        self,
        table: Any = None,
        *,
        outcome: str | None = None,
        class_: str | None = None,
        method: str = "search",
        executor: Executor | None = None,
    ) -> Analysis:
        """The importance and utility of every criterion and concept, for every row."""
        rows = self._table(table).rows
        work = partial(analyse, self._scorer(outcome, class_, any_class=True), method=method, own_class=class_ is None)
        return Analysis.join(list(in_order(work, (rows[some] for some in slices(len(rows) or 1)), executor)))

    def explain(
        self, alternative: Alternative, strategy: str | None = None, *, set: Mapping[str, Any] | None = None, **options: Any
    ) -> Explanation:
        """`set` asks what if. The options are outcome, class_, concept, depth and method."""
        explainer = self.explainer(strategy, **options)
        scorer = explainer.scorer
        name, position, listed = self._find(alternative)
        row = read_row(set, self.spec, listed) if set else listed
        cases = Cases([name], row[None], listed=listed[None] if set else None, supposed=bool(set) or position is None)
        if self.listed is not None and not scorer.outcome.classes:
            ranked = self._ranked(scorer, self.listed)
            if position is None or set:
                place = ranked.place(standings(scorer, row[None]).merits[0], instead_of=position)
            else:
                (place,) = ranked.places(slice(position, position + 1))
            cases = replace(cases, places=[place])
        return explainer.explain(cases)[0]

    def explain_all(
        self, table: Any = None, strategy: str | None = None, *, executor: Executor | None = None, **options: Any
    ) -> Iterator[Explanation]:
        """Every alternative's explanation, as listed, worked out a chunk at a time."""
        explainer = self.explainer(strategy, **options)
        chunks = in_order(explainer.explain, self.cases(explainer, table), executor)
        return (explanation for chunk in chunks for explanation in chunk)

    def compare(
        self,
        a: Alternative,
        b: Alternative,
        strategy: str | None = None,
        *,
        outcome: str | None = None,
        class_: str | None = None,
        concept: str | None = None,
        depth: int | None = None,
    ) -> Comparison:
        """Who is ahead, and each part's share of the gap. Of classes, by default A's own."""
        (name_a, _, row_a), (name_b, _, row_b) = self._find(a), self._find(b)
        scorer, chosen = self._scorer(outcome, class_, any_class=True), self._strategy(strategy, depth)
        if class_ is None and len(scorer.outcome.classes) > 2:
            scorer = replace(scorer, output=int(scorer.classify(row_a[None])[0][0]))
        gap = gap_between(scorer, chosen.view or self.spec.view, np.array([row_a, row_b]))
        error = self._assessment(scorer.outcome).error if self.spec.learning and not scorer.outcome.classes else None
        return Comparison(self.voice, scorer, chosen, (name_a or "A", name_b or "B"), gap, error, self._concept(concept))

    def improve(
        self,
        alternative: Alternative,
        *,
        beat: Alternative | None = None,
        score: float | None = None,
        class_: str | None = None,
        outcome: str | None = None,
        set: Mapping[str, Any] | None = None,
    ) -> Improvement:
        """The smallest change that overtakes `beat`, or reaches `score` or `class_`."""
        from whyrank.analysis.goals import belonging, reaching
        from whyrank.analysis.improvement import improve

        if (beat is not None and score is not None) or (beat is None and score is None and class_ is None):
            raise WhyrankError("give one goal: an alternative to beat, a score or a class.")
        scorer, (name, _, row) = self._scorer(outcome, class_), self._find(alternative)
        row, about, rival = read_row(set, self.spec, row) if set else row, scorer.outcome, None
        if unknown := [quoted(c.name) for c, cell in zip(self.spec.criteria, row, strict=True) if np.isnan(cell)]:
            raise WhyrankError(f"{either(unknown, 'and')} must be known first. Give a value with --set, or set=.")
        if beat is not None:
            rival, _, other = self._find(beat)
            if rival is not None and rival == name and not set:
                raise WhyrankError(f"{quoted(name)} cannot overtake itself. Name another alternative.")
            score = float(scorer.score_range(other[None])[0, int(about.better > 0)])  # at its best
        elif score is not None and not about.low <= score <= about.high:
            raise WhyrankError(f"no score is {plain(score)}: they run from {plain(about.low)} to {plain(about.high)}.")
        margin = belonging(scorer) if score is None else reaching(scorer, score, beyond=beat is not None)
        changed, reached = improve(self.spec, margin, row, row[None] if self.listed is None else self.listed.rows)
        rival = rival or ("B" if beat is not None else None)
        return Improvement(self.voice, scorer, name, np.array([row, changed]), reached, score, rival, self._precedents(about))

    def similar(self, alternative: Alternative, count: int = 3, *, outcome: str | None = None) -> Similar:
        """The closest examples, in the network's own metric."""
        precedents, (name, _, row) = self._precedents(self.spec.outcome(outcome)), self._find(alternative)
        if precedents is None:
            raise WhyrankError("this model has no examples to compare with. Only one that learns has them.")
        return Similar(self.voice, precedents, name, row, _count("count", count))

    def suggest(self, count: int = 5, *, outcome: str | None = None) -> list[dict[str, Any]]:
        """The examples most worth scoring next, each as {column: value}."""
        return self.suggestions(count, outcome=outcome).values()

    def suggestions(self, count: int = 5, *, outcome: str | None = None) -> Suggestions:
        """The same, each with the known alternative that it varies."""
        from whyrank.analysis.suggestion import suggest

        _ = self.learning
        about, none = self.spec.outcome(outcome), np.empty((0, len(self.spec.criteria)))
        known = none if self.listed is None else self.listed.rows
        examples = none if self.examples is None else self.examples.complete.rows
        found = suggest(self.spec, about, self.predictors.get(about.name), known, examples, _count("count", count))
        return Suggestions(self.voice, found, self.listed, self.examples)

    def training(self) -> Training:
        """How well the networks learned, and which examples to look at again."""
        _ = self.learning
        assessments = {outcome.name: self._assessment(outcome) for outcome in self.spec.outcomes}
        assert self.examples is not None
        return Training(self.voice, self.examples, self.predictors, assessments)

    def inspect(self, *, faithful: bool = False, outcome: str | None = None) -> Inspection:
        """A value-unit network's bands, definite features and rules. `faithful` rules also hold nearby."""
        precedents = self._precedents(self.spec.outcome(outcome))
        if precedents is None or not isinstance(precedents.predictor, Tappable):
            raise WhyrankError("only a value-unit network can be inspected: learn: {network: value-units}.")
        if not faithful and precedents.inspection:
            return precedents.inspection
        return inspected(self.voice, precedents.outcome, precedents.predictor, precedents.examples, faithful)

    def save(self, path: str | PathLike[str]) -> None:
        """Write one self-contained .whyrank file, which `load` and every command take."""
        spec = self.spec
        if self.declaration is None or not (spec.weights or spec.class_rules or spec.learning):
            raise WhyrankError("only a declared or a learned preference can be saved, not an outside predictor.")
        assessments = self.training().assessments if spec.learning else {}
        contents = store.Contents(self.declaration, self.alternatives, self.examples, self.predictors if spec.learning else {}, assessments)
        store.save(contents, Path(path), [file for file in self.files if not store.is_saved(file)])

    def save_rules(self, path: str | PathLike[str], inspection: Inspection | None = None) -> None:
        """Write an inspection's rules, by default the short ones, as a .yaml or .why model file."""
        from whyrank.language.writing import as_rules, model_text

        inspection = inspection or self.inspect()
        assert self.declaration is not None
        document = as_rules(self.declaration.document, self.spec.criteria, inspection.outcome, inspection.found.rules)
        with replacing(Path(path), self.files) as file:
            file.write(model_text(document, Path(path)).encode())

    def trained(self, examples: Table | None = None) -> "Model":
        """With its networks trained on these examples, or on its own."""
        from whyrank.training import train

        examples = examples or self.examples
        whole = examples and examples.complete
        predictors = train(self.spec, whole.rows, whole.targets) if whole and len(whole.rows) else {}
        return replace(self, predictors=predictors, examples=examples, _assessments={})

    @cached_property
    def voice(self) -> Voice:
        return Voice(self.spec)

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that it was read from, which no output may replace."""
        return self.declaration.files if self.declaration else ()

    @property
    def listed(self) -> Table | None:
        """The alternatives or, where there are none, the examples."""
        return self.alternatives or self.examples

    def explainer(
        self,
        strategy: str | None = None,
        *,
        outcome: str | None = None,
        class_: str | None = None,
        concept: str | None = None,
        depth: int | None = None,
        method: str = "search",
    ) -> Explainer:
        if (key := (strategy, outcome, class_, concept, depth, method)) not in self._explainers:
            scorer, chosen = self._scorer(outcome, class_, any_class=True), self._strategy(strategy, depth)
            outline = Outline(self.voice, scorer.outcome, chosen.view or self.spec.view, self._concept(concept))
            precedents = self._precedents(scorer.outcome)
            self._explainers[key] = Explainer(scorer, outline, chosen, method, class_ is None, precedents)
        return self._explainers[key]

    def cases(self, explainer: Explainer, table: Any = None) -> Iterator[Cases]:
        """A table's alternatives in chunks, with their places."""
        listed = self._table(table)
        ranked = None if explainer.scorer.outcome.classes else self._ranked(explainer.scorer, listed)
        if explainer.precedents:
            explainer.precedents.prepare()
        chunks = slices(len(listed.rows))
        return (Cases(listed.names[some], listed.rows[some], ranked.places(some) if ranked else ()) for some in chunks)

    def _table(self, table: Any) -> Table:
        if table is not None:
            return given_table(table, self.spec)
        if self.listed is None:
            raise WhyrankError("the model lists no alternatives. Name a table with `alternatives:`, or give one.")
        return self.listed

    def _find(self, alternative: Alternative) -> tuple[str | None, int | None, Floats]:
        """Its name and its position where it is listed, and its row."""
        if hasattr(alternative, "items"):
            values = dict(alternative.items())
            name = values.get((self.spec.alternatives and self.spec.alternatives.name) or "name")
            return name if isinstance(name, str) else None, None, read_row(values, self.spec)
        listed = self._table(None)
        position = listed.find(alternative)
        return listed.names[position], position, listed.rows[position]

    def _scorer(self, outcome: str | None, class_: str | None = None, any_class: bool = False) -> Scorer:
        about = self.spec.outcome(outcome)
        if class_ is not None and not about.classes:
            raise WhyrankError(f"{quoted(about.name)} is a score, so there is no class {quoted(class_)}.")
        if class_ is None and len(about.classes) > 2 and not any_class:
            raise WhyrankError(f"name the class, with --class or class_=: {either(list(map(quoted, about.classes)))}.")
        output = about.outputs - 1 if class_ is None else pick("class", str(class_), about.positions)
        return Scorer(self.spec, about, self._predictor(about), output)

    def _predictor(self, outcome: Outcome) -> Predictor:
        if outcome.name in self.predictors:
            return self.predictors[outcome.name]
        if self.spec.learning:
            source = self.spec.learning.examples.file or "learn"
            state = "there is no such file" if self.examples is None else "no example has all its cells filled"
            raise WhyrankError(f"{source}: {state}, so there is nothing to learn from. `whyrank teach` adds examples.")
        raise WhyrankError("nothing gives this model's scores. Add `preference` or `learn`, or give a predictor.")

    @property
    def learning(self) -> Learning:
        if not self.spec.learning:
            raise WhyrankError("this model learns nothing from examples. That needs `learn:` in its file.")
        return self.spec.learning

    def _ranked(self, scorer: Scorer, table: Table) -> Standings:
        if table is not self.listed:
            return standings(scorer, table.rows)
        if (key := (scorer.outcome.name, scorer.output)) not in self._standings:
            self._standings[key] = standings(scorer, table.rows)
        return self._standings[key]

    def _strategy(self, name: str | None, depth: int | None) -> Strategy:
        strategy = self.spec.strategy(name)
        return strategy if depth is None else replace(strategy, depth=_count("depth", depth))

    def _concept(self, name: str | None) -> str | None:
        return None if name is None else pick("concept", name, {c.name: c.name for c in self.spec.concepts})

    def _assessment(self, outcome: Outcome) -> Assessment:
        if outcome.name not in self._assessments:
            predictor = self._predictor(outcome)
            assert self.examples is not None
            whole = self.examples.complete
            self._assessments[outcome.name] = assess(self.spec, outcome, predictor, whole.rows, whole.targets[outcome.name])
        return self._assessments[outcome.name]

    def _precedents(self, outcome: Outcome) -> Precedents | None:
        if not self.spec.learning or (self.examples is None and self._predictor(outcome)):
            return None
        return self._all_precedents[outcome.name]

    @cached_property
    def _all_precedents(self) -> dict[str, Precedents]:
        assert self.examples is not None
        return {o.name: Precedents(self.voice, o, self._predictor(o), self.examples.complete) for o in self.spec.outcomes}


def _count(name: str, value: int) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise WhyrankError(f"{name} is {value}, but must be a whole number from 1.")
    return int(value)
