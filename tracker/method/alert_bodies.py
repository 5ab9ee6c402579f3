"""The webhook bodies of Alertmanager, Grafana and PagerDuty, each read as a `Report`."""

import hashlib
import hmac
import json
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tracker.method.alerts import Report
from tracker.method.secrets import masked
from tracker.method.times import as_instant, parse_moment
from tracker.method.wording import one_line


def _as_words(value: Any) -> Any:
    """Nobody reads a warning here, and a refused alert is lost, so its text is made safe."""
    text = "" if value is None else str(value) if isinstance(value, int | float) else value
    return masked(text) if isinstance(text, str) else text


def _as_time(value: Any) -> Any:
    """Go writes a time that is not set as one in the year 1."""
    is_unset = not value or (isinstance(value, str) and value.startswith("0001-"))
    return None if is_unset else as_instant(parse_moment(value), UTC)


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


Words = Annotated[str, BeforeValidator(_as_words)]
Labels = Annotated[dict[Words, Words], BeforeValidator(lambda value: value or {})]
Time = Annotated[datetime | None, BeforeValidator(_as_time)]
Status = Literal["firing", "resolved"]


class Foreign(BaseModel):
    """Another program's format, which has more fields than are read here."""

    model_config = ConfigDict(extra="allow")


class GroupedAlert(Foreign):
    status: Status = "firing"
    labels: Labels = {}
    annotations: Labels = {}
    startsAt: Time = None
    generatorURL: Words = ""
    dashboardURL: Words = ""
    panelURL: Words = ""
    silenceURL: Words = ""
    values: Annotated[dict[Words, Any], BeforeValidator(lambda value: value or {})] = {}

    @property
    def measured(self) -> str:
        """What Grafana's queries gave."""
        numbers = {
            k: v
            for k, v in self.values.items()
            if isinstance(v, float) or (isinstance(v, int) and abs(v) < 10**18)
        }
        return ", ".join(f"{name}={value:.6g}" for name, value in numbers.items())

    def told_apart(self, common: dict[str, str], with_summary: bool) -> str:
        own = ", ".join(f"{k}={v}" for k, v in self.labels.items() if k not in common)
        summary = self.annotations.get("summary", "") * with_summary
        measured = self.measured and f"measured {self.measured}"
        return " — ".join(filter(None, (own, own and summary, measured)))


def _has_one(alerts: list[GroupedAlert]) -> list[GroupedAlert]:
    if not alerts:
        raise ValueError("Send at least one alert")
    return alerts


class AlertGroup(Foreign):
    """As Alertmanager's and Grafana's webhooks send it."""

    status: Status
    alerts: Annotated[list[GroupedAlert], AfterValidator(_has_one)]
    version: Words = ""
    groupKey: Words = Field("", description="Left out, the group is known by its labels.")
    groupLabels: Labels = {}
    commonLabels: Labels = {}
    commonAnnotations: Labels = {}
    externalURL: Words = ""
    truncatedAlerts: Annotated[int, Field(ge=0, le=10**9)] | None = None

    def _title(self, alerts: list[GroupedAlert]) -> str:
        names = list(dict.fromkeys(filter(None, (each.labels.get("alertname") for each in alerts))))
        name = ", ".join(names) or " ".join(self.groupLabels.values())
        summary = self.commonAnnotations.get("summary") or alerts[0].annotations.get("summary")
        told = summary if len(names) < 2 or "summary" in self.commonAnnotations else None
        others = sum(each.annotations.get("summary", summary) != summary for each in alerts)
        if told and others:
            told = f"{told.strip().rstrip('.')}, and {others:,} more"
        return ": ".join(filter(None, (name.strip(), (told or "").strip()))) or "Unnamed"

    def report(self) -> Report:
        sender = "Grafana" if self.version == "1" else "Alertmanager"
        is_firing = self.status == "firing"
        alerts = [each for each in self.alerts if each.status == self.status] or self.alerts
        first, starts = alerts[0], [each.startsAt for each in alerts if each.startsAt]
        common = self.commonLabels or (first.labels if len(alerts) == 1 else self.groupLabels)
        differ = len({each.annotations.get("summary") for each in alerts}) > 1
        members = [told for each in alerts if (told := each.told_apart(common, differ))]
        notes = {**first.annotations, **self.commonAnnotations}
        count = f"{len(alerts) + (self.truncatedAlerts or 0):,} {self.status}"
        return Report(
            sender=sender,
            group=digest(sender, self.groupKey or self.groupLabels or common),
            title=self._title(alerts),
            is_firing=is_firing,
            may_open=is_firing,
            state=one_line(f"{count}: {'; '.join(members)}" if members else count, 500),
            signature=digest(self.status, sorted(digest(each.labels) for each in alerts)),
            first_start=min(starts, default=None),
            last_start=max(starts, default=None),
            description=notes.get("description") or notes.get("message") or "",
            labels=common,
            links={
                "Dashboard": first.dashboardURL or notes.get("dashboard_url", ""),
                "Panel": first.panelURL,
                "Silence": first.silenceURL,
                "Rule": first.generatorURL,
                "Runbook": notes.get("runbook_url") or notes.get("runbook", ""),
                sender: self.externalURL,
            },
            members=members,
        )


class PagerDutyReference(Foreign):
    summary: Words = ""
    html_url: Words = ""


class PagerDutyIncident(Foreign):
    id: Words = ""
    title: Words = ""
    html_url: Words = ""
    created_at: Time = None
    urgency: Words = ""
    priority: PagerDutyReference | None = None
    service: PagerDutyReference | None = None


class PagerDutyEvent(Foreign):
    id: Words
    event_type: Words
    occurred_at: Time = None
    data: PagerDutyIncident | None = None


class PagerDutyMessage(Foreign):
    """As PagerDuty's v3 webhooks send it."""

    event: PagerDutyEvent

    def report(self) -> Report | None:
        """None for what is not about an incident, such as PagerDuty's own test."""
        event, incident = self.event, self.event.data
        about, _, what = event.event_type.partition(".")
        if about != "incident" or not (incident and incident.id):
            return None
        service = incident.service or PagerDutyReference()
        starts = {"triggered": incident.created_at, "reopened": None}
        began = (starts[what] or event.occurred_at) if what in starts else None
        priority = incident.priority.summary if incident.priority else ""
        labels = {"service": service.summary, "urgency": incident.urgency, "priority": priority}
        return Report(
            sender="PagerDuty",
            group=digest("PagerDuty", incident.id),
            title=incident.title.strip() or incident.id,
            is_firing=what != "resolved",
            may_open=what in starts,
            state=one_line(what.replace("_", " ").capitalize(), 100),
            signature=digest(event.id),
            message_id=digest(event.id),
            first_start=began,
            last_start=began,
            labels={name: value for name, value in labels.items() if value},
            links={"Incident": incident.html_url, "Service": service.html_url},
        )


def is_signed_by_pagerduty(body: bytes, header: str, secret: str) -> bool:
    """While a secret is being replaced, the header holds a signature for each."""
    right = b"v1=" + hmac.new(secret.encode(), body, "sha256").hexdigest().encode()
    given = header.encode(errors="replace").split(b",")
    return any(hmac.compare_digest(each.strip(), right) for each in given)
