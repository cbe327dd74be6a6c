"""A rule table as texts, to show it as a table."""

from collections.abc import Sequence

from whyrank.render.lexicon import Lexicon
from whyrank.render.messages import Message
from whyrank.render.prose.grades.levels import limits_of
from whyrank.spec import Concept, Criterion
from whyrank.spec.rule_tables import Entry


def table_texts(lexicon: Lexicon, concept: Concept) -> tuple[list[str], list[list[str]]]:
    """The header and the rows of a graded concept's table: an entry for each part, and then the result."""
    assert concept.table
    subjects = {subject.name: subject for subject in lexicon.spec.subjects}
    names, starts = (*concept.parts, concept.name), (*concept.table.starts, range(concept.table.levels))
    rows = [(*row.entries, row.result) for row in concept.table.rows]
    columns = []
    for at, name in enumerate(names):
        texts = {own: _text(lexicon, subjects[name], starts[at], own) for own in {row[at] for row in rows}}
        columns.append([texts[row[at]] for row in rows])
    return [lexicon.noun(name)["label"] for name in names], list(map(list, zip(*columns, strict=True)))


def _text(lexicon: Lexicon, scale: Criterion, starts: Sequence[float], entry: Entry) -> str:
    if len(entry) in (0, len(starts)):
        return lexicon.language.label("any_value" if entry else "no_value")
    if scale.labels:
        return lexicon.language.listed([lexicon.value(scale, band) for band in entry], joint="or")
    firsts, lasts = ([band for band in entry if band + way not in entry] for way in (-1, 1))
    stretches = [
        Message("grade_limits", limits=limits_of(lexicon, scale, starts, first, last))
        for first, last in zip(firsts, lasts, strict=True)
    ]
    return lexicon.words(Message("grade_stretches", stretches=stretches))
