"""Alerts from monitors and pagers."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Query
from pydantic import BaseModel, Field

from tracker.access.actor import Actor
from tracker.access.keys import acting_with
from tracker.access.secrets import unseal
from tracker.actions.alerts import Outcome, Received
from tracker.actions.journal import Written
from tracker.api.routing import ApiKey, Request, Routes, Warned
from tracker.investigator.alerts import receive
from tracker.method import fields
from tracker.method.alert_bodies import AlertGroup, PagerDutyMessage, is_signed_by_pagerduty
from tracker.method.alerts import OnAlert
from tracker.method.errors import TooManyRequests, Unauthenticated, Unavailable
from tracker.method.hints import Notice
from tracker.queries.alerts import pagerduty_of
from tracker.queries.shapes import PageUrl

routes = Routes("Alerts and webhooks")


class AlertQuery(BaseModel):
    channel: fields.OptionalChannel = Field(None, description="For an investigation that it opens.")


class ReceivedAlert(Warned):
    outcome: Outcome
    investigation_id: UUID | None = None
    url: PageUrl | None = None
    started: OnAlert | None = Field(None, description="What began by itself when it opened.")


class MonitorKey(ApiKey):
    def authenticate(self, request: HttpRequest, key: str | None) -> Actor:
        try:
            return super().authenticate(request, key)
        except TooManyRequests as refusal:
            # Alertmanager tries again after a 503, and never after a 429.
            raise Unavailable(refusal.message, refusal.retry_after) from None


class PagerDutySignature(ApiKey):
    param_name = "X-PagerDuty-Signature"

    def authenticate(self, request: HttpRequest, key: str | None) -> Actor:
        assert request.resolver_match
        slug = request.resolver_match.kwargs["workspace"]
        connection = pagerduty_of(slug) if slug.isprintable() else None
        secret = connection and unseal(connection.sealed_secret)
        if not (connection and secret and is_signed_by_pagerduty(request.body, key or "", secret)):
            raise Unauthenticated(
                "The signature doesn’t match. A workspace admin enters PagerDuty’s signing "
                "secret in Settings, under Alerts."
            )
        actor = acting_with(connection.key)
        actor.require(self.needs)
        return actor


def _answer(received: Received) -> Any:
    outcome, alert = received
    if alert is None:
        return {"outcome": outcome}
    why_not = alert.not_started_reason if outcome == Outcome.OPENED else None
    answer = {
        "outcome": outcome,
        "investigation_id": alert.investigation_id,
        "url": alert.investigation.page_path,
        "started": alert.started,
    }
    return Written(answer, [Notice(code="not_started", message=why_not)] if why_not else [])


@routes.post("/alerts", ReceivedAlert, status=200, replays=False, door=MonitorKey)
def receive_alerts(request: Request, body: AlertGroup, query: Query[AlertQuery]) -> Any:
    """For Alertmanager's and Grafana's webhooks. A firing group opens one investigation."""
    return _answer(receive(request.auth, body.report(), query.channel))


@routes.post(
    "/alerts/pagerduty/{workspace}",
    ReceivedAlert,
    status=200,
    replays=False,
    door=PagerDutySignature,
)
def receive_incident(
    request: Request, workspace: str, body: PagerDutyMessage, query: Query[AlertQuery]
) -> Any:
    """For PagerDuty's v3 webhooks, which are signed and carry no key."""
    report = body.report()
    return _answer(
        receive(request.auth, report, query.channel) if report else Received(Outcome.IGNORED)
    )
