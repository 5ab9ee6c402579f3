"""Events told as sentences, for pages and for messages."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from tracker.method.events import hypotheses as events
from tracker.method.events.boards import LookTaken, RunProgressed, SurveyStarted
from tracker.method.events.comments import CommentAdded, CommentDeleted, CommentEdited
from tracker.method.events.files import FileAttached
from tracker.method.events.notes import InboxAcknowledged
from tracker.method.events.reviews import ReviewEnded, ReviewGiven, ReviewRequested
from tracker.method.fields import as_text
from tracker.method.lifecycle import Status
from tracker.method.signals import SIGNAL_TYPES
from tracker.method.wording import quoted
from tracker.models import Comment, Event, Evidence, Hypothesis, Investigation, Subject, Workspace
from tracker.queries.hypotheses import hypotheses_in


@dataclass
class Story:
    event: Event
    about: Hypothesis | None = None
    other: Hypothesis | None = None
    evidence: Evidence | None = None
    investigation: Investigation | None = None
    comment: Comment | None = None

    @property
    def subject(self) -> Subject | None:
        return self.about or self.investigation

    @property
    def icon(self) -> str:
        return self.event.payload.symbol()

    @property
    def did(self) -> str:
        return self.event.payload.describe()

    @property
    def note(self) -> str | None:
        """A comment is told as it reads now."""
        return self.comment.content if self.comment else self.event.payload.remark()

    @property
    def place_in_discussion(self) -> UUID | None:
        """The id of the comment or the review that it tells of."""
        if isinstance(payload := self.event.payload, ReviewGiven | ReviewEnded):
            return payload.review_id
        return self.comment.id if self.comment else None

    @property
    def sentence(self) -> str:
        """As plain text. A page links the other hypothesis instead."""
        other = f" {quoted(self.other.statement)}" if self.other else ""
        return f"{self.event.created_by} {self.did}{other}"

    @property
    def text(self) -> str:
        """All of it, for a reader who is not on its page."""
        about = self.sentence + (f", on {quoted(self.subject.title)}" if self.subject else "")
        if self.comment and self.comment.deleted_at:
            return f"{about}. The comment was deleted."
        return f"{about}: {self.note}" if self.note else f"{about}."

    @property
    def page_path(self) -> str | None:
        place = f"#comment-{self.place_in_discussion}" if self.place_in_discussion else ""
        return self.subject.page_path + place if self.subject else None

    @property
    def edits(self) -> list[dict[str, Any]]:
        """Each edited field of a hypothesis, with its old and new value as text."""
        if not isinstance(payload := self.event.payload, events.Updated):
            return []
        return [
            {"field": name, "old": as_text(change.old), "new": as_text(change.new)}
            for name, change in payload.edits().items()
            if not isinstance(change.new, bool)
        ]


def worth_telling(log: QuerySet[Event]) -> QuerySet[Event]:
    """Leaves out what another event's story already says."""
    on_evidence = Q(event_type=events.ConfidenceChanged.event_type, data__evidence_id__isnull=False)
    on_revision = Q(event_type=events.StatusChanged.event_type, data__new_status=Status.REVISED)
    steps = (InboxAcknowledged, RunProgressed, SurveyStarted, LookTaken)
    routine = Q(
        event_type__in=[each.event_type for each in (*steps, CommentEdited, CommentDeleted)]
    )
    along = Q(event_type=FileAttached.event_type, data__along__isnull=False)
    return log.exclude(on_evidence | on_revision | routine | along).order_by("-sequence")


# What a timeline can be narrowed to, by the types of its events.
PARTS = {
    "evidence": [events.EvidenceAdded.event_type],
    "discussion": [each.event_type for each in (CommentAdded, ReviewRequested, ReviewGiven)],
}


def news(log: QuerySet[Event]) -> QuerySet[Event]:
    """For a feed of many hypotheses, where signals and far ends of links would be echoes."""
    on_links = (events.RelationshipCreated.event_type, events.RelationshipRemoved.event_type)
    far_end = Q(event_type__in=on_links, data__is_source=False)
    # An investigation tells its own story, which its explanations would only repeat.
    on_a_board = Q(hypothesis__board__isnull=False) & ~Q(event_type__in=PARTS["discussion"])
    return worth_telling(log).exclude(Q(event_type__in=SIGNAL_TYPES) | far_end | on_a_board)


def comment_id_of(event: Event) -> UUID | None:
    match payload := event.payload:
        case CommentAdded():
            return event.id
        case CommentEdited():
            return payload.comment_id
    return None


def tell(workspace: Workspace, log: Iterable[Event]) -> list[Story]:
    told = [(e, e.payload.named_hypothesis(), e.payload.named_evidence()) for e in log]
    ids = {each for event, other, _ in told for each in (event.hypothesis_id, other) if each}
    hypotheses = hypotheses_in(workspace).in_bulk(ids)
    evidence = workspace.evidence_set.in_bulk({each for _, _, each in told if each})
    boards = workspace.investigation_set.in_bulk({e.investigation_id for e, _, _ in told} - {None})
    comments = workspace.comment_set.in_bulk({comment_id_of(e) for e, _, _ in told} - {None})
    return [
        Story(
            event,
            about=hypotheses.get(event.hypothesis_id),
            other=hypotheses.get(other_id),
            evidence=evidence.get(evidence_id),
            investigation=boards.get(event.investigation_id),
            comment=comments.get(comment_id_of(event)),
        )
        for event, other_id, evidence_id in told
    ]
