"""What a page has chosen to look at, from its address: an outcome, alternatives, and supposed values."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from whyrank.errors import WhyrankError
from whyrank.model import Model
from whyrank.render.views.firmness import FirmnessView
from whyrank.render.views.ranking import RankingView
from whyrank.spec import Outcome
from whyrank.spec.strategies import BUILT_IN
from whyrank.tables.alternatives import Alternative
from whyrank.workbench.session import Session

SUPPOSED = "set."  # before a criterion's name


@dataclass(frozen=True)
class Selection:
    """A choice that the model no longer offers gives way to the default."""

    session: Session
    model: Model
    query: Mapping[str, str]

    @cached_property
    def outcome(self) -> Outcome:
        outcomes = self.model.spec.outcomes
        return next(
            (outcome for outcome in outcomes if outcome.name == self.query.get("outcome")), outcomes[0]
        )

    @property
    def class_(self) -> str | None:
        """That to rank by, where the classes have no order."""
        classes = () if self.outcome.ordered else self.outcome.classes
        return self.query["class"] if self.query.get("class") in classes else classes[-1] if classes else None

    @property
    def about(self) -> dict[str, Any]:
        return {"outcome": self.outcome.name, "class_": self.class_}

    @property
    def asked(self) -> dict[str, Any]:
        """As `about`, but an alternative's own class is explained unless another was chosen."""
        return self.about | ({} if self.query.get("class") else {"class_": None})

    @property
    def strategy(self) -> str:
        name = self.query.get("strategy", "")
        return name if name in BUILT_IN or name in self.model.spec.strategies else "report"

    @cached_property
    def ranking(self) -> RankingView:
        return self.model.rank(**self.about)

    def names(self, count: int) -> list[str]:
        """Of the best so many."""
        return [self.ranking.result.table.names[row] for row in self.ranking.top(count).order.tolist()]

    @property
    def name(self) -> str:
        return self.query.get("name") or self.names(1)[0]

    @property
    def best_other(self) -> str:
        table = self.ranking.result.table
        own = table.names[table.find(self.name)]
        if not (others := [name for name in self.names(2) if name != own]):
            raise WhyrankError(self.model.lexicon.language.label("wb_alone"))
        return others[0]

    @property
    def rival(self) -> str:
        return self.query.get("rival") or self.best_other

    @property
    def typed(self) -> dict[str, str]:
        """The values supposed, by criterion."""
        typed = {c.name: self.query.get(SUPPOSED + c.name, "").strip() for c in self.model.spec.criteria}
        return {name: value for name, value in typed.items() if value}

    @cached_property
    def refused(self) -> dict[str, str]:
        """Those that cannot be supposed, each with the reason."""
        reasons, alternative = {}, Alternative.at(self.ranking.result.table, 0)
        for name, value in self.typed.items():
            try:
                alternative.supposing({name: value}, self.model.spec)
            except WhyrankError as error:
                reasons[name] = str(error).removeprefix(f"{name}: ")
        return reasons

    @property
    def changes(self) -> dict[str, str]:
        return {name: value for name, value in self.typed.items() if name not in self.refused}

    def firmness(self) -> FirmnessView:
        cache = self.session.cache  # of this model, whichever the session has when the work ends
        if self._key not in cache:
            with self.session.unlocked():
                cache[self._key] = self.model.firmness(outcome=self.outcome.name)
        return cache[self._key]

    def firmness_if_known(self) -> FirmnessView | None:
        """It takes longer than a ranking, so a slider does not wait for it."""
        return self.session.cache.get(self._key)

    @property
    def _key(self) -> tuple[str, str]:
        return "firmness", self.outcome.name
