"""Recognising a table that has a row for each alternative and evaluator."""

from collections.abc import Sequence
from dataclasses import replace

from whyrank.drafting.survey import BY_WORDS, ColumnProfile
from whyrank.language.values import folded
from whyrank.tables.structure.raw import RawTable

EVALUATORS = {"evaluator", "assessor", "reviewer", "judge", "rater", "scorer", "évaluateur", "examinateur"}
COMMENTS = {"comment", "comments", "commentaire", "commentaires", "note", "notes", "reason", "reasons"}


def find_evaluator(raw: RawTable, profiles: Sequence[ColumnProfile]) -> tuple[int, int] | None:
    """The column so headed, and the first other one whose cells recur, but never under one evaluator."""
    for evaluator in (profile.position for profile in profiles if profile.words & EVALUATORS):
        people = _keys(raw, evaluator)
        for name in range(len(raw.header)):
            names = _keys(raw, name)
            if all(names) and len(set(names)) < len(set(zip(names, people, strict=True))) == len(people):
                return evaluator, name
            if profiles[name].naming >= BY_WORDS and name != evaluator:  # each row has a name of its own
                break
    return None


def with_evaluators(
    raw: RawTable, profiles: Sequence[ColumnProfile], evaluator: int, name: int
) -> list[ColumnProfile]:
    """Those two columns are no criteria. Each criterion is a mark or a fact, and may have comments."""
    found = [replace(profile, naming=0) for profile in profiles]
    found[evaluator] = replace(
        found[evaluator], criterion=None, reason="it names the evaluators, whose marks are combined"
    )
    found[name] = replace(found[name], criterion=None, reason="", naming=BY_WORDS)
    names = _keys(raw, name)
    for profile in list(found):
        if not (criterion := profile.criterion) or profile.words & COMMENTS:
            continue
        given = {pair for pair in zip(names, _keys(raw, profile.position), strict=True) if pair[1]}
        differ = len(given) > len({owner for owner, _ in given})
        criterion = replace(criterion, mark=differ and criterion.ordered and not criterion.unit)
        for other in profiles:
            if other.words & COMMENTS and other.words - COMMENTS == profile.words:
                criterion = replace(criterion, comment=other.title)
                found[other.position] = replace(other, criterion=None, reason="", naming=0)
        found[profile.position] = replace(profile, criterion=criterion)
    return found


def _keys(raw: RawTable, position: int) -> list[str]:
    return list(map(folded, raw.columns[position].texts()))
