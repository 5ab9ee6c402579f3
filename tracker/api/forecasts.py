"""Everyone's own forecast on a hypothesis."""

from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import Field

from tracker.actions import forecasts as actions
from tracker.actions.journal import Written
from tracker.api.routing import By, ListOf, Request, Routes, Warned
from tracker.method.roles import Power
from tracker.queries.forecasts import Forecasts, awaited_forecasters
from tracker.queries.hypotheses import get_hypothesis
from tracker.queries.lookup import LongPaging, page_of_list
from tracker.queries.shapes import Shape

routes = Routes("Forecasts")


class GiveForecast(actions.NewForecast, By): ...


class RequestForecasts(actions.ForecastRequest, By): ...


class Forecast(Shape):
    created_by: str
    probability: float
    rationale: str | None
    created_at: datetime


class WrittenForecast(Warned, Forecast):
    id: UUID
    hypothesis_id: UUID


class LatestForecast(Forecast):
    opening: float | None = Field(description="Null if their first came after testing began.")


class Awaited(Shape):
    awaited: list[str] = Field(description="Those who were asked, and have yet to answer.")


class ForecastList(Awaited, ListOf[LatestForecast]):
    pooled: float | None = Field(description="The geometric mean of the odds.")
    spread: float | None
    is_disagreement: bool
    hidden: bool = Field(description="A blind round hides them until this key's own is in.")
    forecasters: list[str] = Field(description="Who has given one, hidden or not.")


class WrittenForecastRequest(Warned, Awaited): ...


@routes.post("/hypotheses/{id}/forecasts", WrittenForecast, needs=Power.COMMENT)
def give_forecast(request: Request, id: str, body: GiveForecast) -> Any:
    """Your own probability, which you are scored on. The hypothesis's confidence stays."""
    return actions.give_forecast(request.auth.named(body.created_by), id, body)


@routes.get("/hypotheses/{id}/forecasts", ForecastList)
def list_forecasts(request: Request, id: str, query: Query[LongPaging]) -> Any:
    """Each participant's latest. A blind round opens to a key once its label's or owner's is in."""
    found = Forecasts(get_hypothesis(request.auth.workspace, id), request.auth)
    beside = ("pooled", "spread", "is_disagreement", "hidden", "forecasters", "awaited")
    return vars(page_of_list(found.items, query)) | {name: getattr(found, name) for name in beside}


@routes.post("/hypotheses/{id}/forecast-requests", WrittenForecastRequest)
def request_forecasts(request: Request, id: str, body: RequestForecasts) -> Any:
    """Each one who is named hears of it, and the request clears when they answer."""
    asked, warnings = actions.request_forecasts(request.auth.named(body.created_by), id, body)
    return Written({"awaited": awaited_forecasters(asked)}, warnings)
