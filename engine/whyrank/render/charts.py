"""Charts that a page draws in HTML, so that they follow its colours and its width. Lengths are on 0..1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyrank.arrays import Floats
from whyrank.render import layout
from whyrank.render.lexicon import Data, Lexicon
from whyrank.results.inspection import Inspection

MOST_STRIPS, MOST_DOTS = 40, 600


@dataclass(frozen=True)
class Chart(layout.Grid):
    """A table with marks that only a page shows. Leading spaces in the `head` column give a row's depth."""

    kind: str = ""  # its class in the style sheet
    head: int = 0  # the column that names the rows
    spans: Floats | None = (
        None  # rows by 4: a bar's start, the end of what is sure, its end, and a tick or NaN
    )
    spans_after: int = 0  # the column that the bars follow
    tones: Sequence[Sequence[str]] = ()  # by column, the class of each cell; empty for none
    notes: Sequence[str] = ()  # by row, set under its name
    links: Sequence[int | None] = ()  # by row, the number of the alternative's own section

    def with_notes(self, title: str) -> "Chart":
        """With its notes as a last column, which text and Markdown show too."""
        if not any(self.notes):
            return self
        header, columns = [*self.header, title], [*self.columns, self.notes]
        return replace(self, header=header, columns=columns, align=f"{self.align}<", notes=())


def dots(values: Floats) -> list[tuple[float, float]]:
    """For a strip plot: the known values, each with a seeded height."""
    heights = np.random.default_rng(0).uniform(0.2, 0.8, len(values))
    known = ~np.isnan(values)
    return list(zip(values[known].tolist(), heights[known].tolist(), strict=True))


def overview(lexicon: Lexicon, names: Sequence[str], importance: Floats, utility: Floats) -> Data:
    """The importance and the utility of each part, over some alternatives."""
    order = np.argsort(-importance.mean(axis=0).round(9), kind="stable")[:MOST_STRIPS]
    end = min(np.ceil(importance.max() * 10 + 1e-9) / 10, 1)
    return {
        "end": end,
        "strips": [
            (lexicon.noun(names[part])["label"], dots(importance[:, part] / end), dots(utility[:, part]))
            for part in order.tolist()
        ],
    }


def density(lexicon: Lexicon, found: Inspection) -> Data:
    """Dawson and Medler's jittered density plots, of an even sample of the examples."""
    some = slice(None, None, -(-len(found.classes) // MOST_DOTS))
    return {
        "classes": [lexicon.class_(found.outcome, position) for position in range(found.outcome.outputs)],
        "units": [
            {
                "bands": unit.bands,
                "dots": list(zip(dots(activity), found.classes[some].tolist(), strict=True)),
            }
            for unit, activity in zip(found.units, found.activity[some].T, strict=True)
        ],
    }
