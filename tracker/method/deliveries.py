"""What a delivery can be, and when a failed one is tried again."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import NamedTuple

# Before the second attempt, the third, and so on.
PAUSES = [
    timedelta(seconds=each) for each in (5, 30, 120, 600, 1_800, 7_200, 18_000, 36_000, 86_400)
]
ANSWER_SECONDS = 10


class DeliveryStatus(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    FAILED = "failed"
    # There was no longer a reason to send it.
    SKIPPED = "skipped"


class MailKind(StrEnum):
    """Each is a choice of its own."""

    ASKED = "asked"
    DEADLINES = "deadlines"
    DIGEST = "digest"

    @property
    def label(self) -> str:
        return _MAIL_LABELS[self]


_MAIL_LABELS = {
    MailKind.ASKED: "What is asked of you",
    MailKind.DEADLINES: "Your deadlines",
    MailKind.DIGEST: "The weekly digest",
}


class Attempt(NamedTuple):
    """How one try ended. `detail` is shown to admins, so it holds no address and no answer."""

    status: DeliveryStatus
    detail: str
    http_status: int | None = None
    retry_after: timedelta | None = None


def pause_after(attempts: int, retry_after: timedelta | None = None) -> timedelta | None:
    """None once there have been enough."""
    if attempts > len(PAUSES):
        return None
    return max(PAUSES[attempts - 1], retry_after or timedelta(0))


def read_retry_after(header: str, now: datetime) -> timedelta | None:
    """Seconds or a date, up to the longest pause of our own."""
    with suppress(ValueError, OverflowError):
        if header.strip().isdecimal():
            seconds = float(header)
        else:
            moment = parsedate_to_datetime(header)
            seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - now).total_seconds()
        return timedelta(seconds=min(max(seconds, 0), PAUSES[-1].total_seconds()))
    return None
