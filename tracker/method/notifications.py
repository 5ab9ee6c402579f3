"""The kinds of news, and which of them a follower hears."""

from enum import StrEnum

from tracker.method.events import boards, comments, hypotheses, reviews
from tracker.method.events.base import Payload
from tracker.method.events.signals import Signal
from tracker.method.lifecycle import VERDICTS


class Asked(StrEnum):
    """Why an item is for one reader in particular. The most pressing first."""

    OBJECTION = "objection"
    CHECK_ASSIGNED = "check_assigned"
    REVIEW_REQUESTED = "review_requested"
    CHECK_ANSWERED = "check_answered"
    HANDED_OVER = "handed_over"
    REPLY = "reply"
    MENTION = "mention"


class Followed(StrEnum):
    """What every follower hears. The weightiest first."""

    VOIDING = "voiding"
    VERDICT = "verdict"
    REVISION = "revision"
    RETRACTION = "retraction"
    REVIEW = "review"
    COMMENT = "comment"


# What only an owner hears: of a linked hypothesis, and of anything else that others do.
SIGNAL, CHANGE = "signal", "change"


def followed_kind(payload: Payload) -> Followed | None:
    match payload:
        case hypotheses.Voided() | boards.VerdictVoided():
            return Followed.VOIDING
        case hypotheses.StatusChanged() if payload.new_status in VERDICTS:
            return Followed.VERDICT
        case boards.VerdictGiven() | boards.VerdictLapsed():
            return Followed.VERDICT
        case hypotheses.Revised():
            return Followed.REVISION
        case hypotheses.EvidenceRetracted() | boards.ResultRetracted() | boards.RulingRetracted():
            return Followed.RETRACTION
        case reviews.ReviewGiven() | reviews.ReviewEnded():
            return Followed.REVIEW
        case comments.CommentAdded():
            return Followed.COMMENT
    return None


def kind_of(payload: Payload, asked: str | None) -> str:
    return asked or followed_kind(payload) or (SIGNAL if isinstance(payload, Signal) else CHANGE)


_BY_IMPORTANCE = [*Asked, *Followed, CHANGE, SIGNAL]


def rank_of(kind: str) -> int:
    """0 is the most important."""
    return _BY_IMPORTANCE.index(kind)
