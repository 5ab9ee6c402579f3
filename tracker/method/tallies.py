"""What each row of the record adds to a workspace's running totals."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

# Confidences are summed as whole numbers, so that adding and taking away never drifts.
CONFIDENCE_UNITS = 10**10
TALLIED_COLUMNS = (
    *("channel", "status", "is_archived", "confidence", "owner", "created_by", "tags", "distrust"),
    *("supporting_count", "contradicting_count", "neutral_count"),
)


class Counted(StrEnum):
    ARCHIVED = "archived"
    # These leave archived hypotheses out.
    HYPOTHESES = "hypotheses"
    CONFIDENCE = "confidence"
    STANDING_EVIDENCE = "standing_evidence"
    TAGGED = "tagged"
    DISTRUSTED = "distrusted"
    OWNED = "owned"
    OWNED_CONFIDENCE = "owned_confidence"
    # By author, whatever became of it.
    HYPOTHESES_BY = "hypotheses_by"
    EVIDENCE_BY = "evidence_by"
    EVENTS_BY = "events_by"


class Key(NamedTuple):
    """A part that doesn't apply is empty, since a unique constraint tells one null from another."""

    counted: str
    name: str = ""
    channel: str = ""
    status: str = ""


Tallies = Counter[Key]


def of_hypothesis(columns: Mapping[str, Any]) -> dict[Key, int]:
    channel, status = columns["channel"] or "", str(columns["status"])
    written = {Key(Counted.HYPOTHESES_BY, columns["created_by"], channel): 1}
    if columns["is_archived"]:
        return written | {Key(Counted.ARCHIVED, "", channel, status): 1}
    confidence = round(columns["confidence"] * CONFIDENCE_UNITS)
    evidence = sum(columns[f"{kind}_count"] for kind in ("supporting", "contradicting", "neutral"))
    if columns["distrust"]:
        written[Key(Counted.DISTRUSTED, str(columns["distrust"]), channel)] = 1
    return written | {
        Key(Counted.HYPOTHESES, "", channel, status): 1,
        Key(Counted.CONFIDENCE, "", channel, status): confidence,
        Key(Counted.STANDING_EVIDENCE, "", channel): evidence,
        Key(Counted.OWNED, columns["owner"], channel, status): 1,
        Key(Counted.OWNED_CONFIDENCE, columns["owner"], channel, status): confidence,
        **{Key(Counted.TAGGED, tag, channel): 1 for tag in columns["tags"]},
    }


def evidence_by(author: str, channel: str | None) -> Key:
    return Key(Counted.EVIDENCE_BY, author, channel or "")


def events_by(author: str) -> Key:
    return Key(Counted.EVENTS_BY, author)


def mean_confidence(units: int, count: int) -> float | None:
    return units / (count * CONFIDENCE_UNITS) if count else None
