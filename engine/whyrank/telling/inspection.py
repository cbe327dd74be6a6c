"""A value-unit network opened up: its bands, their signatures and features, and its rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from whyrank.arrays import Floats, Ints
from whyrank.predictors.protocols import HasHiddenUnits
from whyrank.spec import Outcome
from whyrank.spec.rules import ALWAYS, And, ClassRule, Condition, tests
from whyrank.tables.table import Table
from whyrank.telling import layout, pages
from whyrank.telling.rules import worded_condition, worded_rule
from whyrank.telling.told import Told
from whyrank.telling.voice import Data, Voice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from whyrank.analysis.rule_extraction import inspection as analysis
    from whyrank.analysis.rule_extraction.bands import Band, Unit

SIGNATURES, FEATURES = 20, 6  # the most that the prose tells


def inspected(voice: Voice, outcome: Outcome, network: Any, examples: Table, faithful: bool) -> "Inspection":
    from whyrank.analysis.rule_extraction.inspection import inspect

    spec, classes = voice.spec, examples.targets[outcome.name].astype(np.intp)
    seed = spec.learning.seed if spec.learning else 0
    found = inspect(network, spec.criteria, outcome, examples.rows, classes, faithful=faithful, seed=seed)
    return Inspection(voice, outcome, network, classes, found)


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Told):
    voice: Voice
    outcome: Outcome
    network: HasHiddenUnits
    classes: Ints  # as given to the examples
    found: "analysis.Inspection"

    def text(self, condition: Condition) -> str:
        from whyrank.language.writing import condition_text

        return condition_text(condition, self.voice.spec.criteria)

    def rule(self, rule: ClassRule) -> Data:
        """With one condition for each criterion that it tests."""
        parts = rule.condition.conditions if isinstance(rule.condition, And) else (rule.condition,)
        columns = [tests(part)[0].column for part in parts]
        conditions = (
            And(tuple(p for p, c in zip(parts, columns, strict=True) if c == column))
            for column in dict.fromkeys(columns)
        )
        return {"conditions": [self.text(c) for c in conditions], "class": self.outcome.classes[rule.class_]}

    def of_case(self, row: Floats) -> Data:
        if np.isnan(row).any():
            return {"bands": None, "rule": None}
        row = self.voice.spec.clamped(row)
        position = self.found.rule_of(row)
        bands = self.found.bands_of(self.network.activity(row[None])[0])
        return {"bands": list(bands), "rule": self.rule(self.found.rules[position]) | {"position": position}}

    def worded_rule(self, position: int) -> Data:
        rule = worded_rule(self.voice, self.found.rules[position], outcome=self.outcome)
        return rule | {"count": self.found.coverage[position]}

    def to_dict(self) -> Data:
        found, classes = self.found, self.outcome.classes

        def band(band: "Band") -> Data:
            return {
                "label": band.label,
                "low": band.low,
                "high": band.high,
                "count": band.count,
                "classes": dict(zip(classes, band.class_counts, strict=True)),
                "smear": band.smear,
                "features": [
                    f"if {self.text(f.given)} then {self.text(f.then)}" if f.given else self.text(f.then)
                    for f in band.features
                ],
            }

        return {
            "outcome": self.outcome.name,
            "units": [{"bands": [band(each) for each in unit.bands]} for unit in found.units],
            "signatures": [
                {
                    "bands": list(s.bands),
                    "class": classes[s.class_],
                    "count": s.count,
                    "share": s.share,
                    "purity": s.purity,
                }
                for s in found.signatures
            ],
            "rules": [
                self.rule(rule) | {"count": count}
                for rule, count in zip(found.rules, found.coverage, strict=True)
            ],
            "fidelity": {"examples": found.fidelity_examples, "nearby": found.fidelity_nearby},
            "accuracy": found.accuracy,
        }

    def records(self) -> dict[str, Sequence[Any]]:
        bands = [
            {"unit": i} | band for i, unit in enumerate(self.to_dict()["units"]) for band in unit["bands"]
        ]
        return {
            key: [band[key] for band in bands] for key in ("unit", "label", "low", "high", "count", "smear")
        }

    def unit(self, unit: "Unit") -> Data:
        voice, outcome, detects = self.voice, self.outcome, unit.detects
        bands = [
            {
                "label": band.label,
                "low": band.low,
                "high": band.high,
                "count": band.count,
                "smear": band.smear,
                "classes": [
                    {"class": voice.class_(outcome, position), "count": count}
                    for position, count in enumerate(band.class_counts)
                    if count
                ],
                "features": [
                    {
                        "then": worded_condition(voice, f.then),
                        "given": f.given and worded_condition(voice, f.given),
                        "distinctive": f.distinctive,
                    }
                    for f in band.features[: max(FEATURES, sum(f.distinctive for f in band.features))]
                ],
            }
            for band in unit.bands
        ]
        detection = detects and {
            "criteria": [voice.noun(voice.spec.criteria[column].name) for column in detects.columns],
            "level": detects.level,
            "count": detects.count,
            "class": voice.class_(outcome, detects.class_),
            "share": detects.share,
            "condition": None if detects.condition == ALWAYS else worded_condition(voice, detects.condition),
            "exact": detects.exact,
        }
        return {"bands": bands, "detects": detection}

    def html(self, figures: bool) -> Markup:
        plot = (
            pages.show(self.voice, "figure", pages.embedded(self.plot()), "density_key")
            if figures
            else Markup()
        )
        return plot + super().html(figures)

    def plot(self) -> "Figure":
        """The jittered density plot of each hidden unit, with its bands lettered and the classes coloured."""
        from whyrank.telling import plots

        return plots.density(self.voice, self.outcome, self.found, self.classes)

    def blocks(self) -> Sequence[layout.Block]:
        voice, language, found = self.voice, self.voice.language, self.found
        shown = found.signatures[:SIGNATURES]
        columns = [
            [f"[{', '.join(signature.bands)}]" for signature in shown],
            [voice.class_(self.outcome, signature.class_) or "" for signature in shown],
            [language.number(signature.count) for signature in shown],
            [language.percent(signature.share, strict=True) for signature in shown],
            [language.percent(signature.purity, strict=True) for signature in shown],
        ]
        header = [language.label(key) for key in ("signature", "class", "examples", "share", "purity")]
        variables = {
            "examples": len(self.classes),
            "units": [self.unit(unit) for unit in found.units],
            "signatures": len(found.signatures),
            "shown": len(shown),
            "rules": [self.worded_rule(position) for position in range(len(found.rules))],
            "fidelity": {"examples": found.fidelity_examples, "nearby": found.fidelity_nearby},
            "accuracy": found.accuracy,
        }
        blocks: list[layout.Block] = []
        for block in voice.say("inspect", variables):
            blocks += (
                [block, layout.Grid(header, columns, "<<>>>")] if block.about == "signatures" else [block]
            )
        return blocks
