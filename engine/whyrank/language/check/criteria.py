"""Criteria, outcomes and terms, checked."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from whyrank.errors import either, plain, quoted
from whyrank.language import limits, values
from whyrank.language.check.checker import Checker
from whyrank.language.document import Address
from whyrank.language.schema import EVERY_OUTCOME, CriterionEntry, Measured, Named, OutcomeEntry
from whyrank.spec import Criterion, Noun, Outcome, Term
from whyrank.spec.criteria import Direction

DIRECTIONS: Mapping[str, Direction] = {"higher": 1, "lower": -1, "none": 0}


def noun(name: str, entry: Named) -> Noun:
    return Noun(entry.label or name.replace("_", " "), entry.gender, entry.number)


def check_criterion(check: Checker, name: str, entry: CriterionEntry) -> Criterion | None:
    here = ("criteria", name)
    if not _one_kind(check, here, entry, ("range", "levels", "categories")):
        return None
    labels = _labels(
        check, (*here, "levels" if entry.levels else "categories"), entry.levels or entry.categories
    )
    low, high = entry.range or (0, max(1, len(labels) - 1))
    better = {outcome: DIRECTIONS[way] for outcome, way in entry.better.items()}
    criterion = Criterion(
        name,
        low,
        high,
        step=1 if labels else entry.step,
        labels=labels,
        ordered=not entry.categories,
        better=better.pop(EVERY_OUTCOME, None),
        better_for=better,
        terms=() if labels else check_terms(check, (*here, "terms"), entry.terms, low, high),
        fixed=entry.fixed,
        clamp=entry.outside == "clamp",
        column=entry.column or name,
        unit=entry.unit,
        noun=noun(name, entry),
        words=entry.words,
    )
    for outcome in better:
        check.knows(
            (*here, "better", outcome), "outcome", outcome, check.names("outcomes") or ["score"], on_key=True
        )
    if entry.categories and set(entry.better.values()) - {"none"}:
        check.fault((*here, "better"), "categories have no order. Call them levels, or give a curve.")
    for key in sorted({"step", "terms", "outside"} & entry.model_fields_set) if labels else ():
        check.fault((*here, key), f"{key} goes with a range, not with labels. Remove it.", on_key=True)
    if entry.step is not None and not labels:
        steps = criterion.span / entry.step if entry.step > 0 else 0.5
        if not 0.9 < steps < 1e15 or abs(steps - round(steps)) > 1e-6:
            ends = f"from {plain(low)} to {plain(high)}"
            check.fault((*here, "step"), f"the step must be above 0 and lead {ends} in whole steps.")
    check_words(check, here, entry.words, labels or entry.terms)
    return replace(criterion, curve=_curve(check, (*here, "curve"), entry.curve, criterion))


def check_outcome(check: Checker, name: str, entry: OutcomeEntry) -> Outcome | None:
    here = ("outcomes", name)
    if not _one_kind(check, here, entry, ("range", "classes")):
        return None
    classes = _labels(check, (*here, "classes"), entry.classes)
    if entry.better == "none" or (classes and entry.better != "higher"):
        check.fault(
            (*here, "better"), "a score is better higher or lower; of classes, list the better one last."
        )
    check_words(check, here, entry.words, classes)
    low, high = entry.range or (0, 1)
    better = DIRECTIONS[entry.better]
    return Outcome(
        name, low, high, classes, better, entry.column or name, entry.unit, noun(name, entry), entry.words
    )


def _one_kind(check: Checker, here: Address, entry: Measured, kinds: tuple[str, ...]) -> bool:
    given = [kind for kind in kinds if getattr(entry, kind)]
    if not given:
        check.lacks(here, f"{quoted(here[-1])} needs {either(kinds)}, as in range: [0, 100].")
    elif len(given) > 1:
        check.fault(here, f"{quoted(here[-1])} has {either(given, 'and')}. Keep one.")
    return len(given) == 1


def _labels(check: Checker, here: Address, labels: Sequence[str] | None) -> tuple[str, ...]:
    if labels and not 2 <= len(labels) <= limits.CRITERIA:
        check.fault(
            here, f"found {len(labels):,}, but expected from 2 labels to the limit of {limits.CRITERIA:,}."
        )
    seen = set()
    for position, label in enumerate(labels or ()):
        folded = " ".join(label.casefold().split())  # as tables are read
        if not folded or folded in seen:
            check.fault(
                (*here, position), f"{quoted(label)} is empty or listed twice. Each label must differ."
            )
        seen.add(folded)
    return tuple(labels or ())


def check_words(check: Checker, here: Address, words: Mapping[str, str], known: Collection[str]) -> None:
    for word in words if (*here, "terms") not in check.faulty else ():
        check.knows((*here, "words", word), "label or term", word, known, on_key=True)


def _curve(
    check: Checker, here: Address, typed: Mapping[str, float], criterion: Criterion
) -> tuple[tuple[float, float], ...]:
    points: dict[float, float] = {}
    for value, utility in typed.items():
        if not criterion.labels:
            if (number := check.read((*here, value), values.number, value)) is not None:
                points[number] = utility
        elif check.knows((*here, value), "label", value, criterion.labels, on_key=True):
            points[criterion.labels.index(value)] = utility
    curve = tuple(sorted(points.items()))
    if not typed or {(*here[:2], kind) for kind in ("levels", "categories")} & check.faulty:
        return ()
    if absent := [quoted(label) for label in criterion.labels if label not in typed]:
        check.lacks(here, f"the curve also needs a utility for {either(absent, 'and')}.")
    elif len(curve) < max(2, len(typed)):
        check.lacks(here, "a curve needs two points or more, each at a value of its own.")
    elif any((after - before) * (criterion.better or 0) < 0 for (_, before), (_, after) in pairwise(curve)):
        check.lacks(here, "this curve goes against the direction that is declared better. Keep one of them.")
    return curve


def check_terms(
    check: Checker, here: Address, typed: Mapping[str, list[float]], low: float, high: float
) -> tuple[Term, ...]:
    """Terms by rising value."""
    terms = []
    for name, corners in typed.items():
        if not 2 <= len(corners) <= 4 or corners != sorted(corners) or corners[0] == corners[-1]:
            shapes = "a range [a, b], a triangle [a, b, c] or a trapezoid [a, b, c, d]"
            check.fault((*here, name), f"a term is {shapes}, in rising order and without thousands commas.")
        elif corners[0] > high or corners[-1] <= low:
            check.fault((*here, name), f"this term lies outside the range, {plain(low)} to {plain(high)}.")
        else:
            top = corners[1:-1] or corners
            terms.append(Term(name, corners[0], top[0], top[-1], corners[-1], corners[-1] >= high))
    return tuple(sorted(terms, key=lambda term: term.centre))


def check_scale(check: Checker, measure: str, typed: Mapping[str, list[float]]) -> tuple[Term, ...]:
    """Terms for utility or importance, which must have a word for every figure."""
    here = ("terms", measure)
    terms = check_terms(check, here, typed, 0, 1)
    if terms:
        corners = np.unique([0, 1, *(corner for term in terms for corner in (term.start, term.end))])
        for start, end in [*pairwise(corners), *zip(corners, corners, strict=True)]:
            if not any(term.membership(np.array((start + end) / 2)) for term in terms):
                gap = plain(start) if start == end else f"{plain(start)} to {plain(end)}"
                check.lacks(
                    here, f"the {measure} terms leave a gap: none covers {gap}. They must cover 0 to 1."
                )
    return terms
