"""Attaching files to a hypothesis or an investigation, and removing them."""

from collections.abc import Sequence
from typing import Self
from uuid import UUID

from django.conf import settings
from pydantic import BaseModel, Field, model_validator

from tracker.access.actor import Actor
from tracker.actions.journal import Journal, Written
from tracker.actions.reviews.ending import outdate_approvals
from tracker.actions.writing import writing
from tracker.method import fields, lifecycle, limits
from tracker.method.errors import Conflict, InvalidField, NotAllowed, Refusal, TooLarge
from tracker.method.events.files import FileAttached, FileRemoved
from tracker.method.files import PIECE_BYTES, Upload, size_in_words
from tracker.method.lifecycle import BEFORE_TESTING
from tracker.method.review import Stage
from tracker.method.roles import Power
from tracker.models import Attachment, FilePiece, Hypothesis, Subject, Workspace
from tracker.queries.attachments import attachments_of, bytes_used, get_attachment, pieces_of
from tracker.queries.lookup import Id
from tracker.queries.reviews import comments_on
from tracker.queries.subjects import SubjectId, check_topic


class Placement(BaseModel):
    evidence_id: UUID | None = Field(None, description="On a hypothesis: what it belongs to.")
    check_id: UUID | None = Field(None, description="On an investigation: what it belongs to.")
    comment_id: UUID | None = Field(None, description="Your own comment that it belongs to.")
    in_plan: bool | None = Field(
        None, description="Left out, a file on a hypothesis itself is in the plan until testing."
    )
    reason: fields.OptionalText = Field(None, description="For adding to the plan while testing.")

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(map(bool, (self.evidence_id, self.check_id, self.comment_id, self.in_plan))) > 1:
            raise ValueError("Give at most one of evidence_id, check_id, comment_id and in_plan")
        return self

    @property
    def topic_id(self) -> UUID | None:
        return self.evidence_id or self.check_id or self.comment_id


def check_room(workspace: Workspace, more: int) -> None:
    quota, used = settings.ATTACHMENT_QUOTA_MB * 2**20, bytes_used(workspace)
    if more and used + more > quota:
        raise TooLarge(
            f"This workspace’s files take {size_in_words(used)} of its {size_in_words(quota)}, "
            f"which leaves no room for {size_in_words(more)}. Remove some, or ask whoever runs "
            "the server to raise ATTACHMENT_QUOTA_MB."
        )


def _lock(journal: Journal, wanted: SubjectId) -> Subject:
    """The workspace too, whose quota and contents all its subjects share."""
    journal.lock_workspace()
    subject = journal.lock_subject(wanted)
    if isinstance(subject, Hypothesis):
        lifecycle.check_not_archived(subject.is_archived)
    return subject


def _check_own_comment(actor: Actor, subject: Subject, comment_id: UUID) -> None:
    comment = comments_on(subject).filter(id=comment_id, deleted_at=None).first()
    if comment is None:
        raise InvalidField("comment_id", f"This {subject.noun} has no such comment.")
    if comment.created_by != actor.name:
        raise NotAllowed(f"Only its author, {comment.created_by}, can add to this comment.")


def _is_for_plan(subject: Subject, place: Placement) -> bool:
    if not isinstance(subject, Hypothesis):
        if place.in_plan:
            raise InvalidField("in_plan", "Only a hypothesis has a plan.")
        return False
    if subject.status in BEFORE_TESTING:
        return not place.topic_id and place.in_plan is not False
    if place.in_plan:
        lifecycle.check_open(subject.status)
        if not place.reason:
            raise InvalidField("reason", "Testing has begun, so say why you are amending the plan.")
    return bool(place.in_plan)


def _store_content(journal: Journal, upload: Upload) -> None:
    if pieces_of(journal.workspace, upload.sha256).exists():
        return
    check_room(journal.workspace, upload.size)
    upload.content.seek(0)
    for number, data in enumerate(iter(lambda: upload.content.read(PIECE_BYTES), b"")):
        piece = FilePiece(workspace=journal.workspace, sha256=upload.sha256, number=number)
        piece.data = data
        journal.rows.add(piece)
        journal.rows.save()


def _outdate_approvals(journal: Journal, subject: Subject, attachment: Attachment) -> None:
    if attachment.in_plan:
        outdate_approvals(journal, subject, *Stage)
    elif attachment.evidence_id or attachment.check_id:
        outdate_approvals(journal, subject, Stage.CONCLUSION)


def _attach(
    journal: Journal, subject: Subject, upload: Upload, place: Placement, along: bool
) -> Attachment:
    topic = place.model_dump(include={"evidence_id", "check_id", "comment_id"})
    same = {"name": upload.name, "sha256": upload.sha256, "in_plan": _is_for_plan(subject, place)}
    journal.warnings += upload.warnings
    # A double click, or a program that tries again.
    if earlier := attachments_of(subject).filter(**topic, **same).first():
        return earlier
    if attachments_of(subject).count() >= limits.FILES:
        raise Conflict(f"One {subject.noun} holds at most {limits.FILES} files. Send an archive.")
    _store_content(journal, upload)
    attachment = Attachment(
        **{**journal.stamp, **subject.as_subject, **topic, **same},
        size=upload.size,
        shown_as=upload.shown_as.value,
        width=upload.width,
        height=upload.height,
    )
    journal.rows.add(attachment)
    is_testing = isinstance(subject, Hypothesis) and subject.status not in BEFORE_TESTING
    attached = FileAttached(
        **same,
        attachment_id=attachment.id,
        amendment=attachment.in_plan and is_testing,
        reason=place.reason,
        along=along,
    )
    journal.record(attached, subject)
    _outdate_approvals(journal, subject, attachment)
    return attachment


def attach_files(
    actor: Actor,
    wanted: SubjectId,
    uploads: Sequence[Upload],
    place: Placement,
    *,
    along: bool = False,
) -> Written[list[Attachment]]:
    """`along` says that what they belong to is made in the same transaction."""
    with writing(actor, Power.COMMENT if place.comment_id else Power.WRITE) as journal:
        subject = _lock(journal, wanted)
        check_topic(subject, place.evidence_id, place.check_id)
        if place.comment_id:
            _check_own_comment(actor, subject, place.comment_id)
        return journal.written([_attach(journal, subject, each, place, along) for each in uploads])


def why_not_remove(actor: Actor, subject: Subject, attachment: Attachment) -> Refusal | None:
    if attachment.created_by != actor.name and not actor.is_admin:
        return NotAllowed(
            f"Only {attachment.created_by}, who attached it, or an admin can remove this file."
        )
    if attachment.comment_id:
        return None
    if not actor.can_write:
        return NotAllowed("A viewer can remove only the files on their comments.")
    if attachment.in_plan and getattr(subject, "status", None) not in BEFORE_TESTING:
        return Conflict(
            "This file is part of the plan that was tested. Attach a new one as an amendment."
        )
    given_at = subject.verdict_given_at if subject.is_concluded else None
    if given_at and attachment.created_at <= given_at:
        return Conflict("This file was on record at the verdict, and a conclusion is permanent.")
    return None


def discard(journal: Journal, attachment: Attachment) -> None:
    """Its name stays on record. Its bytes go, unless another attachment has the same."""
    journal.rows.hold(attachment).removed_at = journal.now
    if not journal.workspace.attachment_set.filter(
        sha256=attachment.sha256, removed_at=None
    ).exists():
        pieces_of(journal.workspace, attachment.sha256).delete()


def remove_attachment(actor: Actor, attachment_id: Id) -> Written[Attachment]:
    with writing(actor, Power.COMMENT) as journal:
        journal.lock_workspace()
        attachment = get_attachment(actor.workspace, attachment_id)
        subject = _lock(journal, SubjectId.of(attachment.subject))
        if refusal := why_not_remove(actor, subject, attachment):
            raise refusal
        discard(journal, attachment)
        journal.record(FileRemoved(attachment_id=attachment.id, name=attachment.name), subject)
        _outdate_approvals(journal, subject, attachment)
        return journal.written(attachment)
