"""A model itself, in readable form: its criteria, weights, rules and terms."""

from functools import cache

from whyrank.spec import Criterion, Noun, Outcome
from whyrank.spec.rules import ClassRule, Scaling
from whyrank.spec.terms import IMPORTANCE_TERMS
from whyrank.telling import layout
from whyrank.telling.parts import Outline
from whyrank.telling.rendering import capital
from whyrank.telling.rules import worded_rule
from whyrank.telling.voice import Voice


def description(voice: Voice, outcome: Outcome) -> list[layout.Block]:
    spec, language = voice.spec, voice.language
    total = sum(getattr(spec.outcomes[0].preference, "weights", {}).values())

    def values(criterion: Criterion) -> str:
        if criterion.labels:
            return (" < " if criterion.ordered else ", ").join(
                criterion.words.get(x, x) for x in criterion.labels
            )
        return f"{voice.value(criterion, criterion.low)} – {voice.value(criterion, criterion.high)}"

    def better(criterion: Criterion) -> str:
        if criterion.curve and total:
            points = (
                f"{voice.value(criterion, value)} {language.percent(u)}" for value, u in criterion.curve
            )
            return language.label("curve", points=" · ".join(points))
        direction = criterion.direction(outcome.name)
        return language.label("higher" if direction > 0 else "lower") if direction else ""

    @cache
    def concepts(part: str) -> str:
        """The way down to a part, in each point of view."""
        wholes = (concept for concept in spec.concepts if part in concept.parts)
        return ", ".join(
            " › ".join(filter(None, [concepts(whole.name), whole.noun.label])) for whole in wholes
        )

    def weight(criterion: Criterion) -> str:
        return (
            language.percent(
                getattr(spec.outcomes[0].preference, "weights", {}).get(criterion.name, 0) / total
            )
            if total
            else ""
        )

    cells = {
        "criterion": lambda c: capital(c.noun.label),
        "weight": weight,
        "values": values,
        "better": better,
        "concept": lambda c: concepts(c.name),
    }
    columns = {key: column for key, cell in cells.items() if any(column := list(map(cell, spec.criteria)))}
    align = "".join(">" if key == "weight" else "<" for key in columns)
    rules = {
        "vetoes": [worded_rule(voice, rule) for rule in spec.outcomes[0].vetoes],
        "scalings": [worded_rule(voice, rule) for rule in [x for x in spec.rules if isinstance(x, Scaling)]],
        "class_rules": [
            worded_rule(voice, rule) for rule in [x for x in spec.rules if isinstance(x, ClassRule)]
        ],
        "weighted": bool(total),
        "outside": not (total or [x for x in spec.rules if isinstance(x, ClassRule)] or spec.learning),
    }
    return [
        layout.Grid(list(map(language.label, columns)), list(columns.values()), align),
        *voice.say("model", rules),
    ]


def scales(voice: Voice, outcome: Outcome) -> list[Criterion]:
    """Everything that has terms: utility, importance, and the criteria that declare their own."""
    outline = Outline(voice, outcome, voice.spec.view)
    measures = {
        "utility": (outline.utility_terms, outline.utility_words),
        "importance": (outline.importance_terms, outline.importance_words),
    }
    figures = [
        Criterion(
            name,
            0,
            1,
            terms=terms,
            noun=Noun(voice.language.label("prominence" if terms is IMPORTANCE_TERMS else name)),
            words={t.name: w or "" for t, w in zip(terms, words, strict=False)},
        )
        for name, (terms, words) in measures.items()
    ]
    return figures + [criterion for criterion in voice.spec.criteria if criterion.terms]
