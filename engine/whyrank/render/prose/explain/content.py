"""Content determination: what can truly be said of each part of one alternative."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whyrank.arrays import TOLERANCE, Floats
from whyrank.render.lexicon import Lexicon
from whyrank.render.prose.plan import AT_ONCE, chosen, grouped
from whyrank.render.prose.provisos import differing
from whyrank.render.prose.references import References
from whyrank.render.prose.rules import acting_rules
from whyrank.render.prose.terms import BAD, GOOD, side, supported
from whyrank.render.rounding import apportioned, decimals_apart, rounded
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.explanation import Explanations
from whyrank.results.ranking import FAILED
from whyrank.results.trace import WeightsTrace
from whyrank.spec import Concept, Criterion, Strategy
from whyrank.spec.rules import ALWAYS, Scaling, holds
from whyrank.spec.terms import NO_TERM, nearest_terms

WELL = 0.6  # the least share of its points at which a part can be a strength
TRIFLE = 0.2  # of the largest importance: a part with less is no main strength
CLEARLY = 0.15  # how far from one half a result must lie, for the author's phrase to be used
WORTH_TELLING = 0.01  # of the range of scores: the least loss that is told unasked


class Part(NamedTuple):
    """A criterion or a concept. `won` and `lost` are shares of the range of scores, as its importance is."""

    name: str
    slot: int
    leaf: bool  # it has a value of its own: a criterion, or a graded concept
    importance: float
    judged: bool  # it has an effect, and what is unknown does not hide how well it does
    won: float  # importance times utility
    lost: float  # importance times the rest
    side: str | None  # good, middling or bad; None where no word would be true
    terms: tuple[str, ...]  # its verdict, where a word agrees with every figure that is shown
    doubtful: bool  # the examples do not settle its side


class Content:
    """One alternative's figures, as the planners of its text need them."""

    def __init__(self, lexicon: Lexicon, found: Explanations, row: int, strategy: Strategy) -> None:
        self.lexicon, self.found, self.row, self.strategy = lexicon, found, row, strategy
        self.spec, self.outline, self.analysis = lexicon.spec, found.parts.outline, found.parts.analysis
        self.outcome, self.numbers = self.outline.outcome, strategy.numbers
        self.words = lexicon.terms(self.outline.utility_terms)
        self.fuzzy = bool(self.spec.utility_terms) and not self.outcome.classes  # the author's own terms
        cases = found.cases
        self.excluded = bool((found.requirements.states[row] == FAILED).any())
        self.changed = cases.original is not None and bool(
            differing(cases.original[[row]], cases.cells[[row]])
        )
        self.refer = References(lexicon, self.outcome, cases.cells, row, None, self.numbers, cases.peers)
        self.refer.read(found.requirements, found.trace)

    @cached_property
    def top(self) -> list[Part]:
        """The parts of the view, or of the concept that is drilled into."""
        return self.level(self.outline.concept)

    @property
    def in_full(self) -> bool:
        """Whether the strategy tells every part, with its figures."""
        return self.numbers and self.strategy.limit is None and self.strategy.show == ALWAYS

    @cached_property
    def unknown(self) -> list[str]:
        """The criteria whose cells are not one value."""
        cells = self.found.cases.cells.values[self.row]
        return [self.spec.criteria[column].name for column in np.flatnonzero(np.isnan(cells))]

    @property
    def ranged(self) -> bool:
        """Whether unknown values, its own or others', leave its score open."""
        return math.isnan(self.analysis.score[self.row])

    @cached_property
    def measures(self) -> Floats:
        """Slots by a strategy's MEASURES."""
        parts, row = self.found.parts, self.row
        share, utility = parts.share[row], parts.judged[row]
        figures = [share, utility, parts.relative[row], share * (1 - utility), parts.prominence[row]]
        return np.column_stack(figures)

    @cached_property
    def parts(self) -> dict[str, Part]:
        parts, row, scale = self.found.parts, self.row, self.outline.utility_terms
        # An importance stops at 1, but a score with no ends can move by more than its usual range.
        spreads = (self.analysis.high[row] - self.analysis.low[row])[self.outline.nodes] / self.outcome.span
        importances, utilities = spreads.tolist(), parts.utility[row].tolist()
        found, nearest = {}, (parts.utility_terms[0][row].tolist(), parts.utility_terms[1][row].tolist())
        for name, slot in self.outline.slots.items():
            importance, utility, node = importances[slot], utilities[slot], self.spec.nodes[name]
            terms = sorted({each[slot] for each in nearest[: 1 + self.fuzzy]} - {NO_TERM})
            verdict = side([scale[term] for term in terms]) if terms else None
            doubtful = verdict is not None and not supported(verdict, *self._interval(slot))
            judged, belied = not math.isnan(utility), self._belied(name, terms)
            if isinstance(node, Concept) and node.scale and name in self.points:
                # Its level moves as one, so its points tell what it loses. Its level is its verdict.
                earned, possible = self.points[name]
                importance, utility, judged, belied = (
                    possible / self.outcome.span,
                    earned / possible,
                    True,
                    True,
                )
                verdict = (
                    side([scale[self._terms_of_points[slot]]])
                    if self._terms_of_points[slot] != NO_TERM
                    else None
                )
            found[name] = Part(
                name,
                slot,
                isinstance(node, Criterion) or node.scale is not None,
                importance,
                judged,
                importance * utility if judged else 0,
                importance * (1 - utility) if judged else 0,
                None if doubtful else verdict,
                () if doubtful or belied else tuple(self.words[term] for term in terms),
                doubtful,
            )
        return found

    def _interval(self, slot: int) -> Sequence[float]:
        intervals = self.found.intervals
        return intervals.utility[self.row, self.outline.nodes[slot]].tolist() if intervals else [math.nan] * 2

    @cached_property
    def _terms_of_points(self) -> list[int]:
        """By slot, the term that best fits the share of its points that a part earns, as they are printed."""
        shares = np.full(len(self.outline.slots), np.nan)
        for name, (earned, possible) in self.points.items():
            shares[self.outline.slots[name]] = earned / possible
        return nearest_terms(self.outline.utility_terms, shares)[0].tolist()

    def _belied(self, name: str, terms: Sequence[int]) -> bool:
        """Whether its points would contradict these terms, as after a rule or on a narrow range."""
        return name in self.points and self._terms_of_points[self.outline.slots[name]] not in terms

    def side_as_shown(self, part: Part) -> str | None:
        """Its side, unless its points would put it on another."""
        if part.name not in self.points or part.terms:
            return part.side
        term = self._terms_of_points[part.slot]
        return (
            part.side if term != NO_TERM and side([self.outline.utility_terms[term]]) == part.side else None
        )

    @cached_property
    def acting(self) -> list[Scaling]:
        """The rules that lower its score."""
        return [rule for rule, _ in acting_rules(self.spec, self.outcome, self.found.trace, self.row)]

    @property
    def all_cut(self) -> bool:
        """Whether a rule lowers the whole score."""
        return any(not rule.target for rule in self.acting)

    def is_cut(self, part: Part) -> bool:
        """Whether a rule lowers its points."""
        trace, columns = (
            self.found.trace,
            [self.lexicon.spec.positions[name] for name in self.spec.summed[part.name]],
        )
        return isinstance(trace, WeightsTrace) and bool(
            (trace.scaled[self.row] < trace.utilities[self.row])[columns].any()
        )

    @cached_property
    def decimals(self) -> int:
        """Of the score and its points: enough to tell it from that of its rival."""
        peers, score = self.found.cases.peers, float(self.analysis.score[self.row])
        rival = float(peers.rival_scores[self.row]) if peers else math.nan
        return decimals_apart([score, rival], self.lexicon.decimals(self.outcome), self.outcome.tolerance)

    @property
    def more(self) -> int:
        """How many of those decimals are more than usual."""
        return self.decimals - self.lexicon.decimals(self.outcome)

    @cached_property
    def points(self) -> dict[str, tuple[float, float]]:
        """Those earned and those possible, where they make the score. Each level adds up as printed."""
        parts, outcome, slots = self.found.parts, self.outcome, self.outline.slots
        if parts.points is None or parts.points_possible is None or outcome.worst != 0 or outcome.unit:
            return {}
        earned, possible = parts.points[self.row].tolist(), parts.points_possible.tolist()
        whole = self._apportioned(possible)
        # Equal weights must print alike, also where they stand on different levels.
        for equal in grouped(whole, lambda name: round(possible[slots[name]], 9)):
            if len({whole[name] for name in equal}) > 1:
                whole |= dict.fromkeys(equal, rounded(possible[slots[equal[0]]], self.decimals))
        found = {}
        for name, got in self._apportioned(earned).items():
            real, most = earned[slots[name]], whole.get(name) or possible[slots[name]]
            if most > 0:
                full = abs(possible[slots[name]] - real) <= outcome.tolerance
                found[name] = most if full else min(got, most) or real, most
        return found

    def _apportioned(self, figures: Sequence[float]) -> dict[str, float]:
        """From figures by slot: those that are known, rounded level by level to add up to their whole."""
        outline, found = self.outline, dict[str, float]()
        for concept in [None, *(name for name in outline.slots if self.spec.parts(name))]:
            level = [outline.concept] if outline.concept and not concept else outline.level(concept)
            known = {name: figure for name in level if (figure := figures[outline.slots[name]]) >= 0}
            total = found.get(concept or "")
            if len(known) < len(level):  # they make no whole
                found |= {name: rounded(figure, self.decimals) for name, figure in known.items()}
            else:
                found |= zip(known, apportioned(list(known.values()), self.decimals, total), strict=True)
        return found

    def loss(self, part: Part) -> float:
        """What it would gain at its best: unless a rule adds to that, the points not earned, as printed."""
        lost = part.lost * self.outcome.span
        if part.name in self.points and not self.through_rule(part):
            earned, possible = self.points[part.name]
            return possible - earned if 0 < possible - earned < lost + 2 * 10.0**-self.decimals else lost
        return lost

    def winnings(self, part: Part) -> float:
        """What it wins or, where it has some, its points: to be spared a rule is no strength."""
        return self.points[part.name][0] / self.outcome.span if part.name in self.points else part.won

    def against_missing(self, part: Part) -> bool:
        """Whether what it most wins or loses is measured against a missing value, and not a real one."""
        parts, low = self.found.parts, (part.won >= part.lost) == (self.outcome.better > 0)
        flags = parts.low_is_missing if low else parts.high_is_missing
        return flags is not None and part.leaf and bool(flags[self.row, part.slot])

    def through_rule(self, part: Part) -> bool:
        """Whether it loses more than its own points, since it sets off a rule that lowers other parts."""
        parts = self.found.parts
        if (
            parts.points is None
            or parts.points_possible is None
            or (part.leaf and self.spec.parts(part.name))
        ):
            return False
        own = parts.points_possible[part.slot] - parts.points[self.row, part.slot]
        return bool(part.lost - own / self.outcome.span > NO_EFFECT)

    def level(self, concept: str | None) -> list[Part]:
        return [self.parts[name] for name in self.outline.level(concept)]

    def leaves(self, parts: Iterable[Part]) -> list[Part]:
        """Those that have values, at any depth, each once."""
        found = (
            leaf for part in parts for leaf in ([part] if part.leaf else self.leaves(self.level(part.name)))
        )
        return list({leaf.name: leaf for leaf in found}.values())

    def selected(self, parts: Iterable[Part]) -> tuple[list[Part], list[Part]]:
        """Of those that are judged: the ones that the strategy tells, in its order, and the rest."""
        judged = [part for part in parts if part.judged]
        key = None
        if self.strategy.order in ("won", "lost", "gain"):
            key = [self.winnings(part) if self.strategy.order == "won" else part.lost for part in judged]
        shown, rest = chosen(self.strategy, self.measures[[part.slot for part in judged]], key)
        return [judged[i] for i in shown], [judged[i] for i in rest]

    def within(self, concept: Part, depth: int) -> tuple[list[Part], list[Part]]:
        """The concepts in one at this depth that get a paragraph, and those with the criteria of the rest."""
        level = self.level(concept.name)
        shown = self.selected(level)[0] if depth + 1 < self.strategy.depth else []
        opened = [part for part in shown if not part.leaf and self.opened[part.slot]]
        return opened, [*opened, *self.leaves(part for part in level if part not in opened)]

    @cached_property
    def shown(self) -> list[bool]:
        """By slot, whether it passes the strategy's `show`."""
        return holds(self.strategy.show, self.measures.round(9)).tolist()

    @cached_property
    def opened(self) -> list[bool]:
        return holds(self.strategy.opened, self.measures.round(9)).tolist()

    def result(self, part: Part) -> float:
        """How well it does, on 0..1, as a reader sees it: the share of its points, or else its utility."""
        if part.name in self.points:
            return self.points[part.name][0] / self.points[part.name][1]
        return float(self.found.parts.judged[self.row, part.slot])

    def is_strong(self, part: Part) -> bool:
        """Whether it does well here, and no worse than it does overall."""
        overall = float(self.outcome.merit(self.analysis.before_vetoes[self.row])) if self.points else 0
        well = (
            self.result(part) >= max(WELL, overall) - TOLERANCE
            if self.points
            else part.side == GOOD and part.won >= part.lost
        )
        return well and part.side not in (BAD, None)

    @cached_property
    def strength(self) -> Part | None:
        """Of the top parts where it is strong, the one where most is won; or else of the criteria."""
        for parts in (self.top, self.leaves(self.top)):
            least = TRIFLE * max(part.importance for part in parts) * (not self.points)
            weighty = [part for part in parts if part.importance >= least and part is not self.weakness]
            if strong := list(filter(self.is_strong, weighty)):
                return max(strong, key=lambda part: round(self.winnings(part), 9))
        return None

    @cached_property
    def weakness(self) -> Part | None:
        """The criterion where most is lost. If it is strong there and another top part loses more, that."""
        leaves = self.leaves(self.top)
        if any(criterion.quantiles for criterion in self.spec.criteria):  # an outlier's value is no yardstick
            leaves = [leaf for leaf in leaves if leaf.side != GOOD] or leaves
        worst = next(iter(by_lost(leaves)), None)
        if worst and self.is_strong(worst):
            whole = by_lost(self.top)[0]
            worst = worst if worst.name in self.spec.under[whole.name] else whole
        return worst if worst and worst.lost >= NO_EFFECT else None

    def is_weak(self, part: Part) -> bool:
        """Whether "weakness" is a fair word for it."""
        return part.side == BAD and self.result(part) < 0.5

    def is_required(self, name: str) -> bool:
        """Whether a requirement reads it, so that it would be wrong to say that it has no effect."""
        read = {column for veto in self.outcome.vetoes for column in self.spec.criteria_read(veto)}
        return not read.isdisjoint(self.spec.columns[name])

    def phrase(self, part: Part) -> str:
        """The author's words for how it does, if there are any. They are kept for clear cases."""
        phrases = self.spec.nodes[part.name].phrases
        clear = abs(self.result(part) - 0.5) >= CLEARLY
        return {GOOD: phrases.good, BAD: phrases.poor}.get(part.side or "", "") if clear else ""


def backing(content: Content, concept: Part, inner: Sequence[Part], most: int) -> list[Part]:
    """The parts that most account for a verdict or, where none does alone, those that do together."""
    ordered = by_won(inner) if concept.side == GOOD else by_lost(inner)
    known = [part for part in ordered if not part.leaf or content.refer.value(part.name)]
    judged = [part for part in known if part.judged]
    judged = [part for part in judged if part is not content.weakness or content.is_strong(part)] or judged
    return ([part for part in judged if part.side == concept.side] or judged)[:most] or known[:AT_ONCE]


def by_won(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: -round(part.won, 9))


def by_lost(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: -round(part.lost, 9))
