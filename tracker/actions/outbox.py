"""What an action leaves for the worker to send, in its own transaction."""

from datetime import timedelta

from django.conf import settings

from tracker.actions.journal import Journal
from tracker.method.deliveries import MailKind
from tracker.method.notifications import prominence
from tracker.method.signals import SIGNAL_TYPES
from tracker.method.webhooks import topics_of
from tracker.models import Channel, Delivery, Event, InboxItem, Insight, Webhook
from tracker.queries.mail import wanting, with_address

MOST_EVENTS = 50


def _channel_of(event: Event, journal: Journal) -> str | None:
    if event.subject:
        return event.subject.channel
    for held in journal.rows.all(Insight):
        return held.row.channel
    return next((held.row.name for held in journal.rows.all(Channel)), None)


def _hears(webhook: Webhook, event: Event, journal: Journal) -> bool:
    is_wanted = not topics_of(event.payload).isdisjoint(webhook.events)
    return is_wanted and webhook.channel in (None, _channel_of(event, journal))


def _weight(event: Event) -> tuple[int, ...]:
    """Lowest leads. A board's event speaks for those of its explanations."""
    is_signal = event.event_type in SIGNAL_TYPES
    return is_signal, not event.investigation_id, prominence(event.payload), event.sequence


def _for_webhooks(journal: Journal) -> list[Delivery]:
    """One message for each action, however many events it wrote."""
    found = []
    for webhook in journal.workspace.webhooks.filter(off_reason=None):
        heard = (each for each in journal.events if _hears(webhook, each, journal))
        if events := sorted(heard, key=_weight):
            delivery = Delivery(
                workspace=journal.workspace,
                webhook=webhook,
                event_id=events[0].sequence,
                more_events=[each.sequence for each in events[1:MOST_EVENTS]],
                next_attempt_at=journal.now,
            )
            found.append(delivery)
    return found


def _for_people(journal: Journal, asks: list[InboxItem]) -> list[Delivery]:
    named = journal.workspace.memberships.filter(user__username__in={a.recipient for a in asks})
    users = {each.user.username: each.user for each in wanting(MailKind.ASKED, with_address(named))}
    return [
        Delivery(
            workspace=journal.workspace,
            user=users[ask.recipient],
            mail_kind=MailKind.ASKED.value,
            event_id=ask.event_id,
            next_attempt_at=journal.now + timedelta(seconds=settings.EMAIL_DELAY_SECONDS),
        )
        for ask in asks
        if ask.recipient in users
    ]


def queue_deliveries(journal: Journal, items: list[InboxItem]) -> None:
    """For events that have been saved."""
    if not (journal.is_news and journal.events):
        return
    deliveries = _for_webhooks(journal) if journal.workspace.has_webhooks else []
    if settings.CAN_SEND_MAIL and (asks := [each for each in items if each.asked]):
        deliveries += _for_people(journal, asks)
    Delivery.objects.bulk_create(deliveries)
