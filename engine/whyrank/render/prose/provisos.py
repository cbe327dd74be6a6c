"""What a result takes for granted: values that are supposed or unknown, and what a network learned from."""

import math
from collections.abc import Sequence

import numpy as np

from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message, Sentences
from whyrank.render.prose.references import NAMED, References, alternative, names
from whyrank.spec import Spec
from whyrank.spec.cells import Cells
from whyrank.spec.sources import Source
from whyrank.tables.alternatives import Alternative


def learned_from(lexicon: Lexicon) -> Message:
    """What a network was taught by: "the examples" or, where there are choices, "the answers"."""
    learning = lexicon.spec.learning
    return Message("the_answers" if learning and (learning.choices or learning.ranking) else "the_examples")


def by_choices_alone(spec: Spec) -> bool:
    learning = spec.learning
    return bool(learning and (learning.choices or learning.ranking) and learning.examples == Source())


def guessing(lexicon: Lexicon, so: bool) -> Message | None:
    """The warning that opens every result of a network that is no better than guessing."""
    return Message("figure", text=lexicon.language.label("guessing")) if so else None


def differing(before: Cells, after: Cells) -> list[int]:
    """The columns in which the first rows of these hold different values, or different sets of them."""
    one, other = before.values[0], after.values[0]
    return [
        column
        for column in np.flatnonzero(one != other).tolist()
        if not (math.isnan(one[column]) and math.isnan(other[column]))
        or before.possible(0, column) != after.possible(0, column)
    ]


def supposing(
    lexicon: Lexicon, name: str | None, listed: Cells, supposed: Cells, numbers: bool = True
) -> Sentences:
    """What a what-if changes, in the first row of these cells."""
    changes = []
    for column in differing(listed, supposed):
        (cell,), criterion = (
            lexicon.changes([column], listed.values[0], supposed.values[0]),
            lexicon.spec.criteria[column],
        )
        cell["before"] = cell["before"] or lexicon.possible(criterion, listed.possible(0, column))
        cell["text"] = cell["text"] or lexicon.possible(criterion, supposed.possible(0, column))
        kind = (
            "unknown"
            if not cell["text"]
            else "other"
            if not numbers
            else "change"
            if cell["before"]
            else "value"
        )
        changes.append(Message(f"supposed_{kind}", noun=cell))
    return [Message("supposing", alternative=alternative(name), changes=changes)] if changes else []


def what_ifs(lexicon: Lexicon, changed: Sequence[Alternative], numbers: bool = True) -> Sentences:
    """What is supposed of each of these alternatives."""
    each = (supposing(lexicon, one.name, one.original or one.cells, one.cells, numbers) for one in changed)
    return [sentence for own in each for sentence in own]


def unknown_cells(references: References, parts: Sequence[str]) -> Message:
    """A clause that says which cells are empty, and what is known of the others."""
    lexicon, values = references.lexicon, {part: references.value(part) for part in parts}
    empty, bounded = [p for p in parts if not values[p]], [p for p in parts if values[p]]
    shown = bounded[:NAMED] if references.numbers else []
    clauses = [
        Message(
            "known_among" if lexicon.spec.subjects[lexicon.spec.positions[part]].labels else "known_within",
            noun=lexicon.noun(part),
            values=values[part],
        )
        for part in shown
    ]
    for kind, some in (("uncertain", bounded[len(shown) :]), ("unknown", empty)):
        if some:
            clauses.append(
                Message(kind, names=names(lexicon, some), nouns=[lexicon.noun(p) for p in some[:2]])
            )
    return Message("list", items=clauses)
