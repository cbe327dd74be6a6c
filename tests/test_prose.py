"""What readers are told."""

import json
import re
import shutil
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

import whyrank
from builders import by_name, case, linear
from whyrank.spec.strategies import BUILT_IN

EXAMPLES = Path(__file__).parents[1] / "examples"
MODELS = [
    "siting/declared",
    "siting/french",
    "siting/learned",
    "loans/model",
    "cars/declared",
    "cars/learned",
]
# Where each built-in term may be told, alone or as one of two.
UTILITIES = {
    "very poor": (0, 0.23),
    "poor": (0.17, 0.43),
    "average": (0.37, 0.63),
    "good": (0.57, 0.83),
    "very good": (0.77, 1),
}
FRENCH = ["très défavorable", "défavorable", "moyen", "favorable", "très favorable"]
CLASSES = ["strongly against", "against", "neutral", "for", "strongly for"]
LIMITS = UTILITIES | dict(zip(FRENCH + CLASSES, [*UTILITIES.values()] * 2, strict=True))


@pytest.fixture(params=MODELS)
def model(request):
    folder = request.getfixturevalue("examples") if "cars" in request.param else EXAMPLES
    return whyrank.load(folder / f"{request.param}.yaml")


def assert_well_written(text, model):
    sentences = [s for line in text.splitlines() if line for s in re.split(r"(?<=\.) (?=[A-ZÀ-Ý])", line)]
    assert len(set(sentences)) == len(sentences) or "\n- " in text, text
    for sentence in sentences:
        assert re.fullmatch(r"- .+|([A-ZÀ-Ý]|application ).+[^ ,;(][.:”»]", sentence), sentence
    assert not re.search(
        r"  | [,.;)]|\( |,,|\.\.|\(\)|\d[.,]\d{4}|_|\bNone\b|\bnan\b|[{}]|\b(\w\w+) \1\b", text
    ), text
    labels = " ".join(
        [*(node.noun.label for node in model.spec.nodes.values()), *(r.reason for r in model.spec.rules)]
    )
    for key, node in model.spec.nodes.items():
        assert key in labels or not re.search(rf"\b{key}\b", text), (node, text)


@pytest.mark.parametrize("strategy", BUILT_IN)
def test_every_alternative_is_told_truly_and_well(model, strategy):
    for explanation in model.explain_all(strategy=strategy):
        text, figures = str(explanation), by_name(explanation)
        assert_well_written(text, model)
        for level in explanation.variables()["levels"]:
            for part in level["parts"]:
                utility = figures[part["name"]]["utility"]
                assert part["label"].lower() in text.lower()
                assert all(LIMITS[term][0] <= utility <= LIMITS[term][1] for term in part["utility_terms"])
                assert {"good": utility > 0.5, "bad": utility < 0.5, "middling": 0.4 < utility < 0.6}[
                    part["side"]
                ]
            words = [None, "minor", "secondaire", "important", "very important", "très important"]
            ranked = sorted(level["parts"], key=lambda part: part["importance"])
            assert np.all(np.diff([words.index(part["importance_terms"][-1]) for part in ranked]) >= 0)


@pytest.mark.parametrize("strategy", BUILT_IN)
def test_the_english_words_next_to_each_label_fit_its_figures(strategy):
    """Reads the finished sentences back, knowing nothing of how they were planned."""
    model, checked = whyrank.load(EXAMPLES / "siting" / "declared.yaml"), 0
    term = "|".join(sorted(UTILITIES, key=len, reverse=True))
    for explanation in model.explain_all(strategy=strategy):
        parts = {part["label"]: part for part in by_name(explanation).values()}
        label = "|".join(sorted(parts, key=len, reverse=True))
        for sentence in re.split(r"\.\s", str(explanation)):
            verdict, named = None, []
            for low, high, name in re.findall(
                rf"({term})(?: to ({term}))? on|\b({label})\b|(?:has|from) an? ", sentence
            ):
                if not name:
                    verdict = (low, high or low) if low else ()
                elif verdict is not None:
                    named.append(parts[name])
                    assert all(
                        LIMITS[word][0] <= parts[name]["utility"] <= LIMITS[word][1] for word in verdict
                    )
                    checked += 1
            if shares := re.search(r"(?:important|minor)(?: here)? \(([^)]*)\)", sentence):
                told = [int(share) for share in re.findall(r"\d+", shares[1])]
                told *= len(named) if shares[1].endswith("each") else 1
                assert told == pytest.approx([100 * part["importance"] for part in named], abs=0.501)
    assert checked > 50


@pytest.mark.parametrize("strategy", BUILT_IN)
def test_comparisons_are_well_written(model, strategy):
    names = list(model.listed.names)[:26]
    for a, b in zip(names, names[1:] + names[:1], strict=True):
        assert_well_written(str(model.compare(a, b, strategy)), model)


@pytest.mark.parametrize("name", ["declared", "french", "learned"])
def test_empty_cells_drilling_and_own_strategies_are_well_written(name):
    model, random = whyrank.load(EXAMPLES / "siting" / f"{name}.yaml"), np.random.default_rng(0)
    for site in model.listed.names:
        values = {
            key: part["value"] for key, part in by_name(model.explain(site)).items() if not part["parts"]
        }
        gappy = values | dict.fromkeys(random.choice(list(values), 2).tolist())
        strategy = random.choice([*BUILT_IN, *model.spec.strategies])
        assert_well_written(str(model.explain(site, strategy, set=gappy)), model)
        assert_well_written(str(model.explain(site, strategy, concept="economy")), model)
        assert_well_written(str(model.compare(gappy, "Kiln Farm", strategy)), model)
        assert_well_written(str(model.improve(site, score=random.integers(40, 100))), model)


def test_a_value_between_two_terms_is_told_as_such(load):
    model = load(linear([1], "outcomes: {cost: {range: [0, 1], unit: kg}}"))
    below, above = (str(model.explain(case([value]), "brief")).split("\n")[-1] for value in (0.5999, 0.6001))
    assert below.replace("0.5999", "0.6001") == above == "It is average to good on c0 (0.6001)."


def test_declared_crisp_terms_apply_to_the_figures_as_they_are(load):
    terms = (
        "terms: {utility: {weak: [0, 0.3], fine: [0.3, 1]}, importance: {small: [0, 0.25], big: [0.25, 1]}}"
    )
    parts = by_name(load(linear([1, 1, 2, 0.0], terms)).explain(case([0.1 + 0.2, 0.2999, 1, 1])))
    told = [(part["utility_term"], part["importance_term"]) for part in parts.values()]
    assert told == [("fine", "big"), ("weak", "big"), ("fine", "big"), (None, None)]


@pytest.mark.parametrize("count", [5, 60])
def test_built_in_terms_tell_parts_apart_however_many_there_are(count, load):
    parts = by_name(load(linear([1 + 8 * i / count for i in range(count)])).explain(case([0.5] * count)))
    assert {part["importance_term"] for part in parts.values()} == {"minor", "important", "very important"}


def test_what_changes_nothing_has_no_effect(load):
    explanation = load(linear([1, 0])).explain(case([1, 0]))
    assert by_name(explanation)["c1"]["utility"] is None
    assert str(explanation).endswith("C1 has no effect here.")


def test_vetoes_come_first_and_the_merits_are_still_told(siting):
    model = whyrank.load(siting / "declared.yaml")
    first, *rest = str(model.explain("Cold Harbour")).split("\n\n")
    assert first.count("fails the requirement") == 2
    assert "is good on economics" in " ".join(rest)
    barely = model.explain("Old Gravel Works")
    assert "meets the requirements on distance to housing (510 m)" in str(barely)
    assert by_name(barely)["housing"]["utility"] == pytest.approx(310 / 3800)


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("{order: importance}", "c3 c2 c1 c0"),
        ("{order: best, limit: 2}", "c0 c3"),
        ("{order: worst, show: utility is poor}", "c1 c2"),
        ("{order: gain, show: gain > 20%}", "c2"),
        ("{show: importance > 99%}", "c3"),
        ("{view: [c1, c0]}", "c1 c0"),
    ],
)
def test_strategies_choose_and_order(strategy, expected, load):
    model = load(linear([1, 2, 3, 4], f"strategies: {{mine: {strategy}}}"))
    explanation = model.explain(case([1, 0.1, 0.25, 0.9]), "mine")
    assert [part["name"] for part in explanation.variables()["levels"][0]["parts"]] == expected.split()
    assert set(re.findall(r"c\d", str(explanation))) >= set(expected.split())


def test_drilling_tells_importance_against_the_concept(load):
    explanation = load(linear([1, 3, 6], "concepts: {pair: [c0, c1]}")).explain(
        case([0, 1, 1]), concept="pair"
    )
    assert [part["relative_importance"] for part in by_name(explanation).values()] == pytest.approx(
        [0.25, 0.75]
    )
    assert "(75%)" in str(explanation)
    assert "c2" not in str(explanation)


def test_french_agrees(load):
    model = load("""
        language: fr
        alternatives: [{name: A, a: 12345.5, b: 1, c: 0}, {name: B, a: 0, b: 0, c: 0}]
        criteria:
          a: {range: [0, 12345.5], better: higher, label: hauteur, gender: feminine, unit: m}
          b: {range: [0, 1], better: higher, label: eaux, gender: feminine, number: plural}
          c: {range: [0, 1], better: higher, label: humidité, gender: feminine}
        terms: {utility: {très mauvais: [0, 0.5], bon: [0.5, 1]}}
        preference: {weights: {a: 1, b: 1, c: 1}}
    """)
    assert str(model.explain("A", "brief")) == (
        "L’option A obtient 66,7 sur 100, un résultat bon, et se classe au 1er rang sur 2.\n\n"
        "La hauteur (12\u202f345,5\xa0m) et les eaux (1) sont bonnes, mais l’humidité (0) est très mauvaise."
    )


def test_one_block_can_be_replaced(put, load):
    put(
        "mine/report.j2",
        '{% extends "whyrank/report.j2" %}{% block standing %}Note: {{ score|number(1) }}.{% endblock %}',
    )
    text = str(load(linear([1], "templates: mine")).explain(case([0.9])))
    assert text.startswith("Note: 90.\n\nIn its favour")


def test_templates_get_plain_data_only(model):
    def is_plain(value):
        inner = value.values() if type(value) is dict else value if type(value) in (list, tuple) else None
        return (
            type(value) in (str, int, float, bool, type(None)) if inner is None else all(map(is_plain, inner))
        )

    a, b = list(model.listed.names)[-2:]
    assert is_plain(model.explain(a, "detailed").variables())
    assert is_plain(model.compare(a, b).variables())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n{% if %}", "own.j2:2: the template is faulty"),
        ("\n\n{{ scroe }}", "own.j2:3: the template is faulty: 'scroe' is undefined"),
        ("{{ name.__class__.__mro__ }}", "own.j2:1: the template is faulty: access to attribute '__class__'"),
        ('\n{% include "../../pyproject.toml" %}', "own.j2:2: there is no template"),
    ],
)
def test_a_faulty_template_is_told_with_its_line(text, words, load, tmp_path):
    (tmp_path / "own.j2").write_text(text)
    model = load(linear([1], "templates: .\nstrategies: {s: {template: own}}"))
    with pytest.raises(whyrank.WhyrankError, match=re.escape(words)):
        str(model.explain(case([1]), "s"))


def test_a_third_language_needs_no_python(load, tmp_path):
    folder = Path(shutil.copytree(files("whyrank.templates") / "en", tmp_path / "own" / "de"))
    (folder / "words.json").write_text('{"locale": "de", "terms": {"very good": "sehr gut"}}')
    (folder / "brief.j2").write_text(
        "{{ score_text }} Punkte: {{ score_terms|listed }}, {{ ['a', 'b']|listed }}."
    )
    model = load(linear([1], "templates: own\nlanguage: de"))
    assert str(model.explain(case([0.955]), "brief")) == "95,5 Punkte: sehr gut, a und b."


def invented_model(random, language):
    """Any kind of outcome, criteria, rules and strategy, with alternatives that tie, fail and have gaps."""

    def pick(*options):
        return options[random.integers(len(options))]

    names = [
        "price",
        "noise",
        "wheels",
        "area",
        "heat",
        "speed",
        "colour",
        "rank",
        "age",
        "use",
        "size",
        "cut",
    ]
    criteria = {
        name: {"range": [0, 10], "better": pick("higher", "lower"), "unit": pick("", "kg", "%", "€")}
        | {"gender": pick("masculine", "feminine"), "number": pick("singular", "plural", "mass")}
        | {"terms": {"low": [0, 0, 3, 6], "high": [3, 6, 10, 10]}, "fixed": pick("no", "no", "yes")}
        for name in names[: pick(3, 4, 12)]
    }
    rows = [{"name": f"Lot {i}"} | {c: pick(0, 2.5, 4.5, 7, 10) for c in criteria} for i in range(8)]
    rows[1] = rows[0] | {"name": "Twin"}
    rows[2]["price"] = rows[3]["noise"] = rows[3]["wheels"] = ""
    conditions = ["price > 8", "noise is high and not wheels < 5", "not (price is low or wheels in {0, 7})"]
    strategy = {"order": pick("importance", "best", "worst", "gain"), "numbers": pick("yes", "no")}
    model = {
        "language": language,
        "criteria": criteria,
        "alternatives": rows,
        "concepts": {"comfort": ["noise", "body"], "body": ["wheels"]},
        "strategies": {"own": strategy | {"template": pick("brief", "report", "detailed"), "depth": 3}},
    }
    if kind := pick("rules", "inka", "value-units", None, None, None):
        model["outcomes"] = {"kind": {"classes": ["red", "green", "blue"]}}
        rules = [f"if {c} then class is {k}" for c, k in zip(conditions, ["red", "green"], strict=False)]
        examples = [{c: random.integers(11).item() for c in criteria} for _ in range(30)]
        examples = [row | {"kind": ["red", "green", "blue"][row["price"] // 4]} for row in examples]
        declared = {"preference": {"rules": [*rules, "otherwise class is blue"]}}
        return model | (declared if kind == "rules" else {"learn": {"network": kind, "examples": examples}})
    effects = [
        "veto",
        "scale all to 0%",
        "scale comfort to 50%",
        "fade price to 10% as noise goes from 0 to 9",
    ]
    weights = {name: pick(0, 1, 5, 20) for name in criteria} | {"price": 1, "noise": 2}
    outcome = pick({}, {"unit": "$"}, {"better": "lower"}, {"range": [1, 9]}, {"range": [-1, 1]})
    return model | {
        "outcomes": {pick("score", "estimate"): {"range": [0, 100]} | outcome},
        "preference": {"weights": weights, "rules": [f"if {c} then {pick(*effects)}" for c in conditions]},
    }


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("seed", range(16))
def test_any_model_is_well_written(seed, language, load):
    random = np.random.default_rng(seed)
    model = load(json.dumps(invented_model(random, language)))
    names, outcome = list(model.listed.names), model.spec.outcome()
    for position, name in enumerate(names):
        how = {
            "strategy": random.choice([*BUILT_IN, "own", "own", "own"]),
            "concept": random.choice([None, None, "comfort"]),
        }
        how |= {"class_": random.choice([None, *outcome.classes])} if outcome.classes else {}
        told = [model.explain(name, **how), model.compare(name, names[position - 1], **how)]
        if position not in (2, 3):
            goal = {"class_": "green"} if outcome.classes else {"beat": names[position - 1]}
            told.append(model.improve(name, **goal))
        told += [model.similar(name)] if model.spec.learning else []
        for result in told:
            assert_well_written(str(result), model)
    assert "Twin" in model.report(2).render()


def test_a_clamped_value_is_vetoed_and_told_as_it_was_given(load):
    model = load(
        linear([1, 1], rules=["if c0 > 1.5 then veto"], kind="range: [0, 1], better: higher, outside: clamp")
    )
    assert "fails the requirement on c0 (2)" in str(model.explain(case([2, 0.5])))
    allowed = model.explain(case([1.2, 0.5]))
    assert (allowed.to_dict()["score"], by_name(allowed)["c0"]["value"]) == (75, 1.2)
    assert "Its c0 (1.2) lies outside the declared range, and is scored as 1." in str(allowed)
    assert "the same values" not in str(model.compare(case([1.2, 0.5]), case([1, 0.5])))
    assert model.improve(case([2, 0.5]), score=70).to_dict()["changes"] == [
        {"name": "c0", "from": 2, "to": 1}
    ]


def test_only_the_value_that_meets_a_requirement_is_said_to(load):
    text = str(load(linear([1, 0], rules=["if c0 < 0.5 and c1 < 0.5 then veto"])).explain(case([0.1, 0.9])))
    assert "It meets the requirement on c1 (0.9)." in text
    assert "no effect" not in text


def test_a_veto_that_no_legal_value_meets_leaves_an_empty_cell_alone(load):
    figures = load(linear([1, 1], rules=["if c0 < -1 then veto"])).explain(case([None, 1])).to_dict()
    assert (figures["score_range"], figures["requirements"][0]["state"]) == ([50, 100], "met")


def test_equal_figures_round_alike(load):
    assert set(
        re.findall(r"\d+%", str(load(linear([1] * 8)).explain(case(np.linspace(0, 1, 8)), "detailed")))
    ) == {"13%"}


def test_a_trade_off_inside_a_concept_is_told(load):
    model = load(linear([5, 5, 1], "concepts: {pair: [c0, c1]}"))
    assert "Within pair, A gains on c0" in str(model.compare(case([1, 0, 1]), case([0, 1, 0])))


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ({"score": 45.04}, "To reach a score of 45.04, this alternative needs one change"),
        (
            {"score": 80, "set": {"c0": 0.9}},
            "Suppose that, for this alternative, c0 were 0.9 instead of 0.45.",
        ),
        ({"beat": case([1])}, "from 45 to 100. That would only draw level."),
        ({"beat": case([None])}, "overtake B (at best 100)"),
    ],
)
def test_an_improvement_tells_its_goal_truly(goal, words, load):
    assert words in str(load(linear([1])).improve(case([0.45]), **goal))


def test_one_that_is_ruled_out_never_comes_first(load):
    rows = "alternatives: [{name: P, c0: 1}, {name: R, c0: 0}]"
    report = load(linear([1], rows, ["if c0 > 0.5 then veto"])).report()
    assert [line["name"] for line in report.ranking] == ["R", "P"]
    assert str(report.margin).startswith("P is ruled out, and R has the worst score too.")
