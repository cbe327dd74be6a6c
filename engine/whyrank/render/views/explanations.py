"""The figures of many explanations at once, as JSON or CSV has them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.prose.rules import STATES
from whyrank.render.view import figure, figures
from whyrank.render.views.inspection import wiretap_dict
from whyrank.render.views.learning import neighbour_dict
from whyrank.results.explanation import Cases, Explanations, Outline, Parts
from whyrank.results.ranking import FAILED
from whyrank.spec import Criterion
from whyrank.tables.writing import csv_columns, csv_text


def dicts(found: Explanations, lexicon: Lexicon, rows: slice = slice(None)) -> Iterator[Data]:
    cases, outline, analysis = found.cases, found.parts.outline, found.parts.analysis
    spec, outcome, values = outline.spec, outline.outcome, cases.cells.values
    classes, empty = [*outcome.classes, None], np.isnan(values[rows]).tolist()
    for row, gaps, tree in zip(range(len(values))[rows], empty, _trees(found, lexicon, rows), strict=True):
        rank, count, _ = cases.positions[row] if cases.positions else (None, None, None)
        requirements = [
            {
                "rule": veto.text,
                "criteria": [spec.criteria[c].name for c in spec.criteria_read(veto)],
                "state": STATES[state],
            }
            for veto, state in zip(outcome.vetoes, analysis.requirements[row].tolist(), strict=True)
        ]
        head: Data = {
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
            "far_from_examples": bool(found.remote[row]),
        }
        if found.neighbours:
            head["similar"] = [neighbour_dict(spec, outcome, values[row], n) for n in found.neighbours[row]]
        if found.wiretaps:
            head |= wiretap_dict(spec, outcome, found.wiretaps[row])
        if outline.concept:
            (concept,) = tree
            head["concept"], tree = concept, concept.pop("parts")
        yield head | {"parts": tree}


def _trees(found: Explanations, lexicon: Lexicon, rows: slice) -> Iterator[list[Data]]:
    """For each row, its top parts."""
    parts, spec = found.parts, lexicon.spec
    outline, analysis = parts.outline, parts.analysis
    columns = [figures(numbers[rows]) for numbers in (parts.importance, parts.utility, parts.relative)]
    columns += [
        np.array([*lexicon.terms(outline.importance_terms), None])[terms[rows]]
        for terms in parts.importance_terms
    ]
    columns += [
        np.array([*lexicon.terms(outline.utility_terms), None])[terms[rows]] for terms in parts.utility_terms
    ]
    columns += [figure[rows][:, outline.nodes] for figure in (analysis.low, analysis.high, analysis.exact)]
    weights = {}
    if parts.weight is not None and parts.points_possible is not None and parts.points is not None:
        columns.append(figures(parts.points[rows]))
        weights = dict(
            zip(
                outline.parents,
                zip(figures(parts.weight), figures(parts.points_possible), strict=True),
                strict=True,
            )
        )
    slots = [
        (
            name,
            node.noun.label or name,
            parent,
            node if isinstance(node, Criterion) else None,
            spec.columns[name][0],
        )
        for name, parent in outline.parents.items()
        for node in [spec.nodes[name]]
    ]
    for cells, *lines in zip(
        found.cases.cells.values[rows].tolist(), *(column.tolist() for column in columns), strict=True
    ):
        levels: dict[str | None, list[Data]] = {None: []}
        for (name, label, parent, criterion, column), *line in zip(slots, *lines, strict=True):
            levels[name] = []
            levels[parent].append(
                {
                    "name": name,
                    "label": label,
                    "value": criterion and criterion.value(cells[column]),
                    "importance": line[0],
                    "utility": line[1],
                    "relative_importance": line[2],
                    "importance_term": line[3],
                    "second_importance_term": line[4],
                    "utility_term": line[5],
                    "second_utility_term": line[6],
                    "low": line[7],
                    "high": line[8],
                    "exact": line[9],
                }
            )
            if weights:
                weight, possible = weights[name]
                levels[parent][-1] |= {"weight": weight, "points": line[10], "points_possible": possible}
            levels[parent][-1]["parts"] = levels[name]
        yield levels[None]


def _titles(outline: Outline) -> list[str]:
    measures = (f"{name} {measure}" for name in outline.parents for measure in ("importance", "utility"))
    return ["name", "score", "lowest", "highest", "rank", "class", "vetoed", *measures]


def table_columns(cases: Cases, parts: Parts) -> dict[str, Any]:
    """A line for each alternative, by column."""
    analysis, classes = parts.analysis, [*parts.outline.outcome.classes, None]
    measures = np.stack([parts.importance, parts.utility], axis=2).reshape(len(cases.cells), -1)
    columns = [
        list(cases.names),
        analysis.score,
        *analysis.score_range.T,
        [position.rank for position in cases.positions] or [None] * len(measures),
        [classes[position] for position in analysis.predicted.tolist()],
        (analysis.requirements == FAILED).any(axis=1).tolist(),
        *measures.T,
    ]
    return dict(zip(_titles(parts.outline), columns, strict=True))


def csv_header(outline: Outline) -> str:
    return csv_text([_titles(outline)])


def csv_lines(cases: Cases, parts: Parts) -> str:
    return csv_columns(table_columns(cases, parts).values())
