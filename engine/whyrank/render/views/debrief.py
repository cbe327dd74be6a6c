"""The letter to one who lost."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from markupsafe import Markup

from whyrank.files import replacing
from whyrank.render import html, layout
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Data
from whyrank.render.prose.debrief import OWN, WINNER, Figures, letter_text
from whyrank.render.view import View, figure
from whyrank.results.debrief import Bid, Debrief, Line
from whyrank.results.ranking import FAILED

SECTIONS = ("points", "gap", "comments", "winner_comments", "enough")
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # no file's name, on Windows
INDENT = "\xa0\xa0\xa0"  # spaces that every format keeps


class DebriefView(View[Debrief]):
    @property
    def title(self) -> str:
        key = "debrief_title" if self.lexicon.spec.title else "debrief_untitled"
        return self.lexicon.language.label(key, title=self.lexicon.spec.title, name=self.result.name)

    @cached_property
    def _figures(self) -> Figures:
        return Figures(self.result, self.lexicon)

    def to_dict(self) -> Data:
        """Points are rounded as the letter prints them: each digit of a formula's would give more away."""
        found, criteria = self.result, self.lexicon.spec.criteria
        own, winning = (low if low == high else None for low, high in self._figures.totals)
        states = zip(found.outcome.vetoes, found.requirements.tolist(), strict=True)

        def comments(bid: Bid) -> Data:
            return {criteria[column].name: list(texts) for column, texts in bid.comments.items()}

        return {
            "alternative": found.name,
            "winner": found.winner,
            "outcome": found.outcome.name,
            "rank": found.rank,
            "points": own,
            "winner_points": winning,
            "vetoes": [veto.text for veto, state in states if state == FAILED],
            "parts": list(map(self._part, found.lines)),
            "comments": comments(found.own),
            **({"winner_comments": comments(found.winning)} if found.winning else {}),
            "enough": [
                {criteria[column].name: criteria[column].value(way[column]) for column in found.changed(way)}
                for way in found.ways
            ],
        }

    def _part(self, line: Line) -> Data:
        found, criteria, column = (
            self.result,
            self.lexicon.spec.criteria,
            self.lexicon.spec.positions[line.name],
        )
        possible, winning, own = map(figure, self._figures.sums(line))

        def value(bid: Bid) -> Any:
            return criteria[column].value(bid.values[column]) if column < len(criteria) else None

        return {
            "name": line.name,
            "depth": line.depth,
            "points_possible": possible,
            "value": value(found.own),
            "points": own,
            **({"winner_value": value(found.winning)} if found.winning else {}),
            "winner_points": winning,
        }

    def records(self) -> dict[str, Sequence[Any]]:
        parts = list(map(self._part, self.result.lines))
        return {key: [part[key] for part in parts] for key in parts[0]}

    def blocks(self) -> Sequence[layout.Block]:
        headings = {key: self.lexicon.language.label(f"debrief_heading_{key}") for key in SECTIONS}
        told: list[layout.Block] = [layout.Prose("heading", self.title)]
        for block in self.lexicon.say("debrief", {"text": letter_text(self._figures), "headings": headings}):
            told += [block, self._table()] if block.about == "points" else [block]
        return told

    def _table(self) -> layout.Grid:
        found, figures, lexicon = self.result, self._figures, self.lexicon
        possible, winning, own = zip(*map(figures.sums, found.lines), strict=True)

        def values(bid: Bid) -> list[str]:
            value = figures.references(bid).value
            weighted = [found.possible[lexicon.spec.positions[line.name]] > 0 for line in found.lines]
            return [
                *((own and value(line.name)) or "" for line, own in zip(found.lines, weighted, strict=True)),
                "",
            ]

        def points(column: Sequence[float], total: str) -> list[str]:
            return [*(figures.number(value, trim=False) for value in column), total]

        labels = [INDENT * line.depth + capital(lexicon.noun(line.name)["label"]) for line in found.lines]
        columns = {
            "criterion": [*labels, lexicon.language.label("debrief_total")],
            "possible": points(possible, figures.number(found.outcome.span, trim=False)),
            "value": values(found.own),
            "points": points(own, figures.total(OWN, trim=False)),
            **({"winner_value": values(found.winning)} if found.winning else {}),
            "winner_points": points(winning, figures.total(WINNER, trim=False)),
        }
        header = [lexicon.language.label(f"debrief_{key}") for key in columns]
        return layout.Grid(header, list(columns.values()), "<".ljust(len(columns), ">"))

    def markup(self, figures: bool) -> Markup:
        """A whole page, which is what has figures, has the title already."""
        return html.show(self.lexicon, "blocks", self.blocks()[1:] if figures else self.blocks())

    def docx(self) -> bytes:
        """The letter as a Word document."""
        from whyrank.render.word import word

        return word(self.title, self.blocks()[1:], self.lexicon.language.code)

    def to_word(self, path: str | PathLike[str]) -> None:
        """Write the letter as a .docx file at `path`."""
        with replacing(Path(path), self.lexicon.files) as file:
            file.write(self.docx())


def file_stem(name: str) -> str:
    return " ".join(re.findall(r"[\w&()'-]+", name))[:60].strip("- ") or "letter"


def by_file_name(letters: Iterable[DebriefView]) -> dict[str, DebriefView]:
    """With no ending. The names are safe on any system, and distinct even where case does not count."""
    named, taken = {}, set()
    for letter in letters:
        stem = first = file_stem(letter.result.name)
        number = 1
        while stem.casefold() in taken or DEVICES.fullmatch(stem):
            number += 1
            stem = f"{first} {number}"
        named[stem] = letter
        taken.add(stem.casefold())
    return named
