"""Following and leaving, and handing work over to a new owner."""

from typing import Any

from tracker.access.actor import Actor
from tracker.actions.inbox import mark_read
from tracker.actions.journal import Journal, Written
from tracker.actions.reviews.ending import close_request, hold_standing, make_stale
from tracker.actions.reviews.inputs import Handover
from tracker.actions.writing import writing
from tracker.method import lifecycle
from tracker.method.errors import InvalidField
from tracker.method.events.reviews import HandedOver
from tracker.method.notifications import Asked
from tracker.method.review import Decision, is_among
from tracker.method.roles import Power, Role
from tracker.models import Follow, Hypothesis, InboxItem, Subject
from tracker.queries.participants import get_reachable
from tracker.queries.reviews import open_requests
from tracker.queries.subjects import SubjectId


def _choose(journal: Journal, name: str, following: bool | None, **target: Any) -> None:
    """With None there is no choice on record, and the usual rules apply."""
    for old in journal.workspace.follow_set.filter(created_by=name, **target):
        journal.rows.remove(old)
    if following is not None:
        stamp = {**journal.stamp, "created_by": name}
        journal.rows.add(Follow(**stamp, **target, following=following))


def follow_subject(actor: Actor, wanted: SubjectId, following: bool) -> Written[bool]:
    """Whoever leaves still hears what is asked of them in particular."""
    with writing(actor, Power.COMMENT) as journal:
        _choose(journal, actor.name, following, **journal.lock_subject(wanted).as_subject)
        return journal.written(following)


def follow_channel(actor: Actor, channel: str, following: bool) -> Written[bool]:
    """Leaving a channel doesn't leave what one owns or wrote on there."""
    with writing(actor, Power.COMMENT) as journal:
        journal.lock_workspace()
        _choose(journal, actor.name, following or None, channel=channel)
        return journal.written(following)


def _stop_reviewing(journal: Journal, subject: Subject) -> None:
    """It is now the new owner's own work."""
    for request in open_requests(subject):
        if is_among(subject.owner, [request.reviewer]):
            close_request(journal, subject, request)
    asks = InboxItem.objects.filter(**subject.as_subject, asked=Asked.REVIEW_REQUESTED)
    mark_read(journal, asks.filter(recipient=subject.owner))
    for approval in hold_standing(journal, subject, Decision.APPROVE):
        if is_among(subject.owner, [approval.created_by]) and not subject.is_concluded:
            make_stale(journal, subject, approval)


def _pass_on(journal: Journal, subject: Subject, new_owner: str, note: str | None) -> None:
    handed = HandedOver(old_owner=subject.owner, new_owner=new_owner, note=note)
    subject.owner = new_owner
    _choose(journal, new_owner, None, **subject.as_subject)
    # The old owner keeps what they haven't read, but no longer as work of their own.
    InboxItem.objects.filter(**subject.as_subject, is_own=True, read_at=None).update(is_own=False)
    _stop_reviewing(journal, subject)
    journal.record(handed, subject)


def hand_over(actor: Actor, wanted: SubjectId, handover: Handover) -> Written[Subject]:
    """Its author and its scores stay. A board takes along the open explanations of its owner."""
    with writing(actor) as journal:
        subject = journal.lock_subject(wanted)
        new_owner: Any = get_reachable(actor.workspace, handover.owner, "owner")
        if new_owner.role == Role.VIEWER:
            raise InvalidField("owner", f"{new_owner.name} is a viewer, and couldn't work on it.")
        if new_owner.name == subject.owner:
            raise InvalidField("owner", f"{new_owner.name} owns it already.")
        if isinstance(subject, Hypothesis):
            lifecycle.check_not_archived(subject.is_archived)
        else:
            for each in [held.row for held in journal.rows.all(Hypothesis)]:
                if each.is_open and each.owner == subject.owner:
                    _pass_on(journal, each, new_owner.name, None)
        _pass_on(journal, subject, new_owner.name, handover.note)
        return journal.written(subject)
