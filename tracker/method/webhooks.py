"""Where a webhook may point, and which events it hears."""

import re
from collections.abc import Collection
from enum import StrEnum
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from tracker.method import limits
from tracker.method.events import RECORD_EVENTS, alerts, boards, forecasts, hypotheses, reviews
from tracker.method.events.base import Payload
from tracker.method.hints import nearest
from tracker.method.notifications import Followed, followed_kind
from tracker.method.review import Decision


class WebhookKind(StrEnum):
    SLACK = "slack"
    JSON = "json"


OBJECTION, ALERT, TEST = "objection", "alert", "test"
# What the form offers. A program may also name any type of event.
TOPICS: dict[str, str] = {
    boards.InvestigationOpened.event_type: "An investigation opens",
    ALERT: "An alert fires or resolves",
    boards.SurveyEnded.event_type: "A survey ends",
    boards.RunEnded.event_type: "A run ends",
    Followed.VERDICT: "A verdict is given",
    Followed.VOIDING: "A verdict is voided",
    reviews.ReviewRequested.event_type: "A review is asked for",
    OBJECTION: "Someone objects",
    Followed.REVIEW: "Any review is given or ends",
    reviews.CheckAssigned.event_type: "A check is assigned",
    forecasts.ForecastRequested.event_type: "Forecasts are asked for",
    Followed.COMMENT: "Someone comments",
    hypotheses.Created.event_type: "A hypothesis is stated",
    hypotheses.EvidenceAdded.event_type: "Evidence is added",
    Followed.RETRACTION: "Something is retracted",
    Followed.REVISION: "A hypothesis is revised",
}
USUAL_TOPICS = [str(each) for each in TOPICS][:8]


def topics_of(payload: Payload) -> set[str]:
    found = {payload.event_type, followed_kind(payload)}
    if isinstance(payload, reviews.ReviewGiven) and payload.decision == Decision.OBJECT:
        found.add(OBJECTION)
    if isinstance(payload, alerts.AlertFired | alerts.AlertResolved):
        found.add(ALERT)
    return {str(each) for each in found if each}


def _known_topics(names: list[str]) -> list[str]:
    known = [*map(str, TOPICS), *RECORD_EVENTS]
    for name in names:
        if name not in known:
            raise ValueError(
                f"Each is a type of event, or one of: {', '.join(TOPICS)}.{nearest(name, known)}"
            )
    return list(dict.fromkeys(names))


def _web_address(text: str) -> str:
    # Parsers disagree about the host of an address with a space or a backslash in it.
    url = urlsplit(text := text.strip())
    if not re.fullmatch(r"https?://[!-\[\]-~]+", text) or not url.hostname or url.port == 0:
        raise ValueError("Give a whole address that starts with https:// or http://")
    return text


Topics = Annotated[list[str], Field(min_length=1, max_length=200), AfterValidator(_known_topics)]
Address = Annotated[str, Field(max_length=limits.STATEMENT_CHARS), AfterValidator(_web_address)]


def host_of(address: str) -> str:
    """With its port, if it names one."""
    return urlsplit(address).netloc.rpartition("@")[2].lower()


def is_allowed(address: str, hosts: Collection[str]) -> bool:
    """An entry with no port allows every port of that host."""
    url = urlsplit(address)
    port = url.port or {"http": 80, "https": 443}[url.scheme]
    entries = [urlsplit(f"//{each}") for each in hosts]
    return any(each.hostname == url.hostname and each.port in (None, port) for each in entries)
