"""Who hears of a change to a related hypothesis, how urgently, and what to do about it."""

from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

from tracker.method.events import EventType
from tracker.method.lifecycle import VERDICTS, VOIDED, Status


class RelationshipType(StrEnum):
    DECOMPOSES_INTO = "decomposes_into"
    COMPETES_WITH = "competes_with"
    DEPENDS_ON = "depends_on"


class Priority(IntEnum):
    LOW = 0
    NORMAL = 1
    HIGH = 2
    IMMEDIATE = 3


class Signals(NamedTuple):
    on_evidence: EventType
    on_retraction: EventType
    on_status: EventType


SIGNALS: dict[str, Signals] = {
    RelationshipType.DECOMPOSES_INTO: Signals(
        EventType.CHILD_EVIDENCE_ADDED,
        EventType.CHILD_EVIDENCE_RETRACTED,
        EventType.CHILD_STATUS_CHANGED,
    ),
    RelationshipType.COMPETES_WITH: Signals(
        EventType.COMPETING_EVIDENCE_ADDED,
        EventType.COMPETING_EVIDENCE_RETRACTED,
        EventType.COMPETING_STATUS_CHANGED,
    ),
    RelationshipType.DEPENDS_ON: Signals(
        EventType.DEPENDENCY_EVIDENCE_ADDED,
        EventType.DEPENDENCY_EVIDENCE_RETRACTED,
        EventType.DEPENDENCY_STATUS_CHANGED,
    ),
}

_PRIORITIES: dict[str, Priority] = {
    EventType.COMPETING_STATUS_CHANGED: Priority.IMMEDIATE,
    EventType.DEPENDENCY_STATUS_CHANGED: Priority.IMMEDIATE,
    EventType.CHILD_STATUS_CHANGED: Priority.HIGH,
    EventType.COMPETING_EVIDENCE_ADDED: Priority.HIGH,
    EventType.CHILD_EVIDENCE_ADDED: Priority.NORMAL,
    EventType.DEPENDENCY_EVIDENCE_ADDED: Priority.NORMAL,
    **dict.fromkeys((each.on_retraction for each in SIGNALS.values()), Priority.NORMAL),
}
SIGNAL_TYPES = frozenset(_PRIORITIES)


def other_end_hears(relationship_type: str, *, speaker_is_source: bool) -> bool:
    """A parent hears its child and a dependent its premise; rivals hear each other."""
    return relationship_type == RelationshipType.COMPETES_WITH or not speaker_is_source


def priority_of(event_type: str) -> Priority:
    return _PRIORITIES.get(event_type, Priority.LOW)


def suggestion(
    event_type: str,
    data: dict[str, Any],
    *,
    hearer_is_open: bool = True,
    children_concluded: bool = False,
) -> str:
    status = data.get("new_status")
    if event_type in SIGNAL_TYPES and not hearer_is_open:
        return "Yours is closed: read this, and revise yours only if it changes the picture."
    if status == VOIDED:
        return "That conclusion was voided: take back whatever you built on it."
    if any(event_type == each.on_retraction for each in SIGNALS.values()):
        return "Evidence that you were told of was retracted: take back any step you based on it."
    match event_type, status:
        case EventType.COMPETING_STATUS_CHANGED, Status.SUPPORTED:
            return "A rival is supported: refute yours, unless both can be true."
        case EventType.COMPETING_STATUS_CHANGED, Status.REFUTED:
            return "A rival is refuted: consider raising your confidence."
        case EventType.COMPETING_STATUS_CHANGED, _:
            return f"A rival is now {status}: check that yours still predicts something different."
        case EventType.DEPENDENCY_STATUS_CHANGED, Status.REFUTED:
            return "Its premise fell: rework this claim or drop it."
        case EventType.DEPENDENCY_STATUS_CHANGED, _:
            return f"Its premise is now {status}: check that this claim still stands on it."
        case EventType.CHILD_STATUS_CHANGED, Status.REFUTED if data.get("critical"):
            return "A critical part is refuted: take the parent below 0.5."
        case EventType.CHILD_STATUS_CHANGED, _ if children_concluded and status in VERDICTS:
            return "All parts have concluded: conclude the parent."
        case EventType.CHILD_STATUS_CHANGED, _:
            return f"A part is now {status}: bring the parent's confidence in line."
        case EventType.COMPETING_EVIDENCE_ADDED, _:
            return "A rival has new evidence. What helps a rival hurts yours: look again."
        case EventType.CHILD_EVIDENCE_ADDED, _:
            return "A part has new evidence: bring your confidence in line."
        case EventType.DEPENDENCY_EVIDENCE_ADDED, _:
            return "Its premise has new evidence: bring your confidence in line."
    return "Read it."
