"""Every fault of a model, its tables and its templates, as data."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from whyrank.errors import Notice, WhyrankError
from whyrank.language.faults import Fault, ModelError, Place
from whyrank.loading import untrained
from whyrank.model import Model
from whyrank.spec import Weights


@dataclass(frozen=True, eq=False)
class Checked:
    model: Model | None  # untrained; None where there is a fault
    faults: tuple[Fault, ...]
    notices: tuple[Fault, ...]  # what is legal, but seldom meant
    error: WhyrankError | None = None  # the faults, as `load` would raise them

    @property
    def weights(self) -> dict[str, dict[str, float]]:
        """By outcome with declared weights: the share of all weight that each criterion ends up with."""
        outcomes = self.model.spec.outcomes if self.model else ()
        return {o.name: o.preference.shares for o in outcomes if isinstance(o.preference, Weights)}

    def to_dict(self) -> dict[str, Any]:
        faults, notices = ([each.to_dict() for each in some] for some in (self.faults, self.notices))
        return {"faults": faults, "notices": notices, "weights": self.weights}


def check(
    path: str | PathLike[str],
    predictor: Any = None,
    *,
    text: str | None = None,
    alternatives: Any = None,
    templates: str | PathLike[str] | None = None,
) -> Checked:
    """Find the faults that `load` would raise, and those of the templates, without training.

    text: what to check in place of the file's content, as an editor holds it. The other parameters are
        those of `load`.
    """
    whole = Place(Path(path))
    try:
        with warnings.catch_warnings(record=True, action="always", category=Notice) as caught:
            model = untrained(path, predictor, alternatives=alternatives, templates=templates, text=text)
            _ = [
                table.names[:1] for table in (model.alternatives, model.examples) if table
            ]  # twins are noticed
        model.lexicon.renderer.check(model.spec.templates)
    except ModelError as error:
        return Checked(None, error.faults, (), error)
    except WhyrankError as error:
        return Checked(None, (Fault(whole, str(error).removeprefix(f"{path}: ")),), (), error)
    said = [*(str(each.message) for each in caught if each.category is Notice), *_lacking(model)]
    assert model.declaration
    return Checked(
        model, (), (*model.declaration.notices, *(Fault(whole, each) for each in dict.fromkeys(said)))
    )


def _lacking(model: Model) -> Iterator[str]:
    if model.spec.learning and not (model.choices or (model.examples and len(model.examples.complete.rows))):
        yield "It has no examples yet. `whyrank teach` asks for some."
    elif not (model.spec.learning or model.predictors):
        yield "It has neither `preference` nor `learn`, so it needs a predictor to give scores."
