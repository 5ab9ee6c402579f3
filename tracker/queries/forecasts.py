"""Everyone's forecasts on a hypothesis, as far as a blind round lets one reader see them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from uuid import UUID

from tracker.access.actor import Actor
from tracker.method import forecasts, ledger
from tracker.method.events.hypotheses import ConfidenceChanged
from tracker.method.ledger import Ledger, Logged
from tracker.method.lifecycle import BEFORE_TESTING
from tracker.models import Forecast, Hypothesis
from tracker.queries.history import history_of

_REASONS_SHOWN = 4


def _own_names(reader: Actor) -> set[str]:
    """A key may write under any name, so only its label and its owner count as its own."""
    if reader.key:
        return set(filter(None, (reader.key.label, reader.key.owner_name)))
    return {reader.name}


def is_hidden_from(reader: Actor, hypothesis: Hypothesis) -> bool:
    given = hypothesis.ledger.get("forecasters", ())
    return hypothesis.is_in_blind_round and _own_names(reader).isdisjoint(given)


def hidden_from(reader: Actor) -> list[UUID]:
    """The hypotheses whose forecasts `reader` may not see."""
    rounds = reader.workspace.hypothesis_set.filter(blind_forecasts=True, status__in=BEFORE_TESTING)
    return [each.id for each in rounds if is_hidden_from(reader, each)]


def awaited_forecasters(hypothesis: Hypothesis) -> list[str]:
    return hypothesis.ledger.get("awaited", []) if hypothesis.is_open else []


def outdated_forecasters(hypothesis: Hypothesis, but: str) -> list[str]:
    """Those who gave a forecast, apart from the confidence, on an earlier wording."""
    outdated = set(hypothesis.ledger.get("outdated", ())) - {but}
    given = Forecast.objects.filter(hypothesis=hypothesis, created_by__in=outdated)
    return sorted(set(given.values_list("created_by", flat=True)))


def own_latest_forecast(hypothesis: Hypothesis, name: str) -> Forecast | None:
    own = Forecast.objects.filter(hypothesis=hypothesis, created_by=name)
    return own.order_by("created_at", "id").last()


@dataclass
class Step:
    created_at: datetime
    probability: float
    cause: str
    rationale: str | None


@dataclass
class Line:
    """One participant's forecasts, oldest first."""

    created_by: str
    steps: list[Step]
    opening: float | None

    @property
    def probability(self) -> float:
        return self.steps[-1].probability

    @property
    def rationale(self) -> str | None:
        return self.steps[-1].rationale

    @property
    def earlier_reasons(self) -> list[Step]:
        """Of the steps before the latest that gave one: the first, and the last few."""
        reasoned = [step for step in self.steps[:-1] if step.rationale]
        return reasoned[:1] + reasoned[1:][-_REASONS_SHOWN:]

    @property
    def created_at(self) -> datetime:
        return self.steps[-1].created_at


def _rationale(entry: Logged, cause: str) -> str | None:
    is_typed = isinstance(entry.payload, ConfidenceChanged) and cause == "stated"
    return entry.payload.remark() if is_typed else entry.rationale


def _lines(history: list[Logged]) -> list[Line]:
    steps, state = defaultdict(list), Ledger()
    for entry in history:
        if move := ledger.move_in(state, entry):
            step = Step(entry.at, move.probability, move.cause, _rationale(entry, move.cause))
            steps[move.forecaster].append(step)
        state = ledger.advance(state, entry)
    return [
        Line(name, steps[name], each["opening"]["probability"] if each["opening"] else None)
        for name, each in state.get("forecasters", {}).items()
    ]


@dataclass
class Forecasts:
    hypothesis: Hypothesis
    reader: Actor
    # Where it is at hand already.
    history: list[Logged] | None = None

    @cached_property
    def hidden(self) -> bool:
        return is_hidden_from(self.reader, self.hypothesis)

    @cached_property
    def items(self) -> list[Line]:
        """In the order in which they first forecast."""
        return [] if self.hidden else _lines(self.history or history_of(self.hypothesis))

    @property
    def forecasters(self) -> list[str]:
        """Who has given one is never hidden."""
        return sorted(self.hypothesis.ledger.get("forecasters", ()))

    @property
    def awaited(self) -> list[str]:
        return awaited_forecasters(self.hypothesis)

    @property
    def own(self) -> Line | None:
        return next((each for each in self.items if each.created_by == self.reader.name), None)

    @property
    def is_own_opening_fixed(self) -> bool:
        if self.own is None or self.own.opening is None:
            return False
        return not ledger.moves_opening(self.hypothesis.ledger, self.reader.name)

    @property
    def _latest(self) -> list[float]:
        return [each.probability for each in self.items]

    @property
    def pooled(self) -> float | None:
        return forecasts.pooled(self._latest)

    @property
    def spread(self) -> float | None:
        return forecasts.spread(self._latest)

    @property
    def is_disagreement(self) -> bool:
        return forecasts.is_disagreement(self._latest)
