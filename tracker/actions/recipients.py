"""Who hears of each event of an action."""

from functools import cached_property
from uuid import UUID

from tracker.access.actor import Actor
from tracker.method.events import comments, forecasts, reviews
from tracker.method.events.files import FileAttached
from tracker.method.events.hypotheses import ConfidenceChanged
from tracker.method.events.signals import Signal, StatusSignal
from tracker.method.lifecycle import OPEN
from tracker.method.notifications import Asked, followed_kind
from tracker.method.review import Decision
from tracker.models import Event, Hypothesis, Subject
from tracker.queries.followers import followers_of, leavers_of
from tracker.queries.participants import members_of
from tracker.queries.reviews import why_not_review


def _asked_by(event: Event, subject: Subject, actor: Actor) -> dict[str, Asked]:
    match payload := event.payload:
        case comments.CommentAdded() if payload.replies_to:
            return {payload.replies_to: Asked.REPLY}
        case reviews.ReviewRequested():
            asked = [payload.reviewer] if payload.reviewer else members_of(actor.workspace)
            able = (name for name in asked if not why_not_review(name, subject))
            return dict.fromkeys(able, Asked.REVIEW_REQUESTED)
        case reviews.ReviewGiven(decision=Decision.OBJECT):
            answerable = filter(None, (subject.owner, subject.verdict_giver))
            return dict.fromkeys(answerable, Asked.OBJECTION)
        case reviews.ReviewGiven(decision=Decision.ASK_FOR_CHECK):
            return {subject.owner: Asked.CHECK_ASSIGNED}
        case reviews.CheckAssigned():
            return {payload.assignee: Asked.CHECK_ASSIGNED}
        case reviews.CheckAnswered():
            return {payload.reviewer: Asked.CHECK_ANSWERED}
        case forecasts.ForecastRequested():
            return dict.fromkeys(payload.forecasters, Asked.FORECAST_REQUESTED)
        case reviews.HandedOver():
            return {payload.new_owner: Asked.HANDED_OVER}
    return {}


def _is_for_owner(event: Event, hypothesis: Hypothesis, actor: Actor) -> bool:
    """A hypothesis's owner hears of its signals, and of whatever others do to it."""
    match payload := event.payload:
        # A person has just seen what they did. Only a verdict asks something of their other work.
        case Signal() if actor.is_person and hypothesis.owner == actor.name:
            is_verdict = isinstance(payload, StatusSignal) and payload.new_status not in OPEN
            return is_verdict and not hypothesis.is_archived
        case Signal():
            return not hypothesis.is_archived
        # A step in confidence that follows from evidence or a board is no news of its own.
        case ConfidenceChanged() if payload.evidence_id or payload.investigation_id:
            return False
        case comments.CommentEdited() | comments.CommentDeleted() | FileAttached(along=True):
            return False
    return hypothesis.owner != event.created_by


class Audience:
    """Looks followers up only when an event needs them, and then once for the whole action."""

    def __init__(self, actor: Actor, events: list[Event]) -> None:
        self.actor, self.events = actor, events

    @cached_property
    def _followers(self) -> dict[UUID, set[str]]:
        news = (each.subject for each in self.events if followed_kind(each.payload))
        return followers_of(self.actor.workspace, list({each for each in news if each}))

    @cached_property
    def _leavers(self) -> dict[UUID, set[str]]:
        return leavers_of({each.hypothesis_id for each in self.events if each.hypothesis_id})

    def recipients_of(self, event: Event) -> dict[str, Asked | None]:
        """Each name, with what is asked of them. Nobody hears of their own act, signals apart."""
        if not (subject := event.subject):
            return {}
        payload = event.payload
        found: dict[str, Asked | None] = {}
        if followed_kind(payload):
            found |= dict.fromkeys(self._followers[subject.id])
        if isinstance(payload, reviews.HandedOver):
            found[payload.old_owner] = None
        found |= dict.fromkeys(getattr(payload, "mentions", ()), Asked.MENTION)
        found |= _asked_by(event, subject, self.actor)
        for author in (event.created_by, self.actor.name):
            found.pop(author, None)
        is_for_owner = isinstance(subject, Hypothesis) and _is_for_owner(event, subject, self.actor)
        if is_for_owner and subject.owner not in self._leavers[subject.id]:
            found.setdefault(subject.owner, None)
        return found
