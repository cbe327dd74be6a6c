"""What a strategy tells of one alternative: which parts, in what order, grouped into which sentences."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

import numpy as np

from whyrank.arrays import Floats
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.prose.terms import side, told
from whyrank.results.analysis import NO_EFFECT
from whyrank.results.explanation import Parts
from whyrank.spec import Criterion, Strategy
from whyrank.spec.rules import columns_read, holds
from whyrank.spec.strategies import MEASURES
from whyrank.spec.terms import nearest_terms

T = TypeVar("T")
SENTENCE = 4  # parts at most
# The utilities that a value's own term may suggest, for each verdict.
FITTING = {"good": (0.62, 1), "middling": (0.3, 0.7), "bad": (0, 0.38)}
ORDERS = {
    "importance": ("importance", -1),
    "best": ("utility", -1),
    "worst": ("utility", 1),
    "gain": ("gain", -1),
}


def chosen(strategy: Strategy, measures: Floats) -> tuple[list[int], list[int]]:
    """Of a level's parts, by their MEASURES: those told, in order, and the rest. The top is always told."""
    measures = measures.round(9)
    measure, sign = ORDERS[strategy.order]
    order = np.lexsort((-measures[:, 0], sign * measures[:, MEASURES.index(measure)])).tolist()
    passing = holds(strategy.show, measures)
    shown = [part for part in order if passing[part] or part == order[0]][: strategy.limit]
    return shown, [part for part in order if part not in shown]


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """In the order in which each group first appears."""
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _utility(part: Data) -> Hashable:
    return tuple(part["utility_terms"])


def _importance(part: Data) -> Hashable:
    return tuple(part["importance_terms"])


def _side(part: Data) -> Hashable:
    return part["side"]


def clauses(parts: Sequence[Data], by_value: bool) -> list[Data]:
    """For each side in turn: the parts told by their own terms, and those that are equally good."""

    def wording(part: Data) -> Hashable:
        return None if by_value and part["value_terms"] else _utility(part)

    told: list[Data] = []
    for one_side in grouped(parts, _side):
        side = one_side[0]["side"]
        turns = side != "middling" and any(clause["side"] not in (side, "middling") for clause in told)
        for nth, group in enumerate(grouped(one_side, wording)):
            told.append(
                {
                    "parts": group,
                    "side": side,
                    "valued": wording(group[0]) is None,
                    "turns": turns and not nth,
                }
            )
    return told


class Plan:
    def __init__(self, lexicon: Lexicon, parts: Parts, row: int, values: Floats, strategy: Strategy) -> None:
        self.parts, self.row, self.values, self.strategy = parts, row, values, strategy
        self.part = cache(self._part)
        self.outline, self.lexicon = parts.outline, lexicon
        self.utility_words = lexicon.terms(self.outline.utility_terms)
        self.importance_words = lexicon.terms(self.outline.importance_terms)
        share, utility = parts.share[row], parts.utility[row]
        figures = [share, utility, parts.relative[row], share * (1 - utility), parts.prominence[row]]
        self.measures = np.column_stack(figures)

    def levels(self, concept: str | None, depth: int = 1) -> Iterator[Data]:
        """The level under a concept, or the top one, and then those under the concepts that it tells."""
        spec, slots = self.lexicon.spec, self.outline.slots
        names = self.outline.level(concept)
        judged = [name for name in names if not np.isnan(self.parts.utility[self.row, slots[name]])]
        unjudged = [self.part(name) for name in names if name not in judged]
        shown, rest = (
            [judged[i] for i in some]
            for some in chosen(self.strategy, self.measures[[slots[n] for n in judged]])
        )
        parts = [self.part(name) for name in shown]
        others = [self.lexicon.noun(name) for name in rest]
        least = min((part["importance"] for part in parts), default=0)
        lesser = all(self.parts.importance[self.row, slots[name]] < least - NO_EFFECT for name in rest)
        open_ = [part for part in unjudged if part["importance"] >= NO_EFFECT]
        yield {
            "concept": self.part(concept) if concept else None,
            "depth": depth,
            "parts": parts,
            "sentences": list(self.sentences(parts, nested=concept is not None)),
            "clauses": clauses(parts, by_value=False),
            "others": others,
            "others_matter_less": lesser,
            "idle": [
                part
                for part in unjudged
                if part["importance"] < NO_EFFECT and not part["unknown"] and not self.vetoes(part["name"])
            ],
            "undecided": [part for part in open_ if part["concept"] or not part["unknown"]],
        }
        if depth < self.strategy.depth:
            # A real strength or weakness is worth telling even inside a concept that is neither.
            hiding = [name for name in rest if self.strategy.order != "importance" and self.hides(name)]
            opened = [name for name in shown if holds(self.strategy.opened, self.measures[slots[name]])]
            for name in [*(opened or shown[:1]), *(part["name"] for part in open_), *hiding]:
                if spec.parts(name):
                    yield from self.levels(name, depth + 1)

    def tree(self) -> list[Data]:
        """Every part, whatever the strategy tells, the most important first, with the length of its bar."""
        importance, slots = self.parts.importance[self.row], self.outline.slots
        longest = max(
            NO_EFFECT, importance[[slots[name] for name in self.outline.level(self.outline.concept)]].max()
        )

        def level(concept: str | None) -> list[Data]:
            parts = sorted(
                map(self.part, self.outline.level(concept)), key=lambda part: -round(part["importance"], 9)
            )
            return [p | {"length": p["importance"] / longest, "parts": level(p["name"])} for p in parts]

        return level(self.outline.concept)

    def vetoes(self, name: str) -> bool:
        """Whether a requirement reads it, so that it would be wrong to say that it has no effect."""
        spec = self.lexicon.spec
        return any(
            column in spec.columns[name]
            for veto in self.outline.outcome.vetoes
            for column in columns_read(veto)
        )

    def hides(self, concept: str) -> bool:
        measures = self.measures[[self.outline.slots[name] for name in self.lexicon.spec.parts(concept)]]
        return bool((holds(self.strategy.show, measures) & ~np.isnan(measures).any(axis=1)).any())

    def _part(self, name: str) -> Data:
        lexicon, parts, outline, row = self.lexicon, self.parts, self.outline, self.row
        slot, node, columns = outline.slots[name], lexicon.spec.nodes[name], lexicon.spec.columns[name]
        importance, utility = float(parts.importance[row, slot]), float(parts.utility[row, slot])
        fitting = told(parts.utility_terms, row, slot)
        utility_terms = [outline.utility_terms[term] for term in fitting]
        low, high = (
            float(ends[row, outline.nodes[slot]]) for ends in (parts.analysis.low, parts.analysis.high)
        )
        data: Data = lexicon.noun(name) | {
            "importance": importance,
            "share": float(parts.share[row, slot]),
            "importance_terms": [
                self.importance_words[term] for term in told(parts.importance_terms, row, slot)
            ],
            "utility": utility if utility_terms else None,
            "utility_terms": [self.utility_words[term] for term in fitting],
            "side": side(utility_terms) if utility_terms else None,
            # For a class: 0 where it is neutral, up to 4 where it speaks strongly for or against.
            "strength": abs(fitting[0] + fitting[-1] - 4) if fitting else None,
            "gain": lexicon.amount(outline.outcome, (high - low) * (1 - utility))
            if utility < 0.999
            else None,
            "low": lexicon.score(outline.outcome, low),
            "high": lexicon.score(outline.outcome, high),
            "unknown": bool(np.isnan(self.values[list(columns)]).any()),
            "text": None,
            "value_terms": [],
        }
        if isinstance(node, Criterion):
            value = float(self.values[columns[0]])
            data |= {
                "text": lexicon.value(node, value),
                "value_terms": self.value_terms(node, value, data["side"]),
            }
        return data

    def value_terms(self, criterion: Criterion, value: float, verdict: str | None) -> list[str]:
        """A criterion's own words for its value, unless they would seem to belie the verdict."""
        if not criterion.terms or not verdict:
            return []
        nearest = nearest_terms(criterion.terms, np.array([value]), criterion.span, least=0.25)
        terms, outcome = [criterion.terms[term] for term in told(nearest, 0)], self.outline.outcome
        if terms and not outcome.classes and (criterion.curve or criterion.direction(outcome.name)):
            centre = np.clip(np.mean([term.centre for term in terms]), criterion.low, criterion.high)
            least, most = FITTING[verdict]
            if not least <= criterion.utility(centre, outcome.name) <= most:
                return []
        return [criterion.words.get(term.name, term.name) for term in terms]

    def sentences(self, parts: Sequence[Data], nested: bool) -> Iterator[Data]:
        """Parts that are as important, or in another order as good, share a sentence.

        At the top, good and bad points stand apart. Within a concept, one sentence may weigh both.
        """
        order = self.strategy.order
        mixed = order == "gain" or (nested and order == "importance")
        alike = {"importance": _importance, "gain": lambda _: None}.get(order, _utility)
        for some in [list(parts)] if mixed else grouped(parts, _side):
            cut = [
                g[start : start + SENTENCE]
                for g in grouped(some, alike)
                for start in range(0, len(g), SENTENCE)
            ]
            for nth, group in enumerate(cut):
                told = clauses(group, by_value=order == "importance" and not self.outline.outcome.classes)
                in_turn = group if order == "gain" else [part for clause in told for part in clause["parts"]]
                verdict = group[0]["side"] if len(grouped(group, _side)) == 1 else "mixed"
                yield {"side": verdict, "nth": nth, "parts": in_turn, "clauses": told}
