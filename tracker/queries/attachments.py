"""Attached files: which there are, their bytes, and which one a text means."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from urllib.parse import unquote
from uuid import UUID

from django.db.models import BinaryField, Q, QuerySet, Sum
from django.db.models.functions import Substr

from tracker.method.errors import NotFound
from tracker.method.files import PIECE_BYTES, Shown, plain_name
from tracker.models import Attachment, FilePiece, Hypothesis, Subject, Workspace
from tracker.models.locking import give_connection_back
from tracker.queries.lookup import Id, find

START_BYTES = 8 * 1024
_BY_ID = re.compile(r"/attachments/([0-9a-f-]{36})(?:/content)?/?$")


def attachments_of(subject: Subject) -> QuerySet[Attachment]:
    found = Attachment.objects.filter(**subject.as_subject, removed_at=None)
    return found.order_by("created_at", "id")


def get_attachment(workspace: Workspace, attachment_id: Id) -> Attachment:
    attachment = find(workspace.attachment_set.all(), attachment_id, "file")
    if attachment.removed_at:
        raise NotFound("This file was removed.")
    return attachment


def pieces_of(workspace: Workspace, sha256: str) -> QuerySet[FilePiece]:
    return FilePiece.objects.filter(workspace=workspace, sha256=sha256)


def content_of(attachment: Attachment) -> Iterator[bytes]:
    """A query for each piece, so that a slow reader keeps no cursor open."""
    pieces = pieces_of(attachment.workspace, attachment.sha256).values_list("data", flat=True)
    for number in range(-(-attachment.size // PIECE_BYTES)):
        piece = bytes(pieces.get(number=number))
        give_connection_back()
        yield piece


def bytes_used(workspace: Workspace) -> int:
    contents = workspace.attachment_set.filter(removed_at=None).values("sha256", "size").distinct()
    return contents.aggregate(total=Sum("size"))["total"] or 0


@dataclass
class Files:
    """What a subject's page can show. An explanation also has its board's results."""

    subject: Subject
    as_of: datetime | None = None

    @cached_property
    def all(self) -> list[Attachment]:
        wanted = Q(**self.subject.as_subject)
        if isinstance(self.subject, Hypothesis) and self.subject.board_id:
            wanted |= Q(investigation=self.subject.board_id, check_id__isnull=False)
        found = Attachment.objects.filter(wanted, removed_at=None).order_by("created_at", "id")
        return list(found.filter(created_at__lte=self.as_of) if self.as_of else found)

    @property
    def own(self) -> list[Attachment]:
        return [each for each in self.all if each.subject_id == self.subject.id]

    @property
    def of_plan(self) -> list[Attachment]:
        return [each for each in self.all if each.in_plan]

    @property
    def loose(self) -> list[Attachment]:
        return [each for each in self.all if not (each.in_plan or each.topic_id)]

    def on(self, *topic_ids: UUID | None) -> list[Attachment]:
        return [each for each in self.all if each.topic_id and each.topic_id in topic_ids]

    @cached_property
    def starts(self) -> dict[str, bytes]:
        """The first bytes of each table and text, by content."""
        wanted = {each.sha256 for each in self.all if each.shown_as in (Shown.TABLE, Shown.TEXT)}
        pieces = FilePiece.objects.filter(
            workspace=self.subject.workspace_id, sha256__in=wanted, number=0
        )
        start = Substr("data", 1, START_BYTES, output_field=BinaryField())
        return {sha256: bytes(data) for sha256, data in pieces.values_list("sha256", start)}

    def meant_by(
        self, address: str, own: Sequence[Attachment] = (), written_at: datetime | None = None
    ) -> Attachment | None:
        """By its address, or by its name.

        Of several with one name, a text means its own, or else the last that it could have seen.
        So a later plot never takes the place of the one that an earlier finding showed.
        """
        if by_id := _BY_ID.search(address):
            return next((each for each in self.all if str(each.id) == by_id[1]), None)
        if ":" in address.partition("/")[0] or address.startswith("//"):
            return None
        name = plain_name(unquote(address).rpartition("/")[2])
        named = [each for each in self.all if each.name == name]
        seen = [each for each in named if written_at and each.created_at <= written_at]
        candidates = [each for each in named if each in own] or seen or named[:1]
        return candidates[-1] if candidates else None
