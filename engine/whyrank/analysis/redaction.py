"""Other bidders' names and figures, taken out of free text such as an evaluator's comment."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from whyrank.arrays import Floats
from whyrank.language.values import folded
from whyrank.tables.names import name_key
from whyrank.tables.values.text import numeral

WITHHELD = "[…]"
MULTIPLES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "millions": 1e6, "bn": 1e9, "billion": 1e9}
ARTICLES = {"the", "a", "an", "le", "la", "les", "l"}

_WORD = re.compile(r"[^\W_]+")
_AMOUNT = re.compile(rf"(\d+(?:[.,']\d+|\s\d{{3}}(?!\d))*)(?:\s?({'|'.join(MULTIPLES)})\b)?", re.IGNORECASE)


class Redactor:
    """Knows a table's names. Each is sought by its words, and by its first word where that has a capital."""

    def __init__(self, names: Iterable[str]) -> None:
        self.owners: dict[tuple[str, ...], set[int]] = {}
        self.first_words: dict[str, set[int]] = {}
        for position, name in enumerate(names):
            words = tuple(_WORD.findall(name_key(name)))
            self.owners.setdefault(words, set()).add(position)
            first = next((word for word in words if word not in ARTICLES), "")
            if len(first) > 2 and not first.isdecimal():
                self.first_words.setdefault(first, set()).add(position)
        self.lengths = sorted({len(words) for words in self.owners} - {0}, reverse=True)

    def without_names(self, text: str, allowed: Collection[int]) -> str:
        """With every name withheld but those of the rows `allowed`."""
        found = list(_WORD.finditer(text))
        words, pieces, kept, at = [folded(word[0]) for word in found], [], 0, 0
        while at < len(words):
            length, owners = self._name_at(words, at, found[at][0])
            if owners and owners.isdisjoint(allowed):
                pieces += [text[kept : found[at].start()], WITHHELD]
                kept = found[at + length - 1].end()
            at += length
        return "".join([*pieces, text[kept:]])

    def _name_at(self, words: list[str], at: int, typed: str) -> tuple[int, set[int]]:
        """The longest name that starts at this word, as its length in words and the rows that bear it."""
        for length in self.lengths:
            key = tuple(words[at : at + length])
            short = length == 1 and len(typed) < 3 and typed.islower()  # the word "a" is not the bidder A
            if len(key) == length and key in self.owners and not short:
                return length, self.owners[key]
        return 1, self.first_words.get(words[at], set()) if typed[0].isupper() else set()


def without_figures(text: str, secret: Floats, own: Floats) -> str:
    """With each number withheld that is one of `secret` as far as its digits go, and nearer none of `own`."""

    def gives_away(value: float, scale: float) -> bool:
        to_secret, to_own = (
            np.fmin.reduce(abs(abs(values) - value * scale), axis=None, initial=np.inf)
            for values in (secret, own)
        )
        return to_secret <= _precision(value * scale) and to_secret < to_own

    def shown(found: re.Match[str]) -> str:
        number, multiple = numeral(found[1]), MULTIPLES.get((found[2] or "").lower(), 1)
        readings = [value for value in (number.point, number.comma) if np.isfinite(value)] if number else []
        return (
            WITHHELD if any(gives_away(v, scale) for v in readings for scale in {1, multiple}) else found[0]
        )

    return _AMOUNT.sub(shown, text)


def _precision(value: float) -> float:
    """Half the last digit that counts. Zeros at the end do not, but the first two digits do."""
    digits, _, exponent = np.format_float_scientific(value, 12, trim="-").partition("e")
    return 0.5 * 10.0 ** (int(exponent or 0) - max(len(digits.replace(".", "")) - 1, int(exponent or 0) > 0))
