"""Sending mail. What waits for one person, of one kind and from one workspace, goes as one."""

import smtplib

from django.db.models import QuerySet
from django.utils import timezone

from tracker.method.deliveries import Attempt, DeliveryStatus, MailKind
from tracker.models import Delivery
from tracker.models.locking import lock_name, write_transaction
from tracker.queries.mail import wanting, with_address
from tracker.sending.attempts import LEASE, note_attempt
from tracker.sending.letters import write_mail
from tracker.server.address import public_address

_PERMANENT = 500
_MOST_IN_ONE = 500


def _waiting() -> QuerySet[Delivery]:
    waiting = Delivery.objects.filter(next_attempt_at__isnull=False, webhook=None)
    return waiting.order_by("next_attempt_at", "id")


def _claim() -> list[Delivery]:
    due = _waiting().filter(next_attempt_at__lte=timezone.now())
    if not due.exists():
        return []
    with write_transaction():
        lock_name("mail")
        if not (first := due.first()):
            return []
        # A mail that has been tried takes in nothing new, so its id always means the same.
        together = _waiting().filter(
            user=first.user_id,
            workspace=first.workspace_id,
            mail_kind=first.mail_kind,
            mail_id=first.mail_id,
        )
        ids = list(together.values_list("id", flat=True)[:_MOST_IN_ONE])
        claimed = Delivery.objects.filter(id__in=ids)
        claimed.update(mail_id=first.mail_id or first.id, next_attempt_at=timezone.now() + LEASE)
        return list(claimed.select_related("workspace").order_by("id"))


def _attempt(deliveries: list[Delivery]) -> Attempt:
    first = deliveries[0]
    membership = with_address(first.workspace.memberships.filter(user=first.user_id))
    members = wanting(MailKind(first.mail_kind or ""), membership)
    if not members:
        return Attempt(DeliveryStatus.SKIPPED, "They have left, or no longer want it.")
    if not (mail := write_mail(members[0], deliveries, public_address())):
        return Attempt(DeliveryStatus.SKIPPED, "It had been dealt with.")
    try:
        mail.send()
    except smtplib.SMTPRecipientsRefused as error:
        [(code, _)] = error.recipients.values()
        status = DeliveryStatus.FAILED if code >= _PERMANENT else DeliveryStatus.WAITING
        return Attempt(status, f"The mail server refused the address, with {code}.")
    except (OSError, ValueError) as error:
        return Attempt(DeliveryStatus.WAITING, f"The mail could not be sent: {error}")
    return Attempt(DeliveryStatus.SENT, "The mail server took it.")


def send_due_mail() -> None:
    while deliveries := _claim():
        attempt = _attempt(deliveries)
        with write_transaction():
            note_attempt(deliveries, attempt)
