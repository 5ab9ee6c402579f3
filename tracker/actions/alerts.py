"""An alert opens an investigation, and what follows of it is added there."""

import math
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel

from tracker.access.actor import Actor
from tracker.access.secrets import seal
from tracker.actions.access_log import administering
from tracker.actions.investigations.explanations import open_board
from tracker.actions.investigations.inputs import NewInvestigation
from tracker.actions.journal import Journal
from tracker.actions.keys import NewKey, create_key, revoke_keys
from tracker.actions.writing import writing
from tracker.method import fields
from tracker.method.alerts import MOST_LOGGED, QUIET_REPEATS, Report, is_new_trouble
from tracker.method.errors import Unavailable
from tracker.method.events import alerts as events
from tracker.models import Alert, PagerDutyConnection
from tracker.queries.alerts import alerts_in, full_until

_MESSAGE_IDS_KEPT = 50


class Outcome(StrEnum):
    OPENED = "opened"
    REPEATED = "repeated"
    FIRED_AGAIN = "fired_again"
    RESOLVED = "resolved"
    # It is about nothing that is on record, and opens nothing.
    IGNORED = "ignored"


class Received(NamedTuple):
    outcome: Outcome
    alert: Alert | None = None


def _check_room(journal: Journal) -> None:
    most = journal.workspace.alerts_per_hour
    if until := full_until(alerts_in(journal.workspace), most, journal.now):
        # Not a 429, which Alertmanager takes as final.
        raise Unavailable(
            f"Alerts have opened {most} investigations here within an hour, which is this "
            "workspace’s limit. Nothing was saved: send it again later.",
            math.ceil((until - journal.now).total_seconds()),
        )


def _began(report: Report, now: datetime) -> datetime:
    """A sender's clock may run ahead of ours."""
    return min(report.first_start or now, now)


def _open(journal: Journal, report: Report, channel: str | None) -> Alert:
    _check_room(journal)
    new = NewInvestigation(
        question=report.question,
        context=report.context,
        channel=channel,
        started_at=_began(report, journal.now),
    )
    # The question's own words would recall every other alert.
    about = " ".join([report.title, report.labels.get("service", "")])
    investigation = open_board(journal, new, leads_for=about[:500]).investigation
    journal.record(events.AlertFired(sender=report.sender, content=report.state), investigation)
    alert = Alert(
        **journal.stamp,
        investigation=investigation,
        sender=report.sender,
        group=report.group,
        signature=report.signature,
        state=report.state,
        message_ids=list(filter(None, [report.message_id])),
        last_start=report.last_start,
        last_seen_at=journal.now,
        last_logged_at=journal.now,
    )
    return journal.rows.add(alert)


def _fires_anew(alert: Alert, report: Report) -> bool:
    """As opposed to a repeat, or a retry that arrives late."""
    if not (report.last_start and alert.last_start):
        return report.may_open and alert.resolved_at is not None
    return report.may_open and report.last_start > alert.last_start


def _add(journal: Journal, alert: Alert, report: Report) -> Outcome:
    told = {"sender": report.sender, "content": report.state}
    event: events.AboutAlert | None = None
    if alert.resolved_at and _fires_anew(alert, report):
        alert.resolved_at, alert.fired_again_at, outcome = None, journal.now, Outcome.FIRED_AGAIN
        event = events.AlertFired.model_validate({**told, "again": True})
    elif not report.is_firing:
        outcome = Outcome.RESOLVED
        if not alert.resolved_at:
            alert.resolved_at, event = journal.now, events.AlertResolved(**told)
    else:
        outcome = Outcome.REPEATED
        is_due = alert.reports == 1 or journal.now - alert.last_logged_at >= QUIET_REPEATS
        if not alert.resolved_at and (is_due or report.signature != alert.signature):
            event = events.AlertRepeated(**told)
    if event and alert.logged < MOST_LOGGED:
        journal.record(event, alert.investigation)
        alert.logged, alert.last_logged_at = alert.logged + 1, journal.now
    alert.reports, alert.last_seen_at = alert.reports + 1, journal.now
    alert.signature, alert.state = report.signature, report.state
    alert.last_start = max(filter(None, (alert.last_start, report.last_start)), default=None)
    if report.message_id:
        alert.message_ids = [*alert.message_ids, report.message_id][-_MESSAGE_IDS_KEPT:]
    return outcome


def _needs_own_board(alert: Alert, report: Report, now: datetime) -> bool:
    return _fires_anew(alert, report) and is_new_trouble(
        _began(report, now),
        alert.last_seen_at,
        is_resolved=alert.resolved_at is not None,
        has_verdict=alert.investigation.final_verdict is not None,
    )


def record_report(actor: Actor, report: Report, channel: str | None = None) -> Received:
    """A step of `investigator.alerts.receive`. A resolution concludes nothing."""
    with writing(actor) as journal:
        journal.lock_workspace()
        if alert := alerts_in(actor.workspace).filter(group=report.group).first():
            if report.message_id in alert.message_ids:
                return Received(Outcome.REPEATED if report.is_firing else Outcome.RESOLVED, alert)
            alert.investigation = journal.lock_investigation(alert.investigation_id)
            if not _needs_own_board(alert, report, journal.now):
                return Received(_add(journal, journal.rows.hold(alert), report), alert)
        if not report.may_open:
            return Received(Outcome.IGNORED)
        return Received(Outcome.OPENED, _open(journal, report, channel))


def note_start(actor: Actor, alert: Alert, started: str | None, why_not: str | None) -> None:
    with writing(actor) as journal:
        journal.rows.hold(alert)
        alert.started, alert.not_started_reason = started, why_not


class NewPagerDutyConnection(BaseModel):
    secret: fields.Name
    can_probe: bool = False


def connect_pagerduty(actor: Actor, new: NewPagerDutyConnection) -> None:
    """In place of any earlier connection. Revoking its key ends it."""
    with administering(actor) as actor:
        earlier = PagerDutyConnection.objects.filter(workspace=actor.workspace)
        revoke_keys(actor, set(earlier.values_list("key", flat=True)))
        earlier.delete()
        owner = actor.user and actor.user.username
        wanted = NewKey(label="PagerDuty", owner=owner, can_probe=new.can_probe, limited=True)
        key = create_key(actor, wanted).key
        earlier.create(workspace=actor.workspace, key=key, sealed_secret=seal(new.secret))
