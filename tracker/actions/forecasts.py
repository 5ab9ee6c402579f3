"""Giving a forecast of one's own, and asking others for theirs."""

from typing import Annotated

from pydantic import BaseModel, Field

from tracker.access.actor import Actor
from tracker.actions.confidence import record_forecast
from tracker.actions.hypotheses import edit_fields
from tracker.actions.journal import Journal, Written
from tracker.actions.writing import writing
from tracker.method import fields, ledger, lifecycle, limits
from tracker.method.errors import Conflict, InvalidField
from tracker.method.events.forecasts import ForecastRequested
from tracker.method.hints import Notice
from tracker.method.roles import Power
from tracker.models import Forecast, Hypothesis
from tracker.queries.forecasts import awaited_forecasters, own_latest_forecast
from tracker.queries.lookup import Id
from tracker.queries.participants import get_reachable

MOST_ASKED = 100


class NewForecast(BaseModel):
    probability: fields.Probability
    rationale: fields.OptionalText = None


class ForecastRequest(BaseModel):
    forecasters: Annotated[list[fields.Name], Field(min_length=1, max_length=MOST_ASKED)]
    note: fields.OptionalText = None
    blind: bool = Field(False, description="Also turn `blind_forecasts` on.")


def _lock_open(journal: Journal, hypothesis_id: Id) -> Hypothesis:
    hypothesis = journal.lock(hypothesis_id)
    lifecycle.check_not_archived(hypothesis.is_archived)
    lifecycle.check_open(hypothesis.status)
    return hypothesis


def give_forecast(actor: Actor, hypothesis_id: Id, new: NewForecast) -> Written[Forecast]:
    with writing(actor, Power.COMMENT) as journal:
        hypothesis = _lock_open(journal, hypothesis_id)
        latest = ledger.latest(hypothesis.ledger)
        if actor.name not in latest and len(latest) >= limits.FORECASTERS:
            raise Conflict(f"A hypothesis takes forecasts from at most {limits.FORECASTERS} names.")
        # A double click. A program in a blind round could use this to guess another's number.
        if actor.is_person and latest.get(actor.name) == new.probability:
            earlier = own_latest_forecast(hypothesis, actor.name)
            is_repeat = earlier and dict(new).items() <= vars(earlier).items()
            if earlier and is_repeat and actor.name not in awaited_forecasters(hypothesis):
                return journal.written(earlier)
        forecast = record_forecast(journal, hypothesis, new.probability, new.rationale)
        if hypothesis.ledger["forecasters"][actor.name]["opening"] is None:
            message = (
                "Testing had begun, or evidence was in, so this is scored as a last forecast, "
                "not an opening one."
            )
            journal.warnings.append(Notice(code="too_late_to_open", message=message))
        return journal.written(forecast)


def request_forecasts(actor: Actor, hypothesis_id: Id, new: ForecastRequest) -> Written[Hypothesis]:
    with writing(actor) as journal:
        hypothesis = _lock_open(journal, hypothesis_id)
        names = {
            get_reachable(actor.workspace, each, "forecasters").name for each in new.forecasters
        }
        if actor.name in names:
            raise InvalidField("forecasters", "Ask others. Your own forecast needs no request.")
        if new.blind:
            edit_fields(journal, hypothesis, {"blind_forecasts": True})
        if not new.note:
            names -= set(awaited_forecasters(hypothesis))
        if names:
            journal.record(ForecastRequested(forecasters=sorted(names), note=new.note), hypothesis)
        else:
            journal.warnings.append(
                Notice(code="already_asked", message="They were asked already.")
            )
        return journal.written(hypothesis)
