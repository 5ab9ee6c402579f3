"""Events on comments, about a hypothesis or an investigation."""

from uuid import UUID

from tracker.method.events.base import Payload, WithContent


class CommentAdded(WithContent):
    """The comment has the same id as this event."""

    event_type, icon, wording = "comment_added", "comment", "commented"
    reply_to: UUID | None = None
    # The author of what it replies to.
    replies_to: str | None = None
    evidence_id: UUID | None = None
    check_id: UUID | None = None
    mentions: list[str] = []

    def describe(self) -> str:
        if self.replies_to:
            return f"replied to {self.replies_to}"
        about = " on evidence" if self.evidence_id else " on a check" if self.check_id else ""
        return self.wording + about


class CommentEdited(WithContent):
    event_type, icon, wording = "comment_edited", "comment", "edited a comment"
    comment_id: UUID
    # Those that the comment didn't have before.
    mentions: list[str] = []


class CommentDeleted(Payload):
    event_type, icon, wording = "comment_deleted", "comment", "deleted a comment"
    comment_id: UUID
