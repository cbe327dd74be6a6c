"""Referring expressions: the noun phrases for alternatives, parts, values and amounts."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from whyrank.arrays import Floats
from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.render.prose.terms import value_terms
from whyrank.results.explanation import Peers
from whyrank.spec import Criterion, Outcome
from whyrank.spec.cells import Cells

NAMED = 5  # of a longer list of names, the others are counted
MARKS = (4, 5, 10, 20, 100)  # the tops of the usual scales of marks
COMPARISONS = 3  # the most values that one text sets against the field
FIELD, POPULATION = 4, 50  # the least other alternatives for "the lowest of", and for a percentile
TELLING = 0.9  # the least share of a population that a value must pass, for that to be told


def alternative(name: str | None, first: bool = False) -> Message:
    """By its name. `first` is for the start of a sentence."""
    return Message("alternative" if name else "unnamed", name=name, first=first)


def name(lexicon: Lexicon, part: str) -> Message:
    """As in "on flood risk"."""
    return Message("name", noun=lexicon.noun(part))


def own(lexicon: Lexicon, part: str) -> Message:
    """As in "its flood risk"."""
    return Message("own", noun=lexicon.noun(part))


def names(lexicon: Lexicon, parts: Sequence[str]) -> Message:
    if len(parts) > NAMED + 2:
        first = [name(lexicon, part) for part in parts[:NAMED]]
        return Message("names_and_others", names=first, count=len(parts) - NAMED)
    return Message("list", items=[name(lexicon, part) for part in parts])


def amount(lexicon: Lexicon, outcome: Outcome, size: float, more: int = 0, bare: bool = False) -> Message:
    """A difference of scores: "4.5 points" or "£300". With `bare`, "points" goes without saying."""
    figures = lexicon.amount(outcome, size, more)
    return Message("points" if figures["points"] and not bare else "figure", **figures)


def aside(*items: Message | str | None) -> Message | None:
    """In brackets, after a noun phrase."""
    told = [item for item in items if item]
    return Message("aside", items=told) if told else None


def class_(lexicon: Lexicon, outcome: Outcome, position: int) -> Message:
    """The class that a degree is about. Of grades, that is this one or a better."""
    at_least = outcome.ordered and position < len(outcome.classes) - 1
    return Message("at_least" if at_least else "class", name=lexicon.class_(outcome, position))


class References:
    """For one alternative. It remembers what it has said, so that a text does not repeat itself."""

    def __init__(
        self,
        lexicon: Lexicon,
        outcome: Outcome,
        cells: Cells,
        row: int,
        values: Floats | None = None,
        numbers: bool = True,
        peers: Peers | None = None,
    ) -> None:
        """`values` are the row's, and after them those of the concepts. Without `numbers`, none is told."""
        self.lexicon, self.outcome, self.cells, self.row = lexicon, outcome, cells, row
        self.values = cells.values[row] if values is None else values
        self.numbers, self.peers = numbers, peers
        self.mentioned: set[str] = set()
        self.compared = 0

    def fact(self, part: str, verdict: str | None = None) -> Message:
        """A part with its value: "its building cost of 7.4 M€". Its own term must fit the `verdict`."""
        criterion, value, text = self._cell(part)
        noun, first = self.lexicon.noun(part), part not in self.mentioned
        if not self.numbers or text is None:
            return Message("own", noun=noun)
        self.mentioned.add(part)
        notes = [criterion.descriptors.get(value), self._against_field(part)] if first else []
        if criterion.labels or value == -math.inf:
            return Message(
                "fact_labelled", noun=noun, value=text, notes=aside(*notes), aside=aside(text, *notes)
            )
        if len(terms := value_terms(criterion, self.outcome, value, verdict)) == 1:
            return Message("fact_termed", noun=noun, term=terms[0], aside=aside(text, *notes))
        if _is_count(criterion) and value != 1 and math.isfinite(value):
            kind = "fact_counted" if value else "fact_none"
            return Message(
                kind,
                noun=noun,
                value=text,
                notes=aside(*notes[: 2 if value else 1]),
                aside=aside(text, *notes),
            )
        return self.subject(part, notes)

    def subject(self, part: str, notes: Iterable[Message | str | None] = ()) -> Message:
        """As `fact`, but in the plain form that can be the subject of "is below the minimum"."""
        criterion, value, text = self._cell(part)
        noun = self.lexicon.noun(part)
        if not self.numbers or text is None:
            return Message("own", noun=noun)
        if math.isfinite(value) and not criterion.labels:
            if (criterion.unit or noun["concept"]) and noun["number"] != "plural":
                return Message("fact_measured", noun=noun, value=text, notes=aside(*notes))
            if _is_mark(criterion):
                mark = Message("out_of", value=text, top=self.lexicon.value(criterion, criterion.high))
                return Message("fact_plain", noun=noun, aside=aside(mark, *notes))
        return Message("fact_plain", noun=noun, aside=aside(text, *notes))

    def value(self, part: str) -> str | None:
        """Its one value or its possible ones, in words. None if it is unknown."""
        return self._cell(part)[2]

    def _cell(self, part: str) -> tuple[Criterion, float, str | None]:
        column = self.lexicon.positions[part]
        criterion = self.lexicon.spec.subjects[column]
        value = float(self.values[column]) if column < len(self.values) else math.nan
        if math.isnan(value) and column < self.cells.values.shape[1]:
            return criterion, value, self.lexicon.possible(criterion, self.cells.possible(self.row, column))
        return criterion, value, self.lexicon.value(criterion, value)

    def _against_field(self, part: str) -> Message | None:
        """Where a number stands among the others', if that is telling."""
        column, (criterion, value, _) = self.lexicon.positions[part], self._cell(part)
        if criterion.labels or not math.isfinite(value) or self.compared == COMPARISONS:
            return None
        found, peers, at = None, self.peers, (self.row, column)
        if quantiles := criterion.quantiles:
            steps = len(quantiles) - 1
            found = _percentile(
                bisect_left(quantiles, value) - 1, steps - bisect_right(quantiles, value), steps
            )
        elif peers and column < peers.known.shape[1] and (known := int(peers.known[at])) >= FIELD:
            lower, higher = int(peers.lower[at]), int(peers.higher[at])
            if known in (lower, higher):
                found = Message("highest_of" if lower else "lowest_of", count=known + 1)
            elif known >= POPULATION:
                found = _percentile(lower, higher, known)
        self.compared += found is not None
        return found


def _percentile(lower: int, higher: int, count: int) -> Message | None:
    """Rounded down, so that it never claims too much."""
    if max(lower, higher) < TELLING * count:
        return None
    share = min(100 * max(lower, higher) // count, 99) / 100
    return Message("higher_than" if lower > higher else "lower_than", share=share)


def _is_mark(criterion: Criterion) -> bool:
    """Whether "4 out of 5" is a fair way to tell its value."""
    if criterion.unit or criterion.quantiles or criterion.better == -1 or criterion.mark is False:
        return False
    usual = criterion.better == 1 and criterion.high in MARKS and criterion.noun.number != "plural"
    return criterion.low in (0, 1) and bool(criterion.mark or criterion.descriptors or usual)


def _is_count(criterion: Criterion) -> bool:
    """Whether "its 3 villages" is. Where more is better up to 5 or 10, it may as well be a mark."""
    whole = criterion.step and criterion.step.is_integer() and criterion.low >= 0
    marked = criterion.mark or (criterion.better == 1 and criterion.high in MARKS)
    return bool(whole) and criterion.noun.number == "plural" and not criterion.unit and not marked
