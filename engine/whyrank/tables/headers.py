"""Which row is the header, and which of its columns is which."""

from collections import Counter
from collections.abc import Sequence

from whyrank.errors import WhyrankError, either, quoted
from whyrank.spec import Criterion, Outcome
from whyrank.tables.cells import as_text, fold, numeral
from whyrank.tables.grid import HeaderFinder, Rows


def titles(subject: Criterion | Outcome) -> list[str]:
    """What its column may be called, the likeliest first."""
    called = list(dict.fromkeys([subject.column or subject.name, subject.name]))
    if subject.unit:
        called += [f"{title} {a}{subject.unit}{b}" for title in called for a, b in ("()", "[]")]
    return called


def declared_header(wanted: Sequence[Sequence[str]]) -> HeaderFinder:
    """Finds the first row that holds the most of the wanted columns, each given by its titles."""
    folded = [set(map(fold, called)) for called in wanted]

    def find(rows: Rows) -> tuple[float, int]:
        best, where = 0.0, 0
        for index, row in enumerate(rows):
            cells = {fold(as_text(cell)) for cell in row} - {""}
            share = sum(not cells.isdisjoint(called) for called in folded) / len(folded)
            if share == 1:
                return 1, index
            if share > best:
                best, where = share, index
        if best:
            return best, where
        likeness, where = likely_header(rows)  # only so that the error can list what is there
        return likeness / (len(folded) + 1), where

    return find


def likely_header(rows: Rows) -> tuple[float, int]:
    """With no model to go by: the first row about as full as the fullest, unless it only groups the next."""
    filled = [sum(bool(as_text(cell)) for cell in row) for row in rows]
    used = [index for index, count in enumerate(filled) if count]
    if not used:
        return 0, 0
    several = [index for index in used if filled[index] > 1] or used
    length = Counter(len(rows[index]) for index in several).most_common(1)[0][0]
    fullest = max(filled[index] for index in several if len(rows[index]) == length)
    full = [index for index in several if filled[index] > fullest / 2]
    where = full[0]
    for index in full[1:]:
        words = all(numeral(cell) is None for cell in rows[index])
        if not (
            words and filled[index] > filled[where] + (index == where + 1 and not as_text(rows[where][0]))
        ):
            break
        where = index
    fitting = sum(len(rows[index]) - len(rows[where]) in (0, 1) for index in used if index > where)
    size = fitting * (filled[where] - 1) + filled[where] / 100
    return size / (size + 1), where


class Header:
    def __init__(self, cells: Sequence[str], source: str) -> None:
        self.cells, self.source = cells, source

    def find(self, called: Sequence[str]) -> int | None:
        """The position of the column with one of these titles."""
        for title in called:
            found = [position for position, cell in enumerate(self.cells) if cell == title]
            if not found:
                key = fold(title)
                found = [position for position, cell in enumerate(self.cells) if fold(cell) == key]
            if len(found) > 1:
                raise WhyrankError(
                    f"{self.source}: columns {either([str(position + 1) for position in found], 'and')} "
                    f"share the name {quoted(title)}. Rename or delete all but one."
                )
            if found:
                return found[0]
        return None
