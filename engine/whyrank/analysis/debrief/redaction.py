"""Others' names and figures, taken out of free text such as an evaluator's comment."""

import json
import re
from collections.abc import Collection, Iterable
from importlib.resources import files
from unicodedata import combining, normalize

import numpy as np

from whyrank.arrays import Floats
from whyrank.language.values import folded
from whyrank.tables.names import name_key
from whyrank.tables.values.text import numeral

WITHHELD = "[…]"

# Of every built-in language, since evaluators need not write in the model's.
_LANGUAGES = [
    json.loads(file.read_text("utf-8"))
    for folder in files("whyrank.templates").iterdir()
    if (file := folder / "redaction.json").is_file()
]


def _words(kind: str) -> list[str]:
    return sorted({word for language in _LANGUAGES for word in language[kind].split()})


MULTIPLES = {word: size for language in _LANGUAGES for word, size in language["multiples"].items()}
ARTICLES = set(_words("articles"))

_WORD = re.compile(r"[^\W_]+")
_COUNT, _BETWEEN, _BID = ("|".join(_words(kind)) for kind in ("counts", "between", "bids"))
_BIDS = re.compile(rf"\b(\d+|(?:{_COUNT})(?:-\w+)?)(?=( (?:{_BETWEEN}))? (?:{_BID})\b)", re.IGNORECASE)
_AMOUNT = re.compile(rf"(\d+(?:[.,']\d+|\s\d{{3}}(?!\d))*)(?:\s?({'|'.join(MULTIPLES)})\b)?", re.IGNORECASE)


class Redactor:
    """Knows some names. Each is sought whole, run together, by its initials, and by any capitalised word."""

    def __init__(self, names: Iterable[str]) -> None:
        self.owners: dict[tuple[str, ...], set[int]] = {}
        self.capitalised: dict[str, set[int]] = {}
        for position, name in enumerate(names):
            words = tuple(map(_bare, _WORD.findall(name_key(name))))
            for key in {words, ("".join(words),)}:
                self.owners.setdefault(key, set()).add(position)
            for word in {*words, "".join(word[0] for word in words)} - ARTICLES:
                if len(word) > 2 and not word.isdecimal():
                    self.capitalised.setdefault(word, set()).add(position)
        self.lengths = sorted({len(words) for words in self.owners} - {0}, reverse=True)

    def without_names(self, text: str, allowed: Collection[int]) -> str:
        """With every name withheld but those at the positions `allowed`."""
        found = list(_WORD.finditer(text))
        words, pieces, kept, at = [_bare(word[0]) for word in found], [], 0, 0
        while at < len(words):
            length, owners = self._name_at(words, at, found[at][0])
            if owners and owners.isdisjoint(allowed):
                pieces += [text[kept : found[at].start()], WITHHELD]
                kept = found[at + length - 1].end()
            at += length
        return "".join([*pieces, text[kept:]]).replace(f"{WITHHELD} {WITHHELD}", WITHHELD)

    def _name_at(self, words: list[str], at: int, typed: str) -> tuple[int, set[int]]:
        """The longest name that starts at this word, as its length in words and those who bear it."""
        for length in self.lengths:
            key = tuple(words[at : at + length])
            short = length == 1 and len(typed) < 3 and typed.islower()  # the word "a" is not the bidder A
            if len(key) == length and key in self.owners and not short:
                return length, self.owners[key]
        return 1, self.capitalised.get(words[at], set()) if typed[0].isupper() else set()


def _bare(word: str) -> str:
    """In one letter case, and with no accents."""
    return "".join(letter for letter in normalize("NFKD", folded(word)) if not combining(letter))


def without_counts(text: str) -> str:
    """With the number of bids withheld."""
    return _BIDS.sub(WITHHELD, text)


def without_figures(text: str, secret: Floats, own: Floats) -> str:
    """With each number withheld that lies in `secret` as far as its digits go, and is nearer none of `own`.

    Both hold intervals, with their two ends on the first axis.
    """

    def gives_away(value: float, scale: float) -> bool:
        to_secret, to_own = (
            np.fmin.reduce(
                abs(np.clip(value * scale, *np.sort(abs(ends), axis=0)) - value * scale),
                axis=None,
                initial=np.inf,
            )
            for ends in (secret, own)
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
