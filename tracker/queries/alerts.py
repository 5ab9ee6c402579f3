"""The alerts that opened investigations."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from tracker.method.events.alerts import AlertFired
from tracker.models import Alert, Investigation, PagerDutyConnection, Workspace

HOUR = timedelta(hours=1)


def alerts_in(workspace: Workspace) -> QuerySet[Alert]:
    return workspace.alert_set.order_by("-created_at", "-id")


def alert_of(investigation: Investigation) -> Alert | None:
    return Alert.objects.filter(investigation=investigation).first()


def full_until(alerts: QuerySet[Alert], per_hour: int, now: datetime) -> datetime | None:
    """When there will be room for another of these, or None if there is now."""
    recent = alerts.filter(created_at__gt=now - HOUR).values_list("created_at", flat=True)
    return next((oldest + HOUR for oldest in recent[per_hour - 1 : per_hour]), None)


def pagerduty_of(slug: str) -> PagerDutyConnection | None:
    connections = PagerDutyConnection.objects.select_related("key__workspace", "key__owner")
    return connections.filter(workspace__slug=slug, key__revoked_at=None).first()


def was_alerted(investigation: Investigation) -> bool:
    """Its context then holds the alert's labels and links, even if the alert has moved on."""
    fired = investigation.events.filter(event_type=AlertFired.event_type)
    return bool(alert_of(investigation)) or fired.exists()
