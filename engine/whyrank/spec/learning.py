"""What network to learn, and how."""

from dataclasses import dataclass
from typing import Literal

from whyrank.spec.sources import Source


@dataclass(frozen=True)
class PaperInka:
    """The settings of the plain algorithm in Främling and Graillot's Figure 1."""

    d2: float
    min_distance: float = 0.0  # the paper's c
    error_goal: float = 0.0005  # RMSE, as a share of the outcome's range
    prune: bool = False


@dataclass(frozen=True)
class Learning:
    network: Literal["inka", "value-units"] = "inka"
    examples: Source = Source()
    seed: int = 0
    paper_inka: PaperInka | None = None  # without it, INKA tunes itself
    max_neurons: int | None = None
    hidden: int | None = None  # value units; without it, 4 or as many more as help
    paper_regime: bool = False  # train value units as Dawson and Medler did
