"""The kinds of news, and which of them a follower hears."""

from enum import StrEnum

from tracker.method.events import alerts, boards, comments, hypotheses, reviews
from tracker.method.events.base import Payload
from tracker.method.events.signals import Signal
from tracker.method.lifecycle import VERDICTS, Status


class Asked(StrEnum):
    """Why an item is for one reader in particular. The most pressing first."""

    OBJECTION = "objection"
    CHECK_ASSIGNED = "check_assigned"
    REVIEW_REQUESTED = "review_requested"
    FORECAST_REQUESTED = "forecast_requested"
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


_ADVICE: dict[str, str] = {
    Asked.OBJECTION: "Answer it in a comment, or add the evidence that settles it.",
    Asked.CHECK_ASSIGNED: "Do the check, and record what you found.",
    Asked.REVIEW_REQUESTED: "Read the record, then approve, object or ask for a check.",
    Asked.FORECAST_REQUESTED: "Give your own probability, as a forecast.",
    Asked.CHECK_ANSWERED: "Read what was found, then decide.",
    Asked.HANDED_OVER: "It is yours now: read the record and carry on.",
    Asked.REPLY: "Answer in a comment, if it needs one.",
    Asked.MENTION: "Answer in a comment, if it needs one.",
}


def advice_on(kind: str | None, *, is_concluded: bool) -> str | None:
    if kind == Asked.OBJECTION and is_concluded:
        return "Answer it in a comment. To test it again, revise or re-investigate it."
    return _ADVICE.get(kind or "")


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


_TELLING = (
    *(alerts.AlertFired, boards.InvestigationOpened, hypotheses.Created),
    *(boards.ResultRecorded, hypotheses.EvidenceAdded, reviews.ReviewGiven),
)


def prominence(payload: Payload) -> int:
    """Of the events that one action wrote, the lowest says best what was done."""
    kind = followed_kind(payload)
    if kind and kind != Followed.REVIEW:
        return 0
    if isinstance(payload, hypotheses.StatusChanged) and payload.new_status == Status.TESTING:
        return len(_TELLING) + 1
    return _TELLING.index(type(payload)) + 1 if type(payload) in _TELLING else len(_TELLING) + 2
