"""The first screen of a report: who won, why and how firmly, or how many fall in each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from whyrank.arrays import Bools, Floats
from whyrank.render.charts import Chart
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose.terms import side, supported
from whyrank.render.views.consensus import ConsensusView
from whyrank.render.views.description import relative_formulas
from whyrank.render.views.firmness import NAMED, FirmnessView, some_names
from whyrank.render.views.marks import flagged
from whyrank.results.comparison import Comparison
from whyrank.results.report import OPEN_ROWS, Report, Survey
from whyrank.spec import Concept, Grade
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


def summary(lexicon: Lexicon, found: Report, numbers: bool, reason: str) -> Summary:
    """`reason` accounts for the first alternative's result, where it has no rival to be set against."""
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
        if found.ranking.outcome.ordered:
            paragraphs[: bool(why)] = [" ".join([reason, *paragraphs[: bool(why)]])]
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
    texts = [lexicon.words(*each) for each in (why, [*field, *remarks], others)]
    if firm.result.winner is not None and firm.result.qualified and not lead:
        texts[0] = f"{texts[0]} {reason}".strip()
    return Summary(
        lexicon.words(title),
        [text for text in texts if text],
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
    graded = isinstance(outcome.preference, Grade)  # then one change at a time says little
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
        "grade" if outcome.ordered else "class": [name for name, _, _ in lines],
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
    why: Sentences = (
        [Message("summary_deciding", nouns=deciding, total=total)] if deciding and not graded else []
    )
    why += [Message("summary_unsettled", count=unsettled, total=total)] * bool(unsettled)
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
    """The criteria that stand out. Of several that are level at the cut, none does."""
    order = np.argsort(-(effects := effects.round(6)), kind="stable").tolist()
    least = max(WEIGHTY * effects.max(), 0.01, *effects[order[GROUNDS : GROUNDS + 1]])
    weighty = (column for column in order if effects[column] > least)
    return [lexicon.noun(lexicon.spec.criteria[column].name) for column in weighty]


def glance(lexicon: Lexicon, survey: Survey, rows: Sequence[int]) -> dict[str, list[tuple[str, str]]]:
    """For the view's most important parts, and each of these rows: a word, and if it is good or poor.

    There is none unless the first row was surveyed, and none of classes, but for a graded concept's level.
    """
    outline, judged = survey.parts.outline, survey.rows
    if survey.utility_intervals is not None:
        judged = judged[: len(survey.utility_intervals)]
    places = {row: at for at, row in enumerate(judged)}
    if not (rows and rows[0] in places) or (len(rows) > OPEN_ROWS and not places.keys() >= {*rows}):
        return {}
    importance = survey.parts.importance.mean(axis=0).round(9)
    names = sorted(outline.view, key=lambda name: -importance[outline.slots[name]])
    verdicts = ((name, _levels(lexicon, survey, name) or _verdicts(lexicon, survey, name)) for name in names)
    return {
        name: [cells[places[row]] if row in places else ("", "") for row in rows]
        for name, cells in islice((each for each in verdicts if each[1]), GLANCE)
    }


def _levels(lexicon: Lexicon, survey: Survey, name: str) -> list[tuple[str, str]]:
    node = lexicon.spec.nodes[name]
    if not (survey.grades and isinstance(node, Concept) and node.scale):
        return []
    words, worth = [node.scale.words.get(level, level) for level in node.scale.labels], merits(node.scale)
    return [
        (
            lexicon.language.listed(compress(words, possible), joint="or"),
            "" if worth is None else _side(worth[possible].min(), worth[possible].max()),
        )
        for possible in survey.grades.levels[name]
    ]


def _verdicts(lexicon: Lexicon, survey: Survey, name: str) -> list[tuple[str, str]]:
    parts, outline = survey.parts, survey.parts.outline
    if outline.outcome.classes:
        return []
    slot, scale = outline.slots[name], outline.utility_terms
    terms = parts.utility_terms[0][:, slot]
    if parts.points is not None and parts.points_possible is not None:  # so that no word belies the points
        terms = nearest_terms(scale, parts.points[:, slot] / (parts.points_possible[slot] or np.nan))[0]
    words = [(word, _side(t.centre, t.centre)) for word, t in zip(lexicon.terms(scale), scale, strict=True)]
    cells = [words[term] if term != NO_TERM else ("", "") for term in terms.tolist()]
    doubts = () if survey.utility_intervals is None else survey.utility_intervals[:, outline.nodes[slot]]
    for at, ends in enumerate(doubts):
        if terms[at] != NO_TERM and not supported(side([scale[terms[at]]]), *ends):
            cells[at] = lexicon.language.label("not_settled"), ""
    return cells


def _side(least: float, most: float) -> str:
    return "good" if least > 0.6 else "poor" if most < 0.4 else ""
