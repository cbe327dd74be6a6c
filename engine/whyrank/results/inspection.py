"""A value-unit network opened up: its bands, their signatures and features, and its rules."""

from dataclasses import dataclass

from whyrank.arrays import Floats, Ints
from whyrank.spec import Outcome
from whyrank.spec.rules import And, ClassRule, Condition

MARGIN = 0.005  # activity this near a band prints as its edge does


@dataclass(frozen=True)
class Feature:
    """Every example in the band meets `then`; with a `given`, every one that meets that.

    Each tests one criterion. A distinctive feature rules out examples of other bands that the
    features before it let in, and tests only criteria that the unit depends on.
    """

    then: Condition
    given: Condition | None
    distinctive: bool


@dataclass(frozen=True)
class Band:
    label: str
    low: float
    high: float
    count: int
    class_counts: tuple[int, ...]  # by declared class
    smear: bool
    features: tuple[Feature, ...]


@dataclass(frozen=True)
class Detection:
    """The examples that take a unit's activity above `level`, near the middle of its range."""

    columns: tuple[int, ...]  # the criteria that move the unit most, most first
    level: float
    count: int
    class_: int  # their commonest
    share: float  # of them, that have that class
    condition: And  # true of all of them; ALWAYS where they have nothing in common
    exact: bool  # whether it is true of no other example


@dataclass(frozen=True)
class Unit:
    bands: tuple[Band, ...]  # by rising activity
    detects: Detection | None  # None for a silent unit, whose examples all lie in one narrow band

    def band(self, activity: float) -> Band | None:
        """None where the activity falls between bands, or beyond them."""
        return next((b for b in self.bands if b.low - MARGIN <= activity <= b.high + MARGIN), None)


@dataclass(frozen=True)
class Signature:
    """The examples that fall in the same band of every unit."""

    bands: tuple[str, ...]  # such as ("0-C", "1-A")
    class_: int  # the commonest that they were given
    count: int
    share: float  # of all examples
    purity: float  # the share of them that were given that class


@dataclass(frozen=True, eq=False)
class Inspection:
    outcome: Outcome
    classes: Ints  # as given to the examples
    activity: Floats  # examples by hidden units
    units: tuple[Unit, ...]
    signatures: tuple[Signature, ...]  # most frequent first
    rules: tuple[ClassRule, ...]  # the first that holds wins, and the last always holds
    coverage: tuple[int, ...]  # how many examples each rule decides
    fidelity_examples: float  # the share on which rules and network agree
    fidelity_nearby: float  # the same, on rows with one criterion redrawn that extraction never saw
    accuracy: float  # of the rules, against the classes given

    def bands_of(self, activity: Floats) -> tuple[str | None, ...]:
        """The bands of one case, such as "0-C". None where a unit's activity lies in no band."""
        bands = (unit.band(level) for unit, level in zip(self.units, activity, strict=True))
        return tuple(f"{i}-{band.label}" if band else None for i, band in enumerate(bands))


@dataclass(frozen=True)
class Wiretap:
    """What the hidden units and the extracted rules make of one alternative."""

    bands: tuple[str | None, ...]
    position: int  # of the rule that covers it. Its class need not be the network's
    rule: ClassRule
    coverage: int  # how many examples that rule decides
