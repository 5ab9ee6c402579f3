"""Files, kept in the database so that backups, exports and every app machine have them."""

from uuid import UUID

from django.db import models

from tracker.method import limits
from tracker.method.files import Shown
from tracker.models.base import choices
from tracker.models.subject import AboutSubject, one_subject
from tracker.models.workspace import Workspace


class Attachment(AboutSubject):
    name = models.CharField(max_length=limits.NAME_CHARS)
    size = models.PositiveIntegerField()
    sha256 = models.CharField(max_length=64)
    shown_as = models.CharField(max_length=8, choices=choices(Shown))
    width = models.PositiveIntegerField(null=True, blank=True)
    height = models.PositiveIntegerField(null=True, blank=True)

    # What it belongs to within its subject: at most one of these.
    evidence_id = models.UUIDField(null=True, blank=True)
    check_id = models.UUIDField(null=True, blank=True)
    comment_id = models.UUIDField(null=True, blank=True)
    in_plan = models.BooleanField(default=False)

    removed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [one_subject("attachment_has_subject")]
        indexes = [
            models.Index(
                fields=["workspace", "sha256", "size"],
                condition=models.Q(removed_at=None),
                name="attachment_by_content",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def content_path(self) -> str:
        return f"/api/v1/attachments/{self.id}/content"

    @property
    def topic_id(self) -> UUID | None:
        return self.evidence_id or self.check_id or self.comment_id

    @property
    def is_image(self) -> bool:
        return self.width is not None


class FilePiece(models.Model):
    """Part of one content, which all its attachments share. No reader holds a whole file."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    sha256 = models.CharField(max_length=64)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "sha256", "number"], name="piece_once")
        ]

    def __str__(self) -> str:
        return f"Piece {self.number} of {self.sha256[:12]}"
