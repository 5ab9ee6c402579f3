"""Taking a text, a file or a departed person's name out of a workspace for good."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from typing import Annotated, NamedTuple, Self
from uuid import UUID

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import F, ProtectedError
from django.utils import timezone
from pydantic import AfterValidator, BaseModel, Field, model_validator

from tracker.access.actor import Actor
from tracker.access.people import role_in
from tracker.actions import erasing
from tracker.actions.access_log import administering, log_access
from tracker.actions.attachments import discard
from tracker.actions.journal import Written
from tracker.actions.tallies import tally_afresh
from tracker.actions.writing import writing
from tracker.method import fields, limits
from tracker.method.erasing import SHORTEST, Eraser, NameEraser, TextEraser
from tracker.method.errors import Conflict, InvalidField
from tracker.method.events.access import Redacted
from tracker.method.events.notes import RecordRedacted
from tracker.method.hints import Notice
from tracker.method.names import PSEUDONYM, ParticipantKind, match_key
from tracker.method.roles import Power
from tracker.models import AccessEvent, Attachment, Participant, User, Workspace
from tracker.models.locking import lock_name
from tracker.queries import occurrences
from tracker.queries.attachments import get_attachment
from tracker.queries.occurrences import Place
from tracker.queries.subjects import SubjectId

_LATEST_EVENTS = 5


class Redaction(BaseModel):
    text: Annotated[fields.Text, AfterValidator(str.strip)] | None = Field(
        None, repr=False, description="Replaced wherever it occurs. Files that hold it are removed."
    )
    attachment_ids: list[UUID] = Field([], max_length=limits.FILES, description="Files to remove.")
    name: fields.OptionalName = Field(
        None, description="In place of text: a departed person's, which becomes a pseudonym."
    )
    in_sentences: bool = Field(
        True, description="False replaces a name only as an author or @name."
    )
    reason: fields.Statement = Field(repr=False)
    dry_run: bool = Field(False, description="Only say where it occurs.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.name) == bool(self.text or self.attachment_ids):
            raise ValueError("Give text, attachment_ids or both, or else a name")
        return self


@dataclass
class Outcome:
    marker: str
    occurrences: int = 0
    places: list[Place] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    redacted: bool = False


class Search(NamedTuple):
    outcome: Outcome
    # It differs once another redaction has been made.
    next_marker: str
    eraser: Eraser | None = None
    hits: list[occurrences.Hit] = []
    account: User | None = None


def _marker(workspace: Workspace) -> str:
    earlier = workspace.event_set.filter(
        hypothesis=None, event_type=RecordRedacted.event_type
    ).count()
    return f"[redacted-{earlier + 1}]"


def _text_eraser(workspace: Workspace, text: str) -> Eraser:
    eraser = TextEraser(text, _marker(workspace))
    if eraser.is_too_short:
        raise InvalidField(
            "text", f"Give at least {SHORTEST} characters, or much else would match."
        )
    if eraser.erase(eraser.marker) != eraser.marker:
        raise InvalidField("text", "That is part of the marker that redacted text is replaced by.")
    if occurrences.is_an_id(workspace, text):
        raise InvalidField("text", "That is an id that the record is built from.")
    for membership in workspace.memberships.select_related("user"):
        if eraser.erase(membership.user.username) != membership.user.username:
            raise InvalidField(
                "text", "That is in a member’s username. Remove them, then replace their name."
            )
    return eraser


def _departed(workspace: Workspace, name: str) -> list[Participant]:
    """The one who is meant, then any others whose names read the same."""
    namesakes = workspace.participants.filter(match_key=match_key(name)).select_related("user")
    people = sorted(
        namesakes, key=lambda each: (each.kind != ParticipantKind.PERSON, each.name != name)
    )
    if not people:
        raise InvalidField("name", "Nobody has written or been a member here under that name.")
    if any(each.user and role_in(workspace, each.user) for each in people):
        raise InvalidField(
            "name", f"{people[0].name} can still enter this workspace. Remove them first."
        )
    return people


def _pseudonym(workspace: Workspace) -> str:
    taken = {
        *User.objects.filter(username__istartswith=PSEUDONYM).values_list("username", flat=True),
        *workspace.participants.filter(name__startswith=PSEUDONYM).values_list("name", flat=True),
    }
    return next(name for number in count(1) if (name := f"{PSEUDONYM}{number}") not in taken)


def _detach_account(workspace: Workspace, user: User, eraser: Eraser) -> None:
    """A switched-off account takes its place, so the work stays a person's and the name taken."""
    lock_name("pseudonyms")
    if User.objects.filter(username__iexact=eraser.marker).exists():
        raise Conflict("Another name was being replaced at the same time. Try again.")
    stand_in = User.objects.create_user(eraser.marker, is_active=False)
    for rows in occurrences.tables_of(workspace):
        for column in rows.model._meta.concrete_fields:
            if column.related_model is User:
                rows.filter(**{column.name: user}).update(**{column.name: stand_in})
    # It goes too, unless another workspace still refers to it.
    with suppress(ProtectedError), transaction.atomic():
        LogEntry.objects.filter(content_type__model="user", object_id=user.pk).delete()
        user.delete()
        erasing.rewrite_all(eraser, AccessEvent.objects.filter(workspace=None))


def _files(workspace: Workspace, wanted: Redaction) -> list[Attachment]:
    """With every other attachment that has the same content."""
    holding = occurrences.files_holding(workspace, wanted.text) if wanted.text else []
    named = [get_attachment(workspace, each) for each in wanted.attachment_ids]
    digests = {each.sha256 for each in (*holding, *named)}
    return list(workspace.attachment_set.filter(sha256__in=digests, removed_at=None).order_by("id"))


def _search(workspace: Workspace, wanted: Redaction) -> Search:
    marker, files = _marker(workspace), _files(workspace, wanted)
    eraser: Eraser
    account = None
    if wanted.name:
        person, *others = _departed(workspace, wanted.name)
        people = workspace.participants.filter(kind=ParticipantKind.PERSON).exclude(id=person.id)
        account, names = person.user, [each.name for each in (*others, *people)]
        eraser = NameEraser(
            person.name, _pseudonym(workspace), names, in_sentences=wanted.in_sentences
        )
    elif wanted.text:
        eraser = _text_eraser(workspace, wanted.text)
    else:
        return Search(Outcome(marker, files=files), marker)
    hits = erasing.find_hits(workspace, eraser)
    for file in files:
        file.name = eraser.erase(file.name)
    places = occurrences.places_of(workspace, eraser, hits)
    return Search(Outcome(eraser.marker, len(hits), places, files), marker, eraser, hits, account)


def _remove_files(actor: Actor, outcome: Outcome) -> None:
    with writing(actor, Power.ADMINISTER, notifies=False) as journal:
        for file in outcome.files:
            journal.lock_subject(SubjectId.of(file.subject))
            discard(journal, actor.workspace.attachment_set.get(id=file.id))
        journal.record(RecordRedacted(marker=outcome.marker))


def _what_remains(is_scrubbed: bool) -> list[Notice]:
    notices = []
    if not is_scrubbed:
        message = (
            "The database was busy, so its files may hold the old bytes. Redact the same again "
            "to clear them."
        )
        notices.append(Notice(code="not_scrubbed", message=message))
    if any((settings.DATA_DIR / "backups").glob("*")):
        message = (
            "The folder backups, in the server’s data folder, has copies from before an upgrade, "
            "which may hold it too. Delete them once you won’t go back."
        )
        notices.append(Notice(code="earlier_backups", message=message))
    return notices


def _check_no_import(workspace: Workspace) -> None:
    """Its file, and the rows that it holds back, are out of a redaction's reach."""
    if any(each.is_under_way for each in workspace.import_set.all()):
        raise Conflict("An import is under way, and could bring it back. Try again when it ends.")


def _apply(actor: Actor, wanted: Redaction, search: Search) -> None:
    workspace, eraser, outcome = actor.workspace, search.eraser, search.outcome
    with administering(actor):
        _check_no_import(workspace)
        if _marker(workspace) != search.next_marker:
            raise Conflict("Something else was redacted at the same time. Try again.")
        _remove_files(actor, outcome)
        Workspace.objects.filter(pk=workspace.pk).update(redactions=F("redactions") + 1)
        if eraser:
            erasing.rewrite(workspace, eraser, search.hits)
            erasing.rewrite_server_notes(eraser)
        if eraser and search.account:
            _detach_account(workspace, search.account, eraser)
        logged = Redacted(
            marker=outcome.marker,
            reason=eraser.erase(wanted.reason) if eraser else wanted.reason,
            places=outcome.occurrences,
            files=len(outcome.files),
        )
        log_access(actor, logged)
        tally_afresh(workspace)
    outcome.redacted = True


def _catch_up(actor: Actor, eraser: Eraser, since: datetime) -> None:
    """What was written during the search may have copied it."""
    others = actor.workspace.event_set.order_by("-sequence")[:_LATEST_EVENTS]
    if any(
        each.created_at >= since and each.event_type != RecordRedacted.event_type for each in others
    ):
        hits = erasing.find_hits(actor.workspace, eraser)
        with administering(actor):
            erasing.rewrite(actor.workspace, eraser, hits)
            if hits:
                tally_afresh(actor.workspace)


def redact(actor: Actor, wanted: Redaction) -> Written[Outcome]:
    """It must not run inside another write, since it ends by rewriting SQLite's files."""
    actor.require(Power.ADMINISTER)
    # An action takes its time from when it began, and may commit well after.
    since = timezone.now() - timedelta(seconds=settings.LOCK_WAIT_SECONDS)
    # Reading a large workspace takes a while, so nothing is locked for it.
    search = _search(actor.workspace, wanted)
    if wanted.dry_run:
        return Written(search.outcome, [])
    if search.hits or search.outcome.files:
        _apply(actor, wanted, search)
        if search.eraser:
            _catch_up(actor, search.eraser, since)
    return Written(search.outcome, _what_remains(erasing.scrub_files()))
