"""A model itself, in readable form: its criteria, weights, rules and terms."""

from functools import cache

from whyrank.render import layout
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Lexicon
from whyrank.render.prose.rules import worded_rule
from whyrank.results.explanation import Outline
from whyrank.spec import Criterion, External, Noun, Outcome, Weights
from whyrank.spec.rules import ClassRule, Scaling
from whyrank.spec.terms import IMPORTANCE_TERMS


def description(lexicon: Lexicon, outcome: Outcome) -> list[layout.Block]:
    spec, language = lexicon.spec, lexicon.language
    preference = outcome.preference
    weights = preference.weights if isinstance(preference, Weights) else {}
    total = sum(weights.values())

    def values(criterion: Criterion) -> str:
        if criterion.labels:
            return (" < " if criterion.ordered else ", ").join(
                criterion.words.get(x, x) for x in criterion.labels
            )
        return f"{lexicon.value(criterion, criterion.low)} – {lexicon.value(criterion, criterion.high)}"

    def better(criterion: Criterion) -> str:
        if criterion.curve and total:
            points = (
                f"{lexicon.value(criterion, value)} {language.percent(u)}" for value, u in criterion.curve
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
        return language.percent(weights.get(criterion.name, 0) / total) if total else ""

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
        "vetoes": [worded_rule(lexicon, rule) for rule in outcome.vetoes],
        "scalings": [worded_rule(lexicon, rule) for rule in preference.rules if isinstance(rule, Scaling)],
        "class_rules": [
            worded_rule(lexicon, rule) for rule in preference.rules if isinstance(rule, ClassRule)
        ],
        "weighted": bool(total),
        "outside": isinstance(preference, External),
    }
    return [
        layout.Grid(list(map(language.label, columns)), list(columns.values()), align),
        *lexicon.say("model", rules),
    ]


def scales(lexicon: Lexicon, outcome: Outcome) -> list[Criterion]:
    """Everything that has terms: utility, importance, and the criteria that declare their own."""
    outline = Outline(lexicon.spec, outcome, lexicon.spec.view)
    measures = {
        "utility": (outline.utility_terms, lexicon.terms(outline.utility_terms)),
        "importance": (outline.importance_terms, lexicon.terms(outline.importance_terms)),
    }
    figures = [
        Criterion(
            name,
            0,
            1,
            terms=terms,
            noun=Noun(lexicon.language.label("prominence" if terms is IMPORTANCE_TERMS else name)),
            words={t.name: w or "" for t, w in zip(terms, words, strict=False)},
        )
        for name, (terms, words) in measures.items()
    ]
    return figures + [criterion for criterion in lexicon.spec.criteria if criterion.terms]
