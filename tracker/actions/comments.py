"""Commenting on a hypothesis or an investigation."""

from uuid import UUID

from django.db.models import Q

from tracker.access.actor import Actor
from tracker.actions.attachments import discard
from tracker.actions.inbox import mark_read
from tracker.actions.inputs import CommentChanges, NewComment
from tracker.actions.journal import Journal, Written
from tracker.actions.mentions import who_is_mentioned
from tracker.actions.writing import writing
from tracker.method import lifecycle
from tracker.method.errors import Conflict, InvalidField, NotAllowed
from tracker.method.events import comments as events
from tracker.method.roles import Power
from tracker.models import Comment, Hypothesis, InboxItem, Review, Subject
from tracker.queries.attachments import attachments_of
from tracker.queries.lookup import Id, find
from tracker.queries.reviews import comments_on, reviews_of
from tracker.queries.subjects import SubjectId, check_topic


def _lock(journal: Journal, wanted: SubjectId) -> Subject:
    subject = journal.lock_subject(wanted)
    if isinstance(subject, Hypothesis):
        lifecycle.check_not_archived(subject.is_archived)
    return subject


def _replied_to(subject: Subject, reply_to: UUID) -> Comment | Review:
    found = comments_on(subject).filter(id=reply_to).first()
    if parent := found or reviews_of(subject).filter(id=reply_to).first():
        return parent
    raise InvalidField("reply_to", f"This {subject.noun} has no such comment or review.")


def add_comment(actor: Actor, wanted: SubjectId, new: NewComment) -> Written[Comment]:
    """A reply is about what its parent is about, unless it says otherwise."""
    with writing(actor, Power.COMMENT) as journal:
        subject = _lock(journal, wanted)
        check_topic(subject, new.evidence_id, new.check_id)
        parent = _replied_to(subject, new.reply_to) if new.reply_to else None
        topic = (
            parent if isinstance(parent, Comment) and not (new.evidence_id or new.check_id) else new
        )
        said = {
            "content": new.content,
            "reply_to": new.reply_to,
            "evidence_id": topic.evidence_id,
            "check_id": topic.check_id,
            "mentions": who_is_mentioned(journal, new.content),
        }
        added = events.CommentAdded(**said, replies_to=parent.created_by if parent else None)
        event = journal.record(added, subject)
        comment = Comment(**journal.stamp, **subject.as_subject, **said, id=event.id)
        return journal.written(journal.rows.add(comment))


def _hold_own(journal: Journal, subject: Subject, comment_id: Id) -> Comment:
    comment = journal.rows.hold(find(comments_on(subject), comment_id, "comment"))
    if comment.created_by != journal.actor.name:
        raise NotAllowed(f"Only its author, {comment.created_by}, can change this comment.")
    if comment.deleted_at:
        raise Conflict("This comment was deleted.")
    return comment


def edit_comment(
    actor: Actor, wanted: SubjectId, comment_id: Id, changes: CommentChanges
) -> Written[Comment]:
    with writing(actor, Power.COMMENT) as journal:
        subject = _lock(journal, wanted)
        comment = _hold_own(journal, subject, comment_id)
        if changes.content != comment.content:
            mentions = who_is_mentioned(journal, changes.content)
            edited = events.CommentEdited(
                comment_id=comment.id,
                content=changes.content,
                mentions=[name for name in mentions if name not in comment.mentions],
            )
            comment.content, comment.mentions = changes.content, mentions
            comment.edited_at = journal.now
            journal.record(edited, subject)
        return journal.written(comment)


def delete_comment(actor: Actor, wanted: SubjectId, comment_id: Id) -> Written[Comment]:
    """Its place stays, for the replies. The log, which is never edited, keeps its words."""
    with writing(actor, Power.COMMENT) as journal:
        journal.lock_workspace()
        subject = _lock(journal, wanted)
        comment = _hold_own(journal, subject, comment_id)
        comment.content, comment.mentions, comment.deleted_at = "", [], journal.now
        for attachment in attachments_of(subject).filter(comment_id=comment.id):
            discard(journal, attachment)
        of_it = Q(event__id=comment.id) | Q(event__data__comment_id=str(comment.id))
        mark_read(journal, InboxItem.objects.filter(of_it, **subject.as_subject))
        journal.record(events.CommentDeleted(comment_id=comment.id), subject)
        return journal.written(comment)
