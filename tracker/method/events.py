"""The kinds of event, and what the events alone say about a hypothesis."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from tracker.method.lifecycle import VERDICTS


class EventType(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    ARCHIVED = "archived"
    UNARCHIVED = "unarchived"
    STATUS_CHANGED = "status_changed"
    CONFIDENCE_CHANGED = "confidence_changed"
    EVIDENCE_ADDED = "evidence_added"
    EVIDENCE_RETRACTED = "evidence_retracted"
    CONTRADICTION_WARNING = "confidence_contradiction_warning"
    REVISED = "revised"
    VOIDED = "voided"
    COMMENT_ADDED = "comment_added"
    RELATIONSHIP_CREATED = "relationship_created"
    RELATIONSHIP_REMOVED = "relationship_removed"

    CHILD_EVIDENCE_ADDED = "child_evidence_added"
    CHILD_EVIDENCE_RETRACTED = "child_evidence_retracted"
    CHILD_STATUS_CHANGED = "child_status_changed"
    COMPETING_EVIDENCE_ADDED = "competing_evidence_added"
    COMPETING_EVIDENCE_RETRACTED = "competing_evidence_retracted"
    COMPETING_STATUS_CHANGED = "competing_status_changed"
    DEPENDENCY_EVIDENCE_ADDED = "dependency_evidence_added"
    DEPENDENCY_EVIDENCE_RETRACTED = "dependency_evidence_retracted"
    DEPENDENCY_STATUS_CHANGED = "dependency_status_changed"

    INVESTIGATION_OPENED = "investigation_opened"
    INVESTIGATION_UPDATED = "investigation_updated"
    EXPLANATION_ADDED = "explanation_added"
    EXPLANATION_RULED_OUT = "explanation_ruled_out"
    RULING_RETRACTED = "ruling_retracted"
    CHECK_ADDED = "check_added"
    CHECK_UPDATED = "check_updated"
    CHECK_REMOVED = "check_removed"
    CHECK_UNREACHABLE = "check_unreachable"
    RESULT_RECORDED = "result_recorded"
    RESULT_RETRACTED = "result_retracted"
    CELLS_RATED = "cells_rated"
    RATINGS_CORRECTED = "ratings_corrected"
    MATRIX_IMPORTED = "matrix_imported"
    VERDICT_GIVEN = "verdict_given"
    VERDICT_LAPSED = "verdict_lapsed"
    LESSON_UPDATED = "lesson_updated"
    RUN_STARTED = "run_started"
    RUN_PROGRESSED = "run_progressed"
    RUN_ENDED = "run_ended"
    # An explanation changed as an ordinary hypothesis, and its board followed.
    BOARD_FOLLOWED = "board_followed"

    INSIGHT_CREATED = "insight_created"
    INSIGHT_UPDATED = "insight_updated"
    INSIGHT_DELETED = "insight_deleted"
    CHANNEL_CREATED = "channel_created"
    CHANNEL_UPDATED = "channel_updated"
    CHANNEL_DELETED = "channel_deleted"
    INBOX_ACKNOWLEDGED = "inbox_acknowledged"
    FLAG_ACKNOWLEDGED = "flag_acknowledged"
    HEARTBEAT_FINISHED = "heartbeat_finished"


class AccessEventType(StrEnum):
    WORKSPACE_CREATED = "workspace_created"
    WORKSPACE_CLAIMED = "workspace_claimed"
    SETTINGS_CHANGED = "settings_changed"
    KEY_CREATED = "key_created"
    KEY_REVOKED = "key_revoked"
    MEMBER_ADDED = "member_added"
    MEMBER_ROLE_CHANGED = "member_role_changed"
    SOURCE_GRANTED = "source_granted"
    SOURCE_WITHDRAWN = "source_withdrawn"
    MEMBER_REMOVED = "member_removed"
    INVITATION_CREATED = "invitation_created"
    INVITATION_REVOKED = "invitation_revoked"


@dataclass
class Replayed:
    status: str | None = None
    verdict: str | None = None
    confidence: float | None = None
    is_archived: bool = False
    # The type of each piece of evidence by its id, or "retracted".
    evidence: dict[str, str] = field(default_factory=dict)


REPLAYED = (
    *(EventType.CREATED, EventType.STATUS_CHANGED, EventType.CONFIDENCE_CHANGED),
    *(EventType.ARCHIVED, EventType.UNARCHIVED),
    *(EventType.EVIDENCE_ADDED, EventType.EVIDENCE_RETRACTED),
)


def replay(events: Iterable[tuple[str, dict[str, Any]]]) -> Replayed:
    """Rebuild a hypothesis's state from its (event_type, data) pairs, oldest first."""
    state = Replayed()
    for event_type, data in events:
        match event_type:
            case EventType.CREATED:
                state.status, state.confidence = data["status"], data["confidence"]
            case EventType.STATUS_CHANGED:
                state.status = data["new_status"]
                if state.status in VERDICTS:
                    state.verdict = state.status
            case EventType.CONFIDENCE_CHANGED:
                state.confidence = data["new_confidence"]
            case EventType.ARCHIVED | EventType.UNARCHIVED:
                state.is_archived = event_type == EventType.ARCHIVED
            case EventType.EVIDENCE_ADDED:
                state.evidence[data["evidence_id"]] = data["evidence_type"]
            case EventType.EVIDENCE_RETRACTED:
                state.evidence[data["evidence_id"]] = "retracted"
    return state
