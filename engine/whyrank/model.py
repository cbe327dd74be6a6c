"""Model joins the stages, and holds no arithmetic."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from whyrank.analysis.chunks import in_order, slices
from whyrank.analysis.comparison import gap_between
from whyrank.analysis.importance import Analysis, analyse
from whyrank.analysis.scoring import require_known, standings
from whyrank.arrays import Floats
from whyrank.errors import WhyrankError, plain, positive_integer, quoted
from whyrank.files import replacing
from whyrank.predictors.protocols import HasHiddenUnits
from whyrank.saved import archive as store
from whyrank.spec import External
from whyrank.spec.rules import ALWAYS
from whyrank.spec.strategies import EVERY_LEVEL
from whyrank.tables.reading import read_row
from whyrank.tables.table import Table
from whyrank.telling.comparison import Comparison
from whyrank.telling.explainer import Cases, Explainer
from whyrank.telling.explanation import Explanation, explanations
from whyrank.telling.improvement import Improvement
from whyrank.telling.inspection import Inspection, inspected
from whyrank.telling.ranking import Ranking
from whyrank.telling.similarity import Similar
from whyrank.telling.suggestions import Suggestions
from whyrank.telling.training import Training
from whyrank.workings import Alternative, Workings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from whyrank.telling.report import Report

SHORT, TOP = 30, 10  # a report explains all of a short table, and the top of a longer one
RIVALS = 3  # whose way to first place a report tells
PLOTTED, PLOTTED_FIGURES = 500, 8_000  # the most alternatives in an overview, and times their parts


@dataclass(frozen=True, eq=False, repr=False)
class Model(Workings):
    """A checked model with what gives its scores. `whyrank.load` makes one.

    A `table` is a path, a pandas or polars frame or a mapping of columns; without one, the model's
    own alternatives are meant. `outcome` and `class_` are names.
    """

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
        return np.array([*scorer.outcome.classes, None])[scorer.certain_classes(self._table(table).rows)]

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
        work = partial(
            analyse, self._scorer(outcome, class_, any_class=True), method=method, own_class=class_ is None
        )
        return Analysis.join(list(in_order(work, (rows[some] for some in slices(len(rows) or 1)), executor)))

    def explain(
        self,
        alternative: Alternative,
        strategy: str | None = None,
        *,
        set: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Explanation:
        """`set` asks what if. The options are outcome, class_, concept, depth and method."""
        return self._explain(self.explainer(strategy, **options), alternative, set)

    def _explain(
        self, explainer: Explainer, alternative: Alternative, set: Mapping[str, Any] | None = None
    ) -> Explanation:
        scorer = explainer.scorer
        name, position, listed = self._find(alternative)
        row = read_row(set, self.spec, listed) if set else listed
        changed = not np.array_equal(row, listed, equal_nan=True)
        cases = Cases(
            [name], row[None], listed=listed[None] if changed else None, supposed=changed or position is None
        )
        if self.listed is not None and not scorer.outcome.classes:
            ranked = self._ranked(scorer, self.listed)
            if position is None or changed:
                place = ranked.place(standings(scorer, row[None]).merits[0], instead_of=position)
            else:
                (place,) = ranked.places(slice(position, position + 1))
            cases = replace(cases, places=[place])
        return explanations(explainer, cases)[0]

    def explain_all(
        self,
        table: Any = None,
        strategy: str | None = None,
        *,
        executor: Executor | None = None,
        **options: Any,
    ) -> Iterator[Explanation]:
        """Every alternative's explanation, as listed, worked out a chunk at a time."""
        explainer = self.explainer(strategy, **options)
        if executor and explainer.precedents:
            explainer.precedents.prepare()
        chunks = in_order(partial(explanations, explainer), self.cases(explainer, table), executor)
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
        error = (
            self._assessment(scorer.outcome)["error"]
            if self.spec.learning and not scorer.outcome.classes
            else None
        )
        return Comparison(
            self.voice, scorer, chosen, (name_a or "A", name_b or "B"), gap, error, self._concept(concept)
        )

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
            raise WhyrankError(
                "give one goal: --beat, --score or --class (in Python, beat=, score= or class_=)."
            )
        scorer, (name, position, listed) = self._scorer(outcome, class_), self._find(alternative)
        row, about = read_row(set, self.spec, listed) if set else listed, scorer.outcome
        rival, other = None, row
        require_known(self.spec, row)
        if beat is not None:
            rival, there, other = self._find(beat)
            if there is not None and there == position and not set:
                raise WhyrankError(f"{quoted(name)} cannot overtake itself. Name another alternative.")
            score = float(scorer.score_range(other[None])[0, int(about.better > 0)])  # at its best
        elif score is not None and not (isinstance(score, Real) and about.low <= score <= about.high):
            raise WhyrankError(
                f"no score is {score!r}: they run from {plain(about.low)} to {plain(about.high)}."
            )
        margin = belonging(scorer) if score is None else reaching(scorer, score, beyond=beat is not None)
        changed, reached = improve(
            self.spec, margin, row, row[None] if self.listed is None else self.listed.rows
        )
        rival = rival or ("B" if beat is not None else None)
        rows, whole = np.array([row, changed]), not np.isnan(other).any()
        return Improvement(
            self.voice, scorer, name, rows, reached, score, rival, whole, listed, self._precedents(about)
        )

    def similar(self, alternative: Alternative, count: int = 3, *, outcome: str | None = None) -> Similar:
        """The closest examples, in the network's own metric."""
        precedents, (name, _, row) = self._precedents(self.spec.outcome(outcome)), self._find(alternative)
        if precedents is None:
            raise WhyrankError("this model has no examples to compare with. Only one that learns has them.")
        return Similar(self.voice, precedents, name, row, positive_integer("count", count))

    def suggest(self, count: int = 5, *, outcome: str | None = None) -> list[dict[str, Any]]:
        """The examples most worth scoring next, each as {column: value}."""
        return self.suggestions(count, outcome=outcome).values()

    def suggestions(self, count: int = 5, *, outcome: str | None = None) -> Suggestions:
        """The same, each with the known alternative that it varies."""
        from whyrank.analysis.suggestion import suggest

        self.require_learning()
        about = self.spec.outcome(outcome)
        known = self.learned.rows if self.listed is None else self.spec.clamped(self.listed.rows)
        found = suggest(
            self.spec,
            about,
            self.predictors.get(about.name),
            known,
            self.learned.rows,
            positive_integer("count", count),
        )
        return Suggestions(self.voice, found, self.listed, self.examples)

    def training(self) -> Training:
        """How well the networks learned, and which examples to look at again."""
        self.require_learning()
        assessments = {outcome.name: self._assessment(outcome) for outcome in self.spec.outcomes}
        assert self.examples is not None
        return Training(self.voice, self.examples, self.predictors, assessments)

    def inspect(self, *, faithful: bool = False, outcome: str | None = None) -> Inspection:
        """A value-unit network's bands, definite features and rules. `faithful` rules also hold nearby."""
        precedents = self._precedents(self.spec.outcome(outcome))
        if precedents is None or not isinstance(precedents.predictor, HasHiddenUnits):
            raise WhyrankError("only a value-unit network can be inspected: learn: {network: value-units}.")
        if not faithful and precedents.inspection:
            return precedents.inspection
        return inspected(self.voice, precedents.outcome, precedents.predictor, precedents.examples, faithful)

    def report(
        self,
        top: int | None = None,
        strategy: str | None = None,
        *,
        outcome: str | None = None,
        class_: str | None = None,
    ) -> "Report":
        """The whole decision, with the `top` alternatives in full. Its `render("html")` is one page."""
        from whyrank.telling.report import Report

        scorer, listed = self._scorer(outcome, class_, any_class=True), self._table(None)
        about, ranking = scorer.outcome, Ranking(self.voice, scorer, listed, self._ranked(scorer, listed))
        top = (SHORT if len(ranking) <= SHORT else TOP) if top is None else positive_integer("top", top)
        leaders = [self._at(position) for position in ranking.order[: max(top, RIVALS + 1)].tolist()]
        if not leaders:
            raise WhyrankError(f"{listed.source}: there is no alternative to report on.")
        explainer = self.explainer(strategy, outcome=outcome, class_=class_)
        in_full = replace(explainer, strategy=replace(explainer.strategy, depth=EVERY_LEVEL, opened=ALWAYS))
        whole = [leader for leader in leaders[: RIVALS + 1] if not np.isnan(leader.row).any()]
        winner = margin = None
        if about.classes:
            others = (scorer.runner_up(leader.row) for leader in whole)
            goals: list[dict[str, Any]] = [{"class_": about.classes[other]} for other in others]
        else:
            winner = self._explain(explainer, leaders[0])
            margin = self.compare(leaders[0], leaders[1], strategy, outcome=outcome) if leaders[1:] else None
            if ranking.standings.vetoed[ranking.order[0]]:  # all are ruled out, and there is none to overtake
                margin, whole = None, []
            whole = [leader for leader in whole if leader is not leaders[0]]
            goals = [{"beat": leaders[0]}] * len(whole)
        return Report(
            self.voice,
            ranking,
            winner,
            margin,
            [
                self.improve(leader, outcome=outcome, **goal)
                for leader, goal in zip(whole, goals, strict=True)
            ],
            [self._explain(in_full, leader) for leader in leaders[:top]],
            self.training() if self.spec.learning else None,
            explainer.precedents.inspection if explainer.precedents else None,
            partial(self.plot_overview, outcome=outcome, class_=class_),
        )

    def plot_overview(
        self, table: Any = None, *, outcome: str | None = None, class_: str | None = None
    ) -> "Figure":
        """Importance and utility over all alternatives or, of a long table, over an even sample."""
        from whyrank.telling import plots

        rows, names = self._table(table).rows, list(self.spec.nodes)
        if not len(rows):
            raise WhyrankError("there is no alternative to plot.")
        scorer = self._scorer(outcome, class_, any_class=True)
        most = min(PLOTTED, max(20, PLOTTED_FIGURES // len(names)))
        analysis = analyse(scorer, rows[:: -(-len(rows) // most)], own_class=class_ is None)
        return plots.overview(self.voice, names, analysis.importance, analysis.utility)

    def plot_terms(self, *, outcome: str | None = None) -> "Figure":
        """The terms of utility, of importance, and of each criterion that has its own."""
        from whyrank.telling import description, plots

        return plots.terms(self.voice, description.scales(self.voice, self.spec.outcome(outcome)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write one self-contained .whyrank file, which `load` and every command take."""
        spec = self.spec
        if self.declaration is None or isinstance(spec.outcomes[0].preference, External):
            raise WhyrankError(
                "only a declared or a learned preference can be saved, not an outside predictor."
            )
        assessments = self.training().assessments if spec.learning else {}
        contents = store.Contents(
            self.declaration,
            self.alternatives,
            self.examples,
            self.predictors if spec.learning else {},
            assessments,
        )
        store.save(contents, Path(path), self.files)

    def save_rules(self, path: str | PathLike[str], inspection: Inspection | None = None) -> None:
        """Write an inspection's rules, by default the short ones, as a .yaml or .why model file."""
        from whyrank.language.writing import as_rules, model_text

        inspection = inspection or self.inspect()
        assert self.declaration is not None
        document = as_rules(
            self.declaration.document, self.spec.criteria, inspection.outcome, inspection.found.rules
        )
        with replacing(Path(path), self.files) as file:
            file.write(model_text(document, Path(path)).encode())

    def trained(self, examples: Table | None = None) -> "Model":
        """With its networks trained on these examples, or on its own."""
        from whyrank.networks.contradiction import require_directions
        from whyrank.networks.training import train

        model = replace(self, examples=examples or self.examples, _assessments={})
        rows, targets = model.learned.rows, model.learned.targets
        predictors = train(self.spec, rows, targets) if len(rows) else {}
        for name, network in predictors.items():
            if isinstance(network, HasHiddenUnits):
                require_directions(network, self.spec.criteria, self.spec.outcome(name), rows)
        return replace(model, predictors=predictors)
