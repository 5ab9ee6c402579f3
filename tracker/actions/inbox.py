"""Filling inboxes, and when an item stops being unread."""

from uuid import UUID

from django.db.models import QuerySet

from tracker.actions.journal import Journal
from tracker.actions.recipients import Audience
from tracker.actions.rows import Held
from tracker.method.lifecycle import OPEN
from tracker.method.notifications import Asked
from tracker.method.signals import Priority, priority_of
from tracker.models import Event, Hypothesis, InboxItem, Subject
from tracker.models.subject import UNVERSIONED
from tracker.queries.forecasts import awaited_forecasters


def _was_worked_on(held: Held) -> bool:
    now = vars(held.row)
    before = (held.original or {}).items()
    return any(value != now[name] for name, value in before if name not in UNVERSIONED)


def _clear_for_owners(journal: Journal) -> None:
    """Changing one's own hypothesis shows that one has seen its news, but answers no question."""
    name = journal.actor.name
    own = [held for held in journal.rows.all(Hypothesis) if held.row.owner == name]
    if changed := [held.row.id for held in own if _was_worked_on(held)]:
        news = InboxItem.objects.filter(hypothesis__in=changed, recipient=name, asked=None)
        news.filter(read_at=None).update(read_at=journal.now)


def _lower_priority_when_closed(journal: Journal) -> None:
    """A signal that was urgent while a hypothesis was open asks nothing of it once it is closed."""
    closed = [
        held.row.id
        for held in journal.rows.all(Hypothesis)
        if held.original and held.original["status"] in OPEN and held.row.status not in OPEN
        if held.row.owner != journal.actor.name
    ]
    if closed:
        unread = InboxItem.objects.filter(hypothesis__in=closed, read_at=None, asked=None)
        unread.update(priority=Priority.LOW)


def _retire_forecast_requests(journal: Journal) -> None:
    """Once the forecast is in, or can no longer be given."""
    for held in journal.rows.all(Hypothesis):
        awaited = held.original["ledger"].get("awaited", ()) if held.original else ()
        if moot := set(awaited) - set(awaited_forecasters(held.row)):
            asks = InboxItem.objects.filter(hypothesis=held.row, asked=Asked.FORECAST_REQUESTED)
            mark_read(journal, asks.filter(recipient__in=moot))


def _priority(event: Event, asked: Asked | None) -> Priority:
    if asked and asked not in (Asked.MENTION, Asked.REPLY):
        return Priority.HIGH
    return priority_of(event.payload, event.hypothesis.status) if event.hypothesis else Priority.LOW


def deliver(journal: Journal, events: list[Event]) -> list[InboxItem]:
    """For events that have been saved."""
    _clear_for_owners(journal)
    _lower_priority_when_closed(journal)
    _retire_forecast_requests(journal)
    audience, items = Audience(journal.actor, events), []
    # Everyone is looked up first, since a query would save the items one by one.
    for event, recipients in [(each, audience.recipients_of(each)) for each in events]:
        for recipient, asked in recipients.items():
            item = InboxItem(
                workspace_id=event.workspace_id,
                event_id=event.sequence,
                hypothesis_id=event.hypothesis_id,
                investigation_id=event.investigation_id,
                recipient=recipient,
                asked=asked and asked.value,
                is_own=bool(event.hypothesis and event.hypothesis.owner == recipient),
                priority=_priority(event, asked),
            )
            items.append(journal.rows.add(item))
    return items


def mark_read(journal: Journal, items: QuerySet[InboxItem]) -> list[UUID]:
    """Returns the events of those that were unread."""
    # A row that another action has locked is being cleared by it, so waiting gains nothing.
    free = items.filter(read_at=None).select_for_update(skip_locked=True, of=["self"])
    found = dict(free.values_list("id", "event__id"))
    InboxItem.objects.filter(id__in=list(found)).update(read_at=journal.now)
    return list(found.values())


def retire_news(journal: Journal, subject: Subject, **named: UUID) -> None:
    """For a request, a review or a check that no longer waits for anyone."""
    about_it = {f"event__data__{name}": str(row_id) for name, row_id in named.items()}
    asks = InboxItem.objects.filter(**subject.as_subject, **about_it, asked__isnull=False)
    mark_read(journal, asks.exclude(asked__in=(Asked.MENTION, Asked.REPLY)))
