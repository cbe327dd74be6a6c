"""Where an outcome's scores or classes come from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from whyrank.spec.rules import ClassRule, Scaling
from whyrank.spec.sources import Source


@dataclass(frozen=True)
class Weights:
    """A weighted mean of utilities, which the rules scale."""

    weights: Mapping[str, float]  # by criterion, on any scale
    rules: tuple[Scaling, ...] = ()


@dataclass(frozen=True)
class ClassRules:
    """The first rule that holds gives the class, and the last always holds."""

    rules: tuple[ClassRule, ...]


@dataclass(frozen=True)
class PaperInka:
    """The settings of the plain algorithm in Främling and Graillot's Figure 1."""

    d2: float
    min_distance: float = 0.0  # the paper's c
    error_goal: float = 0.0005  # RMSE, as a share of the outcome's range
    prune: bool = False


@dataclass(frozen=True)
class Learning:
    """A network, trained on examples."""

    rules: ClassVar[tuple[()]] = ()
    network: Literal["inka", "value-units"] = "inka"
    examples: Source = Source()
    seed: int = 0
    paper_inka: PaperInka | None = None  # without it, INKA tunes itself
    max_neurons: int | None = None
    hidden: int | None = None  # value units; without it, 4 or as many more as help
    paper_regime: bool = False  # train value units as Dawson and Medler did


@dataclass(frozen=True)
class External:
    """The file declares no preference, and a fitted estimator or a function gives the scores."""

    rules: ClassVar[tuple[()]] = ()


Preference = Weights | ClassRules | Learning | External
