"""Seeded random models, for tests of what is said about them."""

NAMES = ["price", "noise", "wheels", "area", "heat", "speed", "colour", "load", "age", "use", "size", "grip"]


def invented_model(random, language):
    """Any kind of outcome, criteria, rules and strategy, with alternatives that tie, fail and have gaps."""

    def pick(*options):
        return options[random.integers(len(options))]

    criteria = {
        name: {"range": [0, 10], "better": pick("higher", "lower"), "unit": pick("", "kg", "%", "€")}
        | {"gender": pick("masculine", "feminine"), "number": pick("singular", "plural", "mass")}
        | {"terms": {"low": [0, 0, 3, 6], "high": [3, 6, 10, 10]}, "fixed": pick("no", "no", "yes")}
        for name in NAMES[: pick(3, 4, 12)]
    }
    rows = [{"name": f"Lot {i}"} | {c: pick(0, 2.5, 4.5, 7, 10) for c in criteria} for i in range(8)]
    rows[1] = rows[0] | {"name": "Twin"}
    rows[2]["price"] = rows[3]["noise"] = rows[3]["wheels"] = ""
    rows[4]["noise"] = "2..6"
    conditions = ["price > 8", "noise is high and not wheels < 5", "not (price is low or wheels in {0, 7})"]
    strategy = {
        "order": pick("importance", "best", "worst", "won", "lost", "gain"),
        "numbers": pick("yes", "no"),
    }
    model = {
        "language": language,
        "criteria": criteria,
        "alternatives": rows,
        "concepts": {"comfort": ["noise", "body"], "body": ["wheels"]},
        "strategies": {"own": strategy | {"template": pick("brief", "report", "detailed"), "depth": 3}},
    }
    if kind := pick("rules", "inka", "value-units", None, None, None):
        model["outcomes"] = {"kind": {pick("classes", "levels"): ["red", "green", "blue"]}}
        rules = [f"if {c} then class is {k}" for c, k in zip(conditions, ["red", "green"], strict=False)]
        examples = [{c: random.integers(11).item() for c in criteria} for _ in range(30)]
        examples = [row | {"kind": ["red", "green", "blue"][row["price"] // 4]} for row in examples]
        for criterion in criteria.values() if kind == "value-units" else ():
            criterion["better"] = "none"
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


def invented_weights(random):
    """A weighted model three levels deep, with narrow curves and rules, and whole rows."""
    names = NAMES[: random.integers(7, 13)]
    criteria = {
        name: {"range": [0, 100], "unit": "kg", "better": ["higher", "lower"][random.integers(2)]}
        for name in names
    }
    criteria["load" if "load" in names else "colour"] |= {"better": "higher", "curve": {0: 0.6, 100: 1}}
    rules = ["if price > 80 then scale comfort to 50%", "if heat < 5 then veto"]
    return {
        "criteria": criteria,
        "concepts": {"body": names[2:4], "comfort": [names[1], "body"], "running": names[4:6]},
        "preference": {"weights": {name: int(random.integers(1, 30)) for name in names}, "rules": rules},
        "alternatives": [
            {"name": f"Lot {letter}"} | {name: round(random.uniform(0, 100), 1) for name in names}
            for letter in "ABCDEFGH"
        ],
    }
