"""What a letter to one who lost says, and its points as they are printed."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whyrank.arrays import Floats
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose import references as refer
from whyrank.render.prose.grounds import failures, scalings
from whyrank.render.prose.plan import AT_ONCE
from whyrank.render.prose.references import References
from whyrank.render.rounding import apportioned, decimals_apart, rounded
from whyrank.results.debrief import Bid, Debrief, Line

OWN, WINNER = 0, 1  # the rows of a debrief's totals


@dataclass(frozen=True, eq=False)
class Figures:
    """Rounded once, so that the sentences, the table and the JSON agree."""

    found: Debrief
    lexicon: Lexicon

    @cached_property
    def decimals(self) -> int:
        totals, outcome = self.found.totals, self.found.outcome
        nearest = [totals[OWN, 1], totals[WINNER, 0]]
        return decimals_apart(nearest, self.lexicon.decimals(outcome), outcome.tolerance)

    @cached_property
    def totals(self) -> list[list[float]]:
        return [[rounded(end, self.decimals) for end in ends] for ends in self.found.totals.tolist()]

    @cached_property
    def points(self) -> Floats:
        """By subject: possible, the winner's and its own. Each row adds up, and equals print alike."""
        exact = np.array([self.found.possible, *self.found.points[::-1]])
        printed = np.full(exact.shape, np.nan)
        for row, own in enumerate(exact):
            for before in range(row):
                same = abs(own - exact[before]) <= self.found.outcome.tolerance
                printed[row, same] = printed[before, same]
            rest = np.isnan(printed[row]) & ~np.isnan(own)
            total = rounded(float(np.nansum(own)), self.decimals) - np.nansum(printed[row])
            printed[row, rest] = apportioned(own[rest].tolist(), self.decimals, float(total))
        return printed

    @cached_property
    def gaps(self) -> dict[str, float]:
        """By weighted part, the winner's points less its own: the greatest first, and none that is 0."""
        differences = (rounded(gap, self.decimals) for gap in np.subtract(*self.points[1:]).tolist())
        gaps = zip((subject.name for subject in self.lexicon.spec.subjects), differences, strict=True)
        told = [(name, gap) for name, gap in gaps if abs(gap) > 0 and name not in self.found.incomparable]
        return dict(sorted(told, key=lambda pair: -pair[1]))

    def sums(self, line: Line) -> list[float]:
        return [rounded(total, self.decimals) for total in self.points[:, line.columns].sum(axis=1).tolist()]

    def number(self, value: float, trim: bool = True) -> str:
        return "–" if math.isnan(value) else self.lexicon.language.number(value, self.decimals, trim=trim)

    def amount(self, value: float) -> Message:
        plural = self.lexicon.language.plural(rounded(value, self.decimals))
        return Message("points", text=self.number(value), plural=plural)

    def total(self, whose: int, trim: bool = True) -> str:
        low, high = (self.number(end, trim) for end in self.totals[whose])
        return low if low == high else self.lexicon.language.label("between", low=low, high=high)

    def references(self, bid: Bid) -> References:
        return References(self.lexicon, self.found.outcome, bid.cells, 0, bid.values)


def letter_text(figures: Figures) -> Data:
    found = figures.found
    return {
        "standing": _standing(figures),
        "rules": scalings(figures.references(found.own), found.trace),
        "gap": _gap(figures),
        "comments": _comments(figures, found.own),
        "winner_comments": _comments(figures, found.winning) if found.winning else [],
        "enough": _enough(found, figures.lexicon),
    }


def _standing(figures: Figures) -> Sentences:
    found, references = figures.found, figures.references(figures.found.own)
    possible = figures.amount(found.outcome.span)
    winner = {"winner": found.winner, "total": figures.total(WINNER), "possible": possible}
    if failed := failures(references, found.requirements.tolist()):
        return [
            Message("debrief_excluded", clause=failed[0]),
            *(Message("also_failed", clause=clause) for clause in failed[1:]),
            Message("debrief_winner", **winner),
            Message("debrief_for_information"),
        ]
    rank = found.rank and figures.lexicon.language.ordinal(found.rank)
    own = Message(
        "debrief_ranked" if rank else "debrief_earned", total=figures.total(OWN), possible=possible, rank=rank
    )
    if np.ptp(figures.totals, axis=1).any():
        return [Message("debrief_lost"), own, Message("debrief_winner", **winner)]
    gap = figures.amount(figures.totals[WINNER][0] - figures.totals[OWN][0])
    main = [
        Message(
            "debrief_main",
            fact=references.subject(name),
            noun=figures.lexicon.noun(name),
            value=references.value(name),
        )
        for name in _behind(figures)[:1]
    ]
    return [Message("debrief_lost"), own, Message("debrief_behind", gap=gap, **winner), *main]


def _behind(figures: Figures) -> list[str]:
    return [name for name, gap in figures.gaps.items() if gap > 0]


def _gap(figures: Figures) -> Sentences:
    """Where it is behind, and where ahead."""
    lexicon, gaps, behind = figures.lexicon, figures.gaps, _behind(figures)
    sentences: Sentences = []
    for name in behind[:1]:
        possible, winning, own = figures.points[:, lexicon.spec.positions[name]].tolist()
        points = {"own": figures.number(own), "winning": figures.number(winning)}
        sentences.append(
            Message("debrief_most", noun=lexicon.noun(name), possible=figures.amount(possible), **points)
        )
    ahead = [name for name in reversed(gaps) if gaps[name] < 0]
    for kind, names in (("also_behind", behind[1:]), ("ahead", ahead)):
        told = names if len(names) <= AT_ONCE + 1 else names[:AT_ONCE]
        items = [
            Message("debrief_by", amount=figures.amount(abs(gaps[name])), noun=lexicon.noun(name))
            for name in told
        ]
        if rest := names[len(told) :]:
            amount = figures.amount(abs(sum(gaps[name] for name in rest)))
            items.append(Message("debrief_by_others", amount=amount, count=len(rest)))
        sentences += [Message(f"debrief_{kind}", items=items)] if items else []
    unsettled = np.flatnonzero(np.isnan(figures.points).any(axis=0)).tolist()
    if names := [lexicon.spec.subjects[column].name for column in unsettled]:
        sentences.append(Message("debrief_unsettled", names=refer.names(lexicon, names)))
    if incomparable := figures.found.incomparable:
        sentences.append(Message("debrief_incomparable", names=refer.names(lexicon, incomparable)))
    return sentences


def _comments(figures: Figures, bid: Bid) -> list[Data]:
    references, criteria = figures.references(bid), figures.lexicon.spec.criteria
    return [
        {
            "opening": Message("debrief_on", fact=references.fact(criteria[column].name)),
            "quotes": [Message("debrief_quote", words=" ".join(text.split())) for text in texts],
        }
        for column, texts in bid.comments.items()
    ]


def _enough(found: Debrief, lexicon: Lexicon) -> Data | None:
    if not found.ways:
        return None
    row = found.own.cells.values[0]
    ways = [
        [Message("debrief_change", noun=cell) for cell in lexicon.changes(found.changed(way), row, way)]
        for way in found.ways
    ]
    return {
        "opening": Message("debrief_enough_any" if ways[1:] else "debrief_enough"),
        "ways": [Message("debrief_way" if changes[1:] else "list", items=changes) for changes in ways],
        "closing": Message("debrief_relative", names=refer.names(lexicon, found.moving))
        if found.moving
        else None,
    }
