"""Events told as sentences, for timelines and activity feeds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from tracker.method.confidence import percent
from tracker.method.events import EventType
from tracker.method.fields import as_text
from tracker.method.lifecycle import VERDICTS
from tracker.method.signals import SIGNAL_TYPES, SIGNALS, RelationshipType
from tracker.models import Event, Evidence, Hypothesis, Workspace
from tracker.queries.heartbeat import Note, Row
from tracker.queries.hypotheses import hypotheses_in

_OTHER_KEYS = (
    "source_hypothesis_id",
    "related_hypothesis_id",
    "new_hypothesis_id",
    "parent_id",
    "explanation_id",
)
_SPEAKERS = {
    RelationshipType.COMPETES_WITH: "rival",
    RelationshipType.DECOMPOSES_INTO: "part",
    RelationshipType.DEPENDS_ON: "premise",
}
_LISTENERS = {
    RelationshipType.COMPETES_WITH: "rival",
    RelationshipType.DECOMPOSES_INTO: "whole",
    RelationshipType.DEPENDS_ON: "dependent",
}
_MOVES = {
    "active": "readied",
    "testing": "began testing",
    "inconclusive": "left unsettled",
    "voided": "voided the conclusion of",
}
_PLAIN: dict[str, tuple[str, str]] = {
    EventType.ARCHIVED: ("archived", "archived it"),
    EventType.UNARCHIVED: ("archived", "restored it"),
    EventType.REVISED: ("revised", "revised it into"),
    EventType.VOIDED: ("warning", "voided the conclusion"),
    EventType.COMMENT_ADDED: ("comment", "commented"),
    EventType.CONTRADICTION_WARNING: ("warning", "raised confidence on contradicting evidence"),
    EventType.EVIDENCE_RETRACTED: ("warning", "retracted evidence"),
    EventType.FLAG_ACKNOWLEDGED: ("heartbeat", "acknowledged a heartbeat flag"),
    EventType.HEARTBEAT_FINISHED: ("heartbeat", "finished a heartbeat"),
    EventType.INVESTIGATION_OPENED: ("investigation", "opened the investigation"),
    EventType.INVESTIGATION_UPDATED: ("edit", "edited the investigation"),
    EventType.EXPLANATION_ADDED: ("active", "proposed"),
    EventType.EXPLANATION_RULED_OUT: ("refuted", "ruled out"),
    EventType.RULING_RETRACTED: ("warning", "took back the ruling against"),
    EventType.CHECK_ADDED: ("investigation", "added a check"),
    EventType.CHECK_UPDATED: ("edit", "updated a check"),
    EventType.CHECK_REMOVED: ("edit", "removed a check"),
    EventType.RATINGS_CORRECTED: ("edit", "corrected ratings"),
    EventType.VERDICT_LAPSED: ("warning", "made a change that ended the provisional verdict"),
    EventType.CHECK_UNREACHABLE: ("warning", "could not do a check"),
    EventType.RESULT_RECORDED: ("passed", "recorded a result"),
    EventType.RESULT_RETRACTED: ("warning", "retracted a result"),
    EventType.CELLS_RATED: ("edit", "rated blank cells"),
    EventType.MATRIX_IMPORTED: ("investigation", "imported a matrix"),
    EventType.VERDICT_GIVEN: ("investigation", "gave the verdict"),
    EventType.LESSON_UPDATED: ("insight", "updated the lesson"),
    EventType.RUN_STARTED: ("testing", "started a run"),
    EventType.RUN_PROGRESSED: ("testing", "went on"),
    EventType.RUN_ENDED: ("investigation", "ended the run"),
    EventType.BOARD_FOLLOWED: ("trend", "changed an explanation"),
    EventType.INSIGHT_CREATED: ("insight", "recorded an insight"),
    EventType.INSIGHT_UPDATED: ("insight", "edited an insight"),
    EventType.INSIGHT_DELETED: ("insight", "deleted an insight"),
    EventType.CHANNEL_CREATED: ("insight", "gave a channel a goal"),
    EventType.CHANNEL_UPDATED: ("insight", "changed a channel’s goal"),
    EventType.CHANNEL_DELETED: ("insight", "removed a channel’s goal"),
}


@dataclass
class Story:
    event: Event
    icon: str
    did: str
    about: Hypothesis | None = None
    other: Hypothesis | None = None
    evidence: Evidence | None = None
    question: str | None = None

    @property
    def edits(self) -> list[dict[str, Any]]:
        """Each edited field with its old and new value, as text."""
        if self.event.event_type != EventType.UPDATED:
            return []
        return [
            {"field": name, **{side: as_text(value) for side, value in change.items()}}
            for name, change in self.event.data.items()
            if isinstance(change, dict)
        ]

    @property
    def note(self) -> str | None:
        data = self.event.data
        told = (data.get(key) for key in ("reason", "rationale", "content", "goal", "warning"))
        return next((text for text in told if isinstance(text, str)), None)


def _tell(event: Event) -> tuple[str, str]:
    data, kind = event.data, event.event_type
    match kind:
        case EventType.CREATED:
            return "draft", "recorded this revision of" if "parent_id" in data else "recorded it"
        case EventType.UPDATED:
            names = [
                name.replace("_", " ") for name, value in data.items() if isinstance(value, dict)
            ]
            return "edit", f"{'amended' if data.get('amendment') else 'edited'} {', '.join(names)}"
        case EventType.STATUS_CHANGED:
            status = data["new_status"]
            steps = {"testing": "started testing", "active": "marked it ready to test"}
            return status, f"concluded: {status}" if status in VERDICTS else steps.get(
                status, status
            )
        case EventType.CONFIDENCE_CHANGED:
            old, new = percent(data["old_confidence"]), percent(data["new_confidence"])
            return (
                "trend",
                f"stated {new}" if old == new else f"moved confidence from {old} to {new}",
            )
        case EventType.EVIDENCE_ADDED:
            return data["evidence_type"], f"added {data['evidence_type']} evidence"
        case EventType.RELATIONSHIP_CREATED | EventType.RELATIONSHIP_REMOVED:
            other = (_SPEAKERS if data["is_source"] else _LISTENERS)[data["relationship_type"]]
            verb = "linked" if kind == EventType.RELATIONSHIP_CREATED else "unlinked"
            return "link", f"{verb} the {other}"
    if kind in SIGNAL_TYPES:
        speaker = _SPEAKERS[data["relationship_type"]]
        if "new_status" in data:
            return "signal", f"{_MOVES.get(data['new_status'], data['new_status'])} the {speaker}"
        if kind == SIGNALS[data["relationship_type"]].on_retraction:
            return "signal", f"retracted {data['evidence_type']} evidence on the {speaker}"
        return "signal", f"added {data['evidence_type']} evidence to the {speaker}"
    return _PLAIN.get(kind, ("edit", kind.replace("_", " ")))


def worth_telling(events: QuerySet[Event]) -> QuerySet[Event]:
    """Leaves out what another event's story already says."""
    with_evidence = Q(event_type=EventType.CONFIDENCE_CHANGED, data__has_key="evidence_id")
    with_revision = Q(event_type=EventType.STATUS_CHANGED, data__new_status="revised")
    quiet = Q(event_type__in=(EventType.INBOX_ACKNOWLEDGED, EventType.RUN_PROGRESSED))
    return events.exclude(with_evidence | with_revision | quiet).order_by("-sequence")


def news(events: QuerySet[Event]) -> QuerySet[Event]:
    """For a feed of many hypotheses, where signals and far ends of links would be echoes."""
    far_end = Q(data__has_key="is_source", data__is_source=False)
    # An investigation tells its own story, which its explanations would only repeat.
    on_a_board = Q(hypothesis__board__isnull=False) & ~Q(event_type=EventType.COMMENT_ADDED)
    return worth_telling(events).exclude(Q(event_type__in=SIGNAL_TYPES) | far_end | on_a_board)


def _mentioned(event: Event, *keys: str) -> UUID | None:
    return next((UUID(event.data[key]) for key in keys if key in event.data), None)


def tell(workspace: Workspace, events: Iterable[Event]) -> list[Story]:
    told = [(e, _mentioned(e, *_OTHER_KEYS), _mentioned(e, "evidence_id")) for e in events]
    ids = {each for event, other, _ in told for each in (event.hypothesis_id, other) if each}
    hypotheses = hypotheses_in(workspace).in_bulk(ids)
    evidence = workspace.evidence_set.in_bulk({each for _, _, each in told if each})
    boards = workspace.investigation_set.filter(
        id__in={event.investigation_id for event, _, _ in told} - {None}
    )
    questions: dict[UUID | None, str] = dict(boards.values_list("id", "question"))
    return [
        Story(
            event,
            *_tell(event),
            about=hypotheses.get(event.hypothesis_id),
            other=hypotheses.get(other_id),
            evidence=evidence.get(evidence_id),
            question=questions.get(event.investigation_id),
        )
        for event, other_id, evidence_id in told
    ]


def with_stories(workspace: Workspace, items: Iterable[Row | Note]) -> list[tuple[Row, Story]]:
    """Inbox rows, each with the story of its most urgent event."""
    rows = [item for item in items if isinstance(item, Row)]
    return list(zip(rows, tell(workspace, [row.event for row in rows if row.event]), strict=True))
