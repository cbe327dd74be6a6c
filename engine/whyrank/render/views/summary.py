"""The first screen of a report: who won, why and how firmly, or how many fall in each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from whyrank.arrays import Bools, Floats, Ints
from whyrank.render.charts import Chart
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.views.consensus import ConsensusView
from whyrank.render.views.description import relative_formulas
from whyrank.render.views.firmness import NAMED, FirmnessView, some_names
from whyrank.render.views.marks import flagged
from whyrank.results.comparison import Comparison
from whyrank.results.report import Report, Survey
from whyrank.spec import Concept
from whyrank.spec.rule_tables import merits
from whyrank.spec.terms import NO_TERM, nearest_terms

GLANCE = 4  # parts that the ranking shows of each alternative
GROUNDS, WEIGHTY = (
    3,
    1 / 3,
)  # the most criteria that are given as a class's grounds, and the least against the first


@dataclass(frozen=True)
class Summary:
    title: str
    paragraphs: Sequence[str]
    verdict: str = ""  # the sentence on how firm it is
    mood: str = ""  # the verdict's kind
    cautions: Sequence[str] = ()
    classes: Chart | None = None


def summary(lexicon: Lexicon, found: Report, numbers: bool) -> Summary:
    cautions = [lexicon.language.label("guessing")] * found.ranking.guessing
    others = ConsensusView(found.consensus, lexicon, numbers).summary() if found.consensus else []
    about = lexicon.outcome(found.ranking.outcome)
    remarks = [
        *relative_formulas(lexicon, found.ranking.outcome, "summary_relative"),
        *[
            Message("summary_moderation", count=count)
            for count in [flagged(lexicon, found.ranking.table)]
            if count
        ],
    ]
    if not found.robustness:
        title, why, chart = _classes(lexicon, found, numbers)
        paragraphs = [lexicon.words(*each) for each in (why, others) if each]
        return Summary(lexicon.words(title), paragraphs, cautions=cautions, classes=chart)
    firm = FirmnessView(found.robustness.firmness, lexicon, numbers)
    title = firm.who()
    if len(lexicon.spec.outcomes) > 1:
        title = Message(
            "summary_for",
            words=title,
            holder=about | {"label": found.ranking.outcome.noun.label or found.ranking.outcome.name},
        )
    lead = found.margin and firm.result.winner is not None and firm.result.verdict not in ("alone", "open")
    known = not np.isnan(found.ranking.scores).any()  # or else the nearest rival may not be the second
    why = [*firm.standing(), *(_edge(lexicon, found.margin, numbers, known) if lead and found.margin else [])]
    count, excluded = len(found.ranking.table.rows), int(found.ranking.standings.vetoed.sum())
    field = [Message("summary_excluded", count=excluded, total=count)] * (0 < excluded < count)
    return Summary(
        lexicon.words(title),
        [lexicon.words(*each) for each in (why, [*field, *remarks], others) if each],
        lexicon.words(firm.verdict()),
        firm.result.verdict,
        cautions,
    )


def _edge(lexicon: Lexicon, margin: Comparison, numbers: bool, known: bool) -> Sentences:
    """Where the first gains most on the second, and where it loses most, with the values behind each."""
    spec, outcome = lexicon.spec, margin.outcome
    gains = margin.shares * outcome.better

    def part(way: int) -> Message | None:
        totals = {name: way * gains[list(spec.columns[name])].sum() for name in margin.view}
        name = max(totals, key=lambda name: round(totals[name] / outcome.span, 9))
        if totals[name] <= outcome.tolerance:
            return None
        column = max(
            spec.columns[name], key=lambda column: round(way * float(gains[column]) / outcome.span, 9)
        )
        own, other = margin.rows[::way]
        cell = lexicon.changes([column], other, own)[0]
        values = Message("summary_values", own=cell["text"], other=cell["before"]) if numbers else None
        if name == cell["name"]:
            return Message("summary_criterion", noun=cell, values=values)
        return Message("summary_concept", concept=lexicon.noun(name), noun=cell, values=values)

    won, lost = part(1), part(-1)
    kind = "summary_edge" if numbers and known else "summary_edge_over"
    return [
        Message(kind, part=won, second=margin.names[1]) if won else None,
        Message("summary_conceded", part=lost, second=margin.names[1]) if won and lost else None,
    ]


def _classes(lexicon: Lexicon, found: Report, numbers: bool) -> tuple[Message, Sentences, Chart]:
    """The title, what the classes turn on, and how many each has. Grades come best first."""
    ranking, outcome, language = found.ranking, found.ranking.outcome, lexicon.language
    assert ranking.classes is not None and ranking.possible is not None and found.classification
    unsettled, *counts = np.bincount(ranking.classes + 1, minlength=outcome.outputs + 1).tolist()
    grounds, total = found.classification.grounds, len(ranking.classes)
    lines = [
        (
            lexicon.class_(outcome, at) or "",
            counts[at],
            [] if outcome.ordered else _grounds(lexicon, grounds[at]),
        )
        for at in reversed(range(outcome.outputs))
    ] + [(language.label("not_settled"), unsettled, [])] * bool(unsettled)
    columns = {
        "grade" if outcome.ordered else "class": [capital(name) for name, _, _ in lines],
        "count": [language.number(count) for _, count, _ in lines],
        "grounds": [language.listed(noun["label"] for noun in nouns) for _, _, nouns in lines],
    }
    columns = {key: column for key, column in columns.items() if any(column)}
    shares = np.array([count for _, count, _ in lines]) / total
    spans = np.column_stack([0 * shares, shares, shares, np.nan * shares]) if numbers else None
    header = list(map(language.label, columns))
    chart = Chart(header, list(columns.values()), "<><"[: len(header)], None, "classes", 0, spans, 1)

    filled = [Message("summary_count", count=count, name=name) for name, count, _ in lines if count]
    title, deciding = (
        Message("summary_counts", total=total, counts=filled),
        _grounds(lexicon, counts @ grounds),
    )
    why: Sentences = [Message("summary_deciding", nouns=deciding, total=total)] if deciding else []
    why += [Message("summary_unsettled", count=unsettled)] * bool(unsettled)
    if len(filled) > GROUNDS:
        title = Message("summary_many", total=total, count=int(np.count_nonzero(counts)))
    if outcome.ordered and (best := int(ranking.classes.max())) > 0:
        order = ranking.standings.order

        def some(chosen: Bools) -> Data:
            rows = order[chosen[order]]
            names = [ranking.table.names[row] for row in rows[:NAMED].tolist()]
            return {"names": some_names(names, len(rows)), "count": len(rows)}

        if counts[best] <= NAMED:
            title = Message(
                "summary_best_grade", grade=lexicon.class_(outcome, best), **some(ranking.classes == best)
            )
        if (hopeful := ranking.possible[:, best + 1 :].any(axis=1)).any():
            why.insert(0, Message("summary_could_pass", **some(hopeful)))
    return title, why, chart


def _grounds(lexicon: Lexicon, effects: Floats) -> list[Data]:
    columns = np.argsort(-effects.round(9), kind="stable")[:GROUNDS].tolist()
    weighty = (column for column in columns if effects[column] > max(WEIGHTY * effects.max(), 0.01))
    return [lexicon.noun(lexicon.spec.criteria[column].name) for column in weighty]


def glance(lexicon: Lexicon, survey: Survey, at: Ints) -> dict[str, list[tuple[str, str]]]:
    """For the view's most important parts, and some surveyed rows: a word, and if it is good or poor.

    A graded concept's word is its level. Of classes with no order, no part is good or poor.
    """
    parts, outline, found = survey.parts, survey.parts.outline, {}
    fitting = parts.utility_terms[0]
    if parts.points is not None and parts.points_possible is not None:  # so that no word belies the points
        earned = parts.points / np.where(parts.points_possible > 0, parts.points_possible, np.nan)
        fitting = nearest_terms(outline.utility_terms, earned)[0]
    importance = {name: -parts.importance[:, outline.slots[name]].mean().round(9) for name in outline.view}
    for name in sorted(importance, key=importance.__getitem__):
        node = lexicon.spec.nodes[name]
        if survey.grades and isinstance(node, Concept) and node.scale:
            words = [node.scale.words.get(level, level) for level in node.scale.labels]
            worth, possible = merits(node.scale), survey.grades.levels[name][at]
            found[name] = [
                (
                    lexicon.language.listed(compress(words, levels), joint="or"),
                    "" if worth is None else _side(worth[levels].min(), worth[levels].max()),
                )
                for levels in possible
            ]
        elif not outline.outcome.classes:
            words = lexicon.terms(outline.utility_terms)
            cells = [
                (w, _side(t.centre, t.centre)) for w, t in zip(words, outline.utility_terms, strict=True)
            ]
            terms = fitting[at, outline.slots[name]].tolist()
            found[name] = [cells[term] if term != NO_TERM else ("", "") for term in terms]
    return dict(list(found.items())[:GLANCE])


def _side(least: float, most: float) -> str:
    return "good" if least > 0.6 else "poor" if most < 0.4 else ""
