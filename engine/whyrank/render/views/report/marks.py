"""The evaluators' own marks, with those that call for moderation."""

import numpy as np

from whyrank.arrays import Bools
from whyrank.render import layout
from whyrank.render.charts import Chart
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.tables.evaluators import far_apart, is_mark
from whyrank.tables.table import Table


def _far_apart(lexicon: Lexicon, table: Table) -> Bools:
    """Alternatives by criteria."""
    lowest, highest = np.full((2, *table.rows.shape), np.nan)
    if table.evaluations:
        np.fmin.at(lowest, table.evaluations.owners, table.evaluations.marks)
        np.fmax.at(highest, table.evaluations.owners, table.evaluations.marks)
    return np.transpose(
        [far_apart(c, lowest[:, i], highest[:, i]) for i, c in enumerate(lexicon.spec.criteria)]
    )


def flagged(lexicon: Lexicon, table: Table) -> int:
    return int(_far_apart(lexicon, table).sum()) if table.evaluations else 0


def moderation(lexicon: Lexicon, table: Table) -> list[layout.Block]:
    """How the marks were combined, and where they lie far apart."""
    if not (given := table.evaluations) or not any(given.evaluators):
        return []
    source, label = lexicon.spec.alternatives, lexicon.language.label
    cells = np.argwhere(_far_apart(lexicon, table)).tolist()
    text = lexicon.words(
        Message(f"marks_{source.combine if source else 'mean'}", count=len(set(given.evaluators))),
        Message("marks_apart" if cells else "marks_agree", count=len(cells)),
    )
    lines = [
        (
            table.names[row],
            capital(lexicon.noun((criterion := lexicon.spec.criteria[column]).name)["label"]),
            label("separator").join(
                label("mark", evaluator=mark.evaluator, value=value)
                for mark in given.of(row, column)
                if (value := lexicon.value(criterion, mark.value))
            ),
        )
        for row, column in cells
    ]
    header = [label("alternative"), label("criterion"), label("marks")]
    return [
        layout.Prose("paragraph", text),
        *([Chart(header, list(zip(*lines, strict=True)), "<<<")] if lines else []),
    ]


def marks(lexicon: Lexicon, table: Table, row: int) -> list[layout.Block]:
    """Of one alternative: each evaluator's mark and the combined one, and then their comments."""
    if not (given := table.evaluations):
        return []
    label, criteria, own = (
        lexicon.language.label,
        lexicon.spec.criteria,
        np.flatnonzero(given.owners == row).tolist(),
    )
    names = [capital(lexicon.noun(criterion.name)["label"]) for criterion in criteria]
    comments = [
        layout.Prose("item", label("comment" if mark.evaluator else "unsigned", part=name, **mark._asdict()))
        for column, name in enumerate(names)
        for mark in given.of(row, column)
        if mark.comment
    ]
    marked = [column for column, criterion in enumerate(criteria) if is_mark(criterion)]
    if not (any(given.evaluators) and marked):
        return [layout.Prose("heading", label("comments")), *comments] if comments else []
    apart, cells = _far_apart(lexicon, table)[row], table.cells
    columns = [
        [names[column] for column in marked],
        *([lexicon.value(criteria[c], given.marks[at, c]) or label("no_mark") for c in marked] for at in own),
        [
            lexicon.value(criteria[c], cells.values[row, c])
            or lexicon.possible(criteria[c], cells.possible(row, c))
            or label("no_mark")
            for c in marked
        ],
    ]
    header = [label("criterion"), *(given.evaluators[at] for at in own), label("combined")]
    tones = [[], *[["poor" * bool(apart[column]) for column in marked]] * len(own)]
    align = "<" + ">" * (len(own) + 1)
    if apart.any():
        header, align = [*header, label("note")], f"{align}<"
        columns.append([label("far_apart") * bool(apart[column]) for column in marked])
    return [
        layout.Prose("heading", label("marks")),
        Chart(header, columns, align, kind="marks", tones=tones),
        *comments,
    ]
