"""From cells to the numbers and labels that a model declares, with a fault for each that is neither."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whyrank.arrays import TOLERANCE, Floats, Ints
from whyrank.errors import plain, quoted, unknown
from whyrank.spec import Criterion, Outcome
from whyrank.tables.values.columns import Column
from whyrank.tables.values.text import OTHER_MARK, Broken, Numeral, as_text, fold, lacks_number, numeral

CURRENCIES = {"€": "eur", "euro": "eur", "euros": "eur", "$": "usd", "us$": "usd", "£": "gbp", "¥": "jpy"}
TRUTHS = {"true": ("true", "yes", "y", "1"), "false": ("false", "no", "n", "0")}
UNREADABLE = np.inf  # stands for a cell that holds no number, and lies outside every range


@dataclass(frozen=True)
class Reading:
    values: Floats
    faulty: Ints  # the rows at fault
    fault: Callable[[int], str]  # what is wrong with a faulty row
    mark: str | None = None  # the decimal mark, where something told it


def as_criterion(outcome: Outcome) -> Criterion:
    """An outcome's column is read as a criterion's is."""
    return Criterion(
        outcome.name,
        outcome.low,
        outcome.high,
        labels=outcome.classes,
        column=outcome.column,
        unit=outcome.unit,
        words=outcome.words,
    )


def read_columns(
    pairs: Sequence[tuple[Column, Criterion]], declared_mark: str | None, usual_mark: str | None
) -> Iterator[tuple[int, Reading]]:
    """The columns of one table, each with its position. Doubtful ones wait for the others' decimal mark."""
    waiting, shown = {}, set()
    for position, (column, criterion) in enumerate(pairs):
        if criterion.labels:
            yield position, read_labels(column, criterion)
            continue
        numbers = Numbers(column, criterion, declared_mark)
        shown |= numbers.marks
        if numbers.in_doubt:
            waiting[position] = numbers
        else:
            yield position, numbers.read(numbers.mark)
    told = shown or {n.by_range for n in waiting.values() if n.by_range and n.in_thousands}
    for position, numbers in waiting.items():
        table_mark = next(iter(told)) if len(told) == 1 else None
        yield position, numbers.read(table_mark or numbers.by_range or (None if told else usual_mark))


def read_labels(column: Column, criterion: Criterion) -> Reading:
    cells, codes = column.distinct()
    labels = Labels(criterion)
    values = np.array([labels.position(cell) for cell in cells], float)[codes]

    def fault(index: int) -> str:
        cell = column[index]
        kind = "category" if not criterion.ordered else "value"
        return _broken(cell) or unknown(kind, as_text(cell), criterion.labels)

    return Reading(values, np.flatnonzero(values == UNREADABLE), fault)


class Labels:
    def __init__(self, criterion: Criterion) -> None:
        self.criterion = criterion
        self.exact = {label: position for position, label in enumerate(criterion.labels)}

    def position(self, cell: object) -> float:
        text = as_text(cell)
        if not text:
            return np.nan
        if text in self.exact:
            return self.exact[text]
        # A spreadsheet saves the label 020 as the number 20, and may save yes as TRUE.
        for key in (fold(text), _as_number(cell), *TRUTHS.get(text.lower(), ())):
            if key in self.alike:
                return self.alike[key]
        return UNREADABLE

    @cached_property
    def alike(self) -> Mapping[object, float]:
        """Other spellings, without those that would fit two labels."""
        alike: dict[object, float] = {}
        for spell in (lambda label: fold(self.criterion.words.get(label, label)), _as_number, fold):
            found: dict[object, float] = {}
            for label, position in self.exact.items():
                key = spell(label)
                found[key] = UNREADABLE if key in found else position
            alike |= found
        alike.pop(None, None)
        return alike


def _as_number(cell: object) -> float | None:
    number = numeral(cell)
    if number is None or number.unit or number.doubtful:
        return None
    return number.comma if number.mark == "," else number.point


class Numbers:
    """A number column under both decimal marks, until it is known which is meant."""

    def __init__(self, column: Column, criterion: Criterion, declared_mark: str | None) -> None:
        self.column, self.criterion, self.declared_mark = column, criterion, declared_mark
        self.by_range: str | None = None  # the mark under which alone the doubtful cells are legal
        self.in_thousands = self.in_doubt = False
        self.bare = column.bare()
        if self.bare and declared_mark and self.bare.mark not in (None, declared_mark):
            self.bare = None
        if self.bare:
            marks = {self.bare.mark}
        else:
            cells, self.codes = column.distinct()
            numerals = [self._numeral(cell) for cell in cells]
            marks = {number.mark for number in numerals}
            self.under = {
                ".": np.array([n.point for n in numerals]),
                ",": np.array([n.comma for n in numerals]),
            }
            self.doubtful = np.array([number.doubtful for number in numerals], bool)
        self.marks = {mark for mark in marks if mark}  # those that its own cells prove
        self.mark = declared_mark or (next(iter(self.marks)) if len(self.marks) == 1 else None)
        if not self.bare and not self.mark and self.doubtful.any():
            self.in_doubt = True
            self._consult_range()

    def _numeral(self, cell: object) -> Numeral:
        criterion = self.criterion
        number = numeral(cell)
        if number is None:
            truth = as_text(cell).lower()
            if truth in TRUTHS and (criterion.low, criterion.high) == (0, 1):
                return Numeral(float(truth == "true"), float(truth == "true"))
            return Numeral(np.nan, np.nan) if lacks_number(cell) else Numeral(UNREADABLE, UNREADABLE)
        if not number.unit or same_unit(number.unit, criterion.unit):
            return number
        if number.unit == "%" and not criterion.unit:
            if criterion.low >= -1 and criterion.high <= 1:
                return Numeral(float(plain(number.point / 100)), float(plain(number.comma / 100)))
            if criterion.high == 100:
                return number
        return Numeral(UNREADABLE, UNREADABLE)

    def _consult_range(self) -> None:
        """Cells such as 1.070. A mark is ruled out only if it makes none of them legal."""
        under = {mark: values[self.doubtful] for mark, values in self.under.items()}
        possible = [
            mark for mark, values in under.items() if len(check(values, self.criterion)[1]) < len(values)
        ]
        if len(possible) == 1:
            mark = possible[0]
            self.in_thousands = bool((abs(under[mark]) > abs(under[OTHER_MARK[mark]])).all())
            if self.in_thousands or not self.criterion.clamp:  # clamping allows a thousand times more
                self.by_range = mark

    def read(self, mark: str | None) -> Reading:
        criterion = self.criterion
        if self.bare:
            values = self.bare.numbers
        else:
            values, other = self.under[mark or "."], self.under[OTHER_MARK[mark or "."]]
            if self.declared_mark:
                other = np.where(np.isnan(other), other, UNREADABLE)
            values = np.where(np.isnan(values), other, values)
            values = (values if mark else np.where(self.doubtful, UNREADABLE, values))[self.codes]
        beyond = criterion.clamp and np.isfinite(values) & (
            (values < criterion.low) | (values > criterion.high)
        )
        legal, faulty = check(
            np.where(beyond, criterion.low, values) if criterion.clamp else values, criterion
        )
        legal = np.where(beyond, values, legal) if criterion.clamp else legal
        return Reading(legal, faulty, lambda index: self._fault(self.column[index], mark), mark)

    def _fault(self, cell: object, mark: str | None) -> str:
        criterion = self.criterion
        found, number, written = quoted(as_text(cell)), self._numeral(cell), numeral(cell)
        expected = f"Expected {accepted(criterion)}"
        if number.point == UNREADABLE:
            if written is None or not written.unit or written.named or written.unit[-1].isdigit():
                return _broken(cell) or f"{found} is not a number. {expected}, or an empty cell."
            if criterion.unit:
                return f"{found} is not in the declared unit. {expected}."
            return f"{found} is not a bare number. {expected}, or declare `unit: {quoted(written.unit)}`."
        if self.declared_mark and number.mark not in (None, mark):
            return f'{found} is not a number under `decimal: "{mark}"`. {expected}.'
        if number.doubtful:
            if mark is None:
                return (
                    f"{found} may mean {plain(number.point)} or {plain(number.comma)}. Add "
                    '`decimal: "."` or `decimal: ","` beside the name of this file in the model.'
                )
            found += f', read with `decimal: "{mark}"`,'
        value = number.comma if (number.mark or mark) == "," else number.point
        if criterion.low <= value <= criterion.high:
            return f"{found} is between two steps. {expected}."
        return f"{found} is outside the range. {expected}."


def check(values: NDArray[Any], criterion: Criterion) -> tuple[Floats, Ints]:
    """The nearest legal values, and which lie further from them than rounding explains."""
    rounding = float(np.finfo(values.dtype).eps) * max(abs(criterion.low), abs(criterion.high))
    slack = max(TOLERANCE * min(criterion.span, 1e3 * (criterion.step or np.inf)), rounding)
    values = values.astype(float, copy=False)
    inside = not ((values < criterion.low).any() or (values > criterion.high).any())
    if inside and not criterion.step:
        return values, np.empty(0, np.intp)
    with np.errstate(over="ignore"):
        legal = criterion.snap(values)
        moved = np.flatnonzero(legal != values)
        return legal, moved[abs(values[moved] - legal[moved]) > slack]


def accepted(criterion: Criterion) -> str:
    whole = criterion.step == 1 and float(criterion.low).is_integer()
    steps = f" in steps of {plain(criterion.step)}" if criterion.step and not whole else ""
    limits = f"from {plain(criterion.low)} to {plain(criterion.high)} {criterion.unit}".strip()
    return f"a {'whole ' * whole}number {limits}{steps}"


def same_unit(written: str, declared: str) -> bool:
    if written[1:] == declared[1:] and {written[:1], declared[:1]} == {"m", "M"}:  # milli and mega
        return False
    first, second = (fold(unit).replace(" ", "").rstrip(".") for unit in (written, declared))
    return CURRENCIES.get(first, first) == CURRENCIES.get(second, second)


def _broken(cell: object) -> str:
    if not isinstance(cell, Broken):
        return ""
    return f"its formula has no value ({cell}). Mend it, or open the workbook in a spreadsheet and save it."
