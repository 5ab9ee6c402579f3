"""Taking an alert in, and starting on it without waiting for a person."""

from django.utils import timezone

from tracker.access.actor import Actor
from tracker.actions.alerts import Outcome, Received, note_start, record_report
from tracker.actions.investigations.runs import NewRun
from tracker.actions.investigations.surveys import NewSurvey
from tracker.investigator.queue import start_run, start_survey
from tracker.method.alerts import OnAlert, Report
from tracker.method.errors import Conflict, InvalidField, NotAllowed
from tracker.models import Alert, RunMode
from tracker.models.locking import write_transaction
from tracker.queries.alerts import alerts_in, full_until

# PagerDuty waits five seconds for an answer.
LOCK_WAIT_SECONDS = 3


def _start(actor: Actor, alert: Alert) -> None:
    workspace = actor.workspace
    if not actor.can_probe:
        raise NotAllowed("The key that sent the alert may not run probes.")
    started, most = alerts_in(workspace).exclude(started=None), workspace.alert_starts_per_hour
    if full_until(started, most, timezone.now()):
        raise Conflict(f"This workspace’s budget of {most} an hour was used up.")
    if workspace.on_alert == OnAlert.MODEL:
        start_run(actor, alert.investigation_id, NewRun(mode=RunMode.MODEL))
    else:
        start_survey(actor, alert.investigation_id, NewSurvey())


def receive(actor: Actor, report: Report, channel: str | None = None) -> Received:
    """The investigation opens even where nothing can be started on it."""
    if actor.key and not actor.key.label:
        actor = actor.named(report.sender)
    with write_transaction(LOCK_WAIT_SECONDS):
        outcome, alert = received = record_report(actor, report, channel)
        if alert and outcome == Outcome.OPENED and actor.workspace.on_alert != OnAlert.NOTHING:
            try:
                _start(actor, alert)
            except (Conflict, InvalidField, NotAllowed) as refusal:
                note_start(actor, alert, None, refusal.message)
            else:
                note_start(actor, alert, actor.workspace.on_alert, None)
        return received
