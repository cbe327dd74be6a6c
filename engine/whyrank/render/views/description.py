"""A model itself, in readable form: its criteria, weights, rules and terms."""

from collections.abc import Iterator, Sequence

from whyrank.render import layout
from whyrank.render.charts import Chart
from whyrank.render.jinja import capital
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.messages import Message
from whyrank.render.prose.grades.tables import table_texts
from whyrank.render.prose.plan import grouped
from whyrank.render.prose.rules import worded_rule
from whyrank.render.rounding import apportioned, decimals_apart, rounded
from whyrank.results.explanation import Outline
from whyrank.spec import Concept, Criterion, External, Grade, Noun, Outcome, Spec, Weights
from whyrank.spec.rules import ClassRule, Scaling
from whyrank.spec.terms import IMPORTANCE_TERMS
from whyrank.spec.weights import TOP


def outline(spec: Spec, outcome: Outcome) -> dict[str, int]:
    """The depth of each part of the view or the grade, before its own parts, and then the other criteria."""
    depths: dict[str, int] = {}

    def walk(names: Sequence[str], depth: int) -> None:
        for name in names:
            if name not in depths:
                depths[name] = depth
                walk(spec.parts(name), depth + 1)

    tops = [outcome.preference.concept] if isinstance(outcome.preference, Grade) else spec.view
    walk([*tops, *(criterion.name for criterion in spec.criteria)], 0)
    return depths


def printed_shares(shares: Sequence[float]) -> list[float]:
    """As percentages that add up to 100, with the fewest decimals that show them truly, and at most two.

    More are given only to keep a small one from showing as 0.
    """
    percents = [100 * share for share in shares]
    least = decimals_apart([min((p for p in percents if p), default=1), 0], 1)
    plain = [rounded(percent, least) for percent in percents]
    exact = all(abs(rounded(percent, 2) - percent) < 1e-9 for percent in percents)
    return plain if abs(sum(plain) - 100) < 1e-9 and not exact else apportioned(percents, max(least, 2))


def _percent(lexicon: Lexicon, percent: float) -> str:
    return lexicon.language.with_unit(lexicon.language.number(percent, 10), "%")


def printed_weights(lexicon: Lexicon, outcome: Outcome) -> dict[str, str]:
    """Each part's share of all weight. A concept's is the sum of its parts', but equal ones print alike."""
    if not isinstance(outcome.preference, Weights):
        return {}
    shares = outcome.preference.shares
    printed = dict(zip(shares, printed_shares(list(shares.values())), strict=True))
    true, sums = (
        {
            name: round(sum(own.get(part, 0) for part in under), 12)
            for name, under in lexicon.spec.summed.items()
        }
        for own in (shares, printed)
    )
    for equal in grouped(sums, true.get):
        if len({sums[name] for name in equal}) > 1:
            sums |= dict.fromkeys(equal, printed_shares([true[equal[0]]])[0])
    return {name: _percent(lexicon, percent) for name, percent in sums.items()}


def description(lexicon: Lexicon, outcome: Outcome, numbers: bool = True) -> list[layout.Block]:
    """Without `numbers` it has no weights or values. Class rules are told apart, by `class_rules`."""
    spec, preference = lexicon.spec, outcome.preference
    weighted, shown = isinstance(preference, Weights), outline(spec, outcome)
    rules = _RULES | {
        "vetoes": [worded_rule(lexicon, rule) for rule in outcome.vetoes],
        "scalings": [worded_rule(lexicon, rule) for rule in preference.rules if isinstance(rule, Scaling)],
        "weighted": weighted,
        "outside": isinstance(preference, External),
    }
    remarks = [
        *(
            Message("model_groups", noun=lexicon.noun(c.name), parts=list(map(lexicon.noun, c.parts)))
            for c in spec.concepts
            if c.name not in shown
        ),
        *(
            [Message("model_nested")]
            if numbers and isinstance(preference, Weights) and preference.tree.keys() - {TOP}
            else []
        ),
        *relative_formulas(lexicon, outcome, "model_relative"),
    ]
    return [
        _parts(lexicon, outcome, shown, numbers),
        *([layout.Prose("paragraph", lexicon.words(*remarks))] if remarks else []),
        *lexicon.say("model", rules),
        *(block for name in shown if numbers for block in _rule_table(lexicon, spec.nodes[name])),
    ]


_RULES: Data = {"vetoes": [], "scalings": [], "class_rules": [], "weighted": False, "outside": False}


def class_rules(
    lexicon: Lexicon, outcome: Outcome, rules: Sequence[ClassRule], counts: Sequence[int]
) -> list[layout.Prose]:
    """With how many each one decides."""
    worded = [
        worded_rule(lexicon, r, None, outcome) | {"count": n} for r, n in zip(rules, counts, strict=True)
    ]
    return lexicon.say("model", _RULES | {"class_rules": worded})


def relative_formulas(lexicon: Lexicon, outcome: Outcome, kind: str) -> Iterator[Message]:
    """A message for the weighted criteria whose utility depends on who else is listed."""
    weights = outcome.preference.weights if isinstance(outcome.preference, Weights) else {}
    for among_all in (False, True):
        nouns = [
            lexicon.noun(c.name)
            for c in lexicon.spec.criteria
            if weights.get(c.name) and c.formula and c.formula.statistics and c.formula.among_all == among_all
        ]
        if nouns:
            yield Message(kind, nouns=nouns, passing=bool(outcome.vetoes) and not among_all)


def _parts(lexicon: Lexicon, outcome: Outcome, depths: dict[str, int], numbers: bool) -> Chart:
    spec, label, preference = lexicon.spec, lexicon.language.label, outcome.preference
    scales = {c.name: c for c in (*spec.criteria, *(c.scale for c in spec.concepts if c.scale))}
    weights = printed_weights(lexicon, outcome)
    within: dict[str, str] = {}
    if isinstance(preference, Weights):
        graded = {p for c in spec.concepts if c.scale for p in spec.under[c.name] - preference.weights.keys()}
        weights = {name: weight for name, weight in weights.items() if name not in graded}
        for whole, level in preference.tree.items():
            if whole != TOP and (total := sum(level.values())):
                percents = printed_shares([weight / total for weight in level.values()])
                within |= {
                    name: _percent(lexicon, percent) for name, percent in zip(level, percents, strict=True)
                }

    def values(scale: Criterion) -> str:
        if scale.labels:
            return (" < " if scale.ordered else ", ").join(scale.words.get(x, x) for x in scale.labels)
        return label("between", low=lexicon.value(scale, scale.low), high=lexicon.value(scale, scale.high))

    def better(scale: Criterion) -> str:
        if scale.formula and weights:
            return label("formula", formula=scale.formula.text)
        if scale.curve and weights:
            points = (
                label(
                    "point",
                    value=lexicon.value(scale, value),
                    utility=lexicon.language.percent(utility, True),
                )
                for value, utility in scale.curve
            )
            return label("curve", points=label("separator").join(points))
        return {1: label("higher"), -1: label("lower"), 0: ""}[scale.direction(outcome.name)]

    cells = {
        "part": {name: "  " * depth + capital(lexicon.noun(name)["label"]) for name, depth in depths.items()},
        "weight": weights,
        "within": within,
        "values": {name: values(scale) for name, scale in scales.items()},
        "better": {name: better(scale) for name, scale in scales.items()},
    }
    columns = {key: [texts.get(name, "") for name in depths] for key, texts in cells.items()}
    columns = {key: column for key, column in columns.items() if any(column) and (numbers or key == "part")}
    align = "".join(">" if key in ("weight", "within") else "<" for key in columns)
    return Chart(list(map(label, columns)), list(columns.values()), align, kind="criteria")


def _rule_table(lexicon: Lexicon, concept: Criterion | Concept) -> list[layout.Block]:
    if not isinstance(concept, Concept) or not (concept.table and concept.scale):
        return []
    labels, rows = table_texts(lexicon, concept)
    header, columns = list(map(capital, labels)), list(zip(*rows, strict=True))
    anything = lexicon.language.label("any_value")
    tones = [["faint" * (cell == anything) for cell in column] for column in columns]
    chart = Chart(header, columns, "<" * len(columns), kind="rule-table", head=len(columns) - 1, tones=tones)
    return [layout.Prose("heading", header[-1]), chart]


def scales(lexicon: Lexicon, outcome: Outcome) -> list[Criterion]:
    """Everything that has terms: utility, importance, and the criteria that declare their own."""
    view = Outline(lexicon.spec, outcome, lexicon.spec.view)
    measures = {
        "utility": (view.utility_terms, lexicon.terms(view.utility_terms)),
        "importance": (view.importance_terms, lexicon.terms(view.importance_terms)),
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
