"""The figures of many alternatives at once, as JSON or CSV has them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.analysis.importance import analyse
from whyrank.analysis.scoring import FAILED, Scorer
from whyrank.arrays import Floats
from whyrank.spec import Strategy
from whyrank.spec.rules import columns_read
from whyrank.tables.writing import csv_columns, csv_text
from whyrank.telling.parts import Outline, Parts
from whyrank.telling.similarity import Precedents
from whyrank.telling.told import as_json, figure
from whyrank.telling.voice import Data

STATES = ("met", "open", "failed")


@dataclass(frozen=True, eq=False)
class Cases:
    """Alternatives to explain, with their places where there is a ranking."""

    names: Sequence[str | None]
    rows: Floats
    places: Sequence[tuple[int, int, bool]] = ()  # rank, of how many, and whether it is shared
    listed: Floats | None = None  # for a what-if, the rows as they are listed
    supposed: bool = False  # whether they are not in the ranking as they stand


@dataclass(frozen=True, eq=False)
class Explainer:
    """All that it takes to explain some cases, here or in another process."""

    scorer: Scorer
    outline: Outline
    strategy: Strategy
    method: str
    own_class: bool
    precedents: Precedents | None

    def parts(self, cases: Cases) -> Parts:
        return Parts(self.outline, analyse(self.scorer, cases.rows, self.method, self.own_class), cases.rows)

    def heads(self, cases: Cases, parts: Parts, rows: slice) -> Iterator[Data]:
        """For each row, what JSON says of it beside its parts."""
        spec, outcome, analysis = self.scorer.spec, self.scorer.outcome, parts.analysis
        classes = [*outcome.classes, None]
        remote = (
            self.precedents.remote(cases.rows[rows])
            if self.precedents
            else np.zeros(len(cases.rows[rows]), bool)
        )
        empty = np.isnan(cases.rows[rows])
        for row, far, gaps in zip(range(len(cases.rows))[rows], remote.tolist(), empty.tolist(), strict=True):
            rank, count, _ = cases.places[row] if cases.places else (None, None, None)
            vetoes = zip(self.scorer.vetoes, analysis.requirements[row].tolist(), strict=True)
            requirements = [
                {
                    "rule": veto.text,
                    "criteria": [spec.criteria[c].name for c in columns_read(veto)],
                    "state": STATES[state],
                }
                for veto, state in vetoes
            ]
            yield {
                "alternative": cases.names[row],
                "outcome": outcome.name,
                "score": figure(analysis.score[row]),
                "score_range": analysis.score_range[row].tolist(),
                "score_before_vetoes": figure(analysis.before_vetoes[row]),
                "missing": [c.name for c, gap in zip(spec.criteria, gaps, strict=True) if gap],
                "class": classes[analysis.predicted[row]],
                "explained_class": classes[analysis.explained[row]],
                "vetoes": [veto["rule"] for veto in requirements if veto["state"] == "failed"],
                "requirements": requirements,
                "rank": rank,
                "of": count,
                "far_from_examples": far,
            }

    def dicts(self, cases: Cases, parts: Parts, rows: slice) -> Iterator[Data]:
        numbers = range(len(cases.rows))[rows]
        for row, head, tree in zip(numbers, self.heads(cases, parts, rows), parts.trees(rows), strict=True):
            if self.precedents:
                head |= self.precedents.about(cases.rows[row], self.strategy.similar)
            if self.outline.concept:
                (concept,) = tree
                head["concept"], tree = concept, concept.pop("parts")
            yield head | {"parts": tree}

    def header(self) -> str:
        figures = (
            f"{name} {measure}" for name in self.outline.parents for measure in ("importance", "utility")
        )
        return csv_text([["name", "score", "lowest", "highest", "rank", "class", "vetoed", *figures]])

    def written(self, cases: Cases, format: str) -> str:
        """As lines of CSV or JSON."""
        parts = self.parts(cases)
        if format == "json":
            return "".join(f"{as_json(data)}\n" for data in self.dicts(cases, parts, slice(None)))
        analysis, classes = parts.analysis, [*self.scorer.outcome.classes, None]
        figures = np.stack([parts.importance, parts.utility], axis=2).reshape(len(cases.rows), -1)
        return csv_columns(
            [
                list(cases.names),
                analysis.score.tolist(),
                *analysis.score_range.T.tolist(),
                [place[0] for place in cases.places] or [None] * len(figures),
                [classes[position] for position in analysis.predicted.tolist()],
                (analysis.requirements == FAILED).any(axis=1).tolist(),
                *figures.T.tolist(),
            ]
        )
