"""Which end of a link gets a signal, how urgent it is, and what to do about it."""

from enum import IntEnum
from typing import NamedTuple

from tracker.method.distrust import WAIT_FOR_DOUBT
from tracker.method.events import signals
from tracker.method.events.base import Payload
from tracker.method.lifecycle import OPEN, VERDICTS, VOIDED, Status
from tracker.method.links import RelationshipType


class Priority(IntEnum):
    LOW = 0
    NORMAL = 1
    HIGH = 2
    IMMEDIATE = 3


class Signals(NamedTuple):
    on_evidence: type[signals.EvidenceSignal]
    on_retraction: type[signals.RetractionSignal]
    on_status: type[signals.StatusSignal]


SIGNALS: dict[str, Signals] = {
    RelationshipType.DECOMPOSES_INTO: Signals(
        signals.ChildEvidenceAdded, signals.ChildEvidenceRetracted, signals.ChildStatusChanged
    ),
    RelationshipType.COMPETES_WITH: Signals(
        signals.CompetingEvidenceAdded,
        signals.CompetingEvidenceRetracted,
        signals.CompetingStatusChanged,
    ),
    RelationshipType.DEPENDS_ON: Signals(
        signals.DependencyEvidenceAdded,
        signals.DependencyEvidenceRetracted,
        signals.DependencyStatusChanged,
    ),
}
SIGNAL_TYPES = frozenset(signal.event_type for each in SIGNALS.values() for signal in each)


def other_end_is_signalled(relationship_type: str, *, sender_is_source: bool) -> bool:
    """A whole hears of its parts and a dependent of its premises. Rivals hear of each other."""
    return relationship_type == RelationshipType.COMPETES_WITH or not sender_is_source


def undermines(payload: Payload, verdict: str | None) -> bool:
    """Whether a signal gives cause to doubt the verdict of the hypothesis that gets it."""
    match payload, verdict:
        case signals.StatusSignal(new_status=status), Status.REFUTED:
            return status == VOIDED
        case signals.CompetingStatusChanged(new_status=status), Status.SUPPORTED:
            return status == Status.SUPPORTED
        case signals.DependencyStatusChanged(new_status=status), Status.SUPPORTED:
            return status in (Status.REFUTED, VOIDED)
        case signals.ChildStatusChanged(new_status=status, critical=True), Status.SUPPORTED:
            return status in (Status.REFUTED, VOIDED)
    return False


def priority_of(payload: Payload, status: str = Status.TESTING) -> Priority:
    """`status` is that of the hypothesis that the event is on."""
    if status not in OPEN and not undermines(payload, status):
        return Priority.LOW
    match payload:
        case signals.CompetingStatusChanged() | signals.DependencyStatusChanged():
            return Priority.IMMEDIATE
        case signals.ChildStatusChanged() | signals.CompetingEvidenceAdded():
            return Priority.HIGH
        case signals.Signal():
            return Priority.NORMAL
    return Priority.LOW


def suggestion(
    payload: Payload, *, receiver_is_open: bool, parts_concluded: bool, source_in_doubt: bool
) -> str:
    match payload:
        case signals.Signal() if not receiver_is_open:
            return "Yours is closed: read this, and revise yours only if it changes the picture."
        case signals.StatusSignal(new_status=status) if status == VOIDED:
            return "That conclusion was voided: take back whatever you built on it."
        case signals.StatusSignal(new_status=status) if status in VERDICTS and source_in_doubt:
            return f"A linked hypothesis is {status}: {WAIT_FOR_DOUBT}"
        case signals.RetractionSignal():
            return (
                "Evidence that you were told of was retracted: take back any step you based on it."
            )
        case signals.CompetingStatusChanged(new_status=Status.SUPPORTED):
            return "A rival is supported: refute yours, unless both can be true."
        case signals.CompetingStatusChanged(new_status=Status.REFUTED):
            return "A rival is refuted: consider raising your confidence."
        case signals.CompetingStatusChanged(new_status=status):
            return f"A rival is now {status}: check that yours still predicts something different."
        case signals.DependencyStatusChanged(new_status=Status.REFUTED):
            return "What it depends on was refuted: rework this claim or drop it."
        case signals.DependencyStatusChanged(new_status=status):
            return f"What it depends on is now {status}: check that this claim still stands on it."
        case signals.ChildStatusChanged(new_status=Status.REFUTED, critical=True):
            return "A critical part is refuted: take the parent below 0.5."
        case signals.ChildStatusChanged(new_status=status) if (
            parts_concluded and status in VERDICTS
        ):
            return "All parts have concluded: conclude the parent."
        case signals.ChildStatusChanged(new_status=status):
            return f"A part is now {status}: bring the parent's confidence in line."
        case signals.CompetingEvidenceAdded():
            return "A rival has new evidence. What helps a rival hurts yours: look again."
        case signals.ChildEvidenceAdded():
            return "A part has new evidence: bring your confidence in line."
        case signals.DependencyEvidenceAdded():
            return "What it depends on has new evidence: bring your confidence in line."
    return "Read it."
