"""The first screen of a report: who won, why and how firmly, or how many fall in each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whyrank.render.charts import Chart
from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.views.consensus import ConsensusView, holder
from whyrank.render.views.description import relative_formulas
from whyrank.render.views.firmness import FirmnessView
from whyrank.render.views.report.classes import account, tally, title
from whyrank.render.views.report.marks import flagged
from whyrank.results.comparison import Comparison
from whyrank.results.report import Report


@dataclass(frozen=True)
class Summary:
    title: str
    why: str
    asides: Sequence[str]
    caution: str  # it comes before all else
    verdict: str = ""  # the sentence on how firm it is
    mood: str = ""  # the verdict's kind
    classes: Chart | None = None


def summary(lexicon: Lexicon, found: Report, numbers: bool, reason: str) -> Summary:
    """`reason` accounts for the first alternative's result, where it has no rival to be set against."""
    ranking, outcome = found.ranking, found.ranking.outcome
    caution = lexicon.language.label("guessing") if ranking.guessing else ""
    others = ConsensusView(found.consensus, lexicon, numbers).summary() if found.consensus else []
    asides = [lexicon.words(*sentences) for sentences in (_remarks(lexicon, found), others) if sentences]

    def titled(words: Message) -> str:
        whose = Message("summary_for", words=words, holder=holder(outcome))
        return lexicon.words(whose if len(lexicon.spec.outcomes) > 1 else words)

    if not found.robustness:
        why = f"{reason * outcome.ordered} {lexicon.words(*account(lexicon, found))}".strip()
        chart = tally(lexicon, found, numbers)
        return Summary(titled(title(lexicon, found)), why, asides, caution, classes=chart)
    firm = found.robustness.firmness
    view, why = FirmnessView(firm, lexicon, numbers), ""
    if found.margin and firm.verdict in ("firm", "close", "unmeasured"):
        known = not np.isnan(ranking.scores).any()  # or else another may be named after the second
        why = lexicon.words(*_edge(lexicon, found.margin, numbers, known))
    elif firm.winner is not None and firm.qualified:
        why = reason
    why = f"{lexicon.words(*view.standing())} {why}".strip()
    return Summary(titled(view.who()), why, asides, caution, lexicon.words(view.verdict()), firm.verdict)


def _remarks(lexicon: Lexicon, found: Report) -> Sentences:
    ranking = found.ranking
    total, excluded = len(ranking.table.rows), int(ranking.standings.vetoed.sum())
    apart = flagged(lexicon, ranking.table)
    return [
        *[Message("summary_excluded", count=excluded, total=total)] * (0 < excluded < total),
        *relative_formulas(lexicon, ranking.outcome, "summary_relative"),
        *[Message("summary_moderation", count=apart)] * bool(apart),
    ]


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
