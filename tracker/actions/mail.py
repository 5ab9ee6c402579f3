"""Each person's choice of mail, and the mail that goes by the clock."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import groupby
from operator import attrgetter

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone

from tracker.access.actor import Actor
from tracker.method.deliveries import DeliveryStatus, MailKind
from tracker.method.errors import Conflict, Unavailable
from tracker.method.lifecycle import OPEN
from tracker.method.times import as_instant
from tracker.models import Delivery, Membership, Subject, Workspace
from tracker.models.locking import write_transaction
from tracker.queries.mail import wanting, with_address

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
DIGEST_TIME = time(8)
# After a longer outage, a digest would be old news.
DIGEST_LATE = timedelta(days=2)


def choose_mail(member: Membership, wanted: dict[MailKind, bool]) -> None:
    """Kinds that are not named stay as they are."""
    with write_transaction():
        for stored in Membership.objects.filter(id=member.id).select_for_update(no_key=True):
            stored.unwanted_mail = [
                kind.value
                for kind in MailKind
                if not wanted.get(kind, kind not in stored.unwanted_mail)
            ]
            stored.save(update_fields=["unwanted_mail"])


def note_reading(actor: Actor, subject: Subject) -> None:
    """Someone who has opened the page needs no mail about what is on it."""
    if not settings.CAN_SEND_MAIL:
        return
    unsent = Delivery.objects.filter(
        user=actor.user,
        workspace=actor.workspace,
        next_attempt_at__isnull=False,
        **{f"event__{subject.noun}": subject},
    )
    if unsent.exists():
        # A read never fails or queues for this. At worst the mail goes after all.
        with suppress(Unavailable, DatabaseError), write_transaction(wait=0.2):
            unsent.update(
                status=DeliveryStatus.SKIPPED, next_attempt_at=None, detail="They had read it."
            )


def _mail(member: Membership, kind: MailKind, occasion: str, **about: object) -> Delivery:
    return Delivery(
        workspace_id=member.workspace_id,
        user_id=member.user_id,
        mail_kind=kind.value,
        occasion=occasion,
        next_attempt_at=timezone.now(),
        **about,
    )


def _reminders(
    workspace: Workspace, members: list[Membership], now: datetime
) -> Iterator[Delivery]:
    """One when a deadline is a day away, and one when it has passed."""
    by_name = {each.user.username: each for each in wanting(MailKind.DEADLINES, members)}
    near = workspace.hypothesis_set.filter(
        status__in=OPEN, deadline__range=(now - DAY, now + DAY), is_archived=False
    )
    for row_id, owner, deadline, created_at, imported_at in near.values_list(
        "id", "owner", "deadline", "created_at", "imported_at"
    ):
        assert deadline
        has_passed = deadline < now
        came_at = deadline if has_passed else deadline - DAY
        # What was already so when it was imported, or already over when it was written, is no news.
        is_known = imported_at > came_at if imported_at else created_at > deadline
        if owner in by_name and not is_known:
            occasion = f"{'passed' if has_passed else 'near'} {row_id} {deadline.timestamp():.0f}"
            about = {"hypothesis_id": row_id, "about_time": deadline}
            yield _mail(by_name[owner], MailKind.DEADLINES, occasion, **about)


def _digests(workspace: Workspace, members: list[Membership], now: datetime) -> Iterator[Delivery]:
    """On Monday morning, for a week in which something happened."""
    zone = workspace.zone
    today = now.astimezone(zone).date()
    monday = today - timedelta(days=today.weekday())
    due_at, end = as_instant(monday, zone, DIGEST_TIME), as_instant(monday, zone)
    if workspace.slug == Workspace.DEMO_SLUG or not due_at <= now < due_at + DIGEST_LATE:
        return
    changed = {"updated_at__gte": end - WEEK, "created_at__lt": end}
    subjects = workspace.hypothesis_set, workspace.investigation_set
    if any(each.filter(**changed).exists() for each in subjects):
        for member in wanting(MailKind.DIGEST, members):
            if member.created_at < due_at:
                yield _mail(member, MailKind.DIGEST, f"digest {monday}", about_time=end)


def _queue_once(workspace: Workspace, mails: list[Delivery]) -> None:
    lately = Delivery.objects.filter(workspace=workspace, created_at__gte=timezone.now() - WEEK)
    queued = set(lately.exclude(occasion=None).values_list("user", "occasion")) if mails else ()
    if new := [each for each in mails if (each.user_id, each.occasion) not in queued]:
        with write_transaction():
            Delivery.objects.bulk_create(new, batch_size=500, ignore_conflicts=True)


def queue_scheduled_mail(now: datetime | None = None) -> None:
    """Any number of workers may call it, as often as they like."""
    now = now or timezone.now()
    everyone = with_address(Membership.objects.select_related("workspace").order_by("workspace"))
    for workspace, group in groupby(everyone, attrgetter("workspace")):
        members = list(group)
        mails = [*_reminders(workspace, members, now), *_digests(workspace, members, now)]
        _queue_once(workspace, mails)


def send_digest_now(member: Membership) -> None:
    """Of the seven days that end today. It also shows whether mail arrives."""
    if not (settings.CAN_SEND_MAIL and member.user.email):
        raise Conflict("That needs a server that sends mail, and an e-mail address of yours.")
    if MailKind.DIGEST in member.unwanted_mail:
        raise Conflict("Turn the weekly digest on for this workspace first.")
    now, zone = timezone.now(), member.workspace.zone
    end = as_instant(now.astimezone(zone).date() + DAY, zone)
    # At most one a minute, which also answers a double click.
    mail = _mail(member, MailKind.DIGEST, f"asked for at {now:%Y-%m-%d %H:%M}", about_time=end)
    _queue_once(member.workspace, [mail])
