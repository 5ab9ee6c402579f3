"""A hidden workspace holds an export until it is checked whole, or what is being deleted."""

import secrets
from typing import Any

from django.db import IntegrityError, OperationalError
from django.db.models import Exists, Model, OuterRef, QuerySet

from tracker import models
from tracker.actions.participants import enrol
from tracker.actions.tallies import add_to_tallies
from tracker.method.names import ParticipantKind
from tracker.models import Workspace
from tracker.models.locking import write_transaction
from tracker.queries.tallies import stored_tallies

_AT_ONCE = 500
# The tables of the record that name their workspace, each before those that it points at.
RECORD: tuple[type[Model], ...] = (
    *(
        models.SearchEntry,
        models.InboxItem,
        models.Event,
        models.ScoreRow,
        models.AuditRow,
        models.Tag,
    ),
    *(models.Insight, models.Channel, models.Relationship, models.Follow, models.Review),
    *(models.ReviewRequest, models.Attachment, models.FilePiece, models.Comment, models.Forecast),
    *(models.Evidence, models.Look, models.Alert, models.Survey, models.Run, models.Check),
    *(models.Explanation, models.Hypothesis, models.Investigation),
)


def hidden_slug() -> str:
    return f"hidden-{secrets.token_hex(12)}"


def open_staging(destination: Workspace | None, **settings: Any) -> Workspace:
    with write_transaction():
        return Workspace.with_hidden.create(
            slug=hidden_slug(), is_hidden=True, staging_for=destination, **settings
        )


def _drop_what_is_there(staged: Workspace, there: Workspace) -> None:
    """What the destination has under the same name stays as it is."""

    def clashing(model: type[Model], *columns: str) -> QuerySet[Any]:
        rows = model._default_manager
        same = rows.filter(workspace=there, **{name: OuterRef(name) for name in columns})
        return rows.filter(Exists(same), workspace=staged)

    clashing(models.Channel, "name").delete()
    clashing(models.Follow, "channel", "created_by").delete()
    clashing(models.FilePiece, "sha256").delete()
    clashing(models.Hypothesis, "import_id").update(import_id=None)


def move_record(source: Workspace, destination: Workspace) -> None:
    """Moves every row to `destination`. The caller has locked the workspace that is visible."""
    _drop_what_is_there(source, destination)
    for model in RECORD:
        model._default_manager.filter(workspace=source).update(workspace=destination)
    kinds = source.participants.values_list("name", "kind")
    enrol(destination, {name: ParticipantKind(kind) for name, kind in kinds})
    add_to_tallies(destination, stored_tallies(source))
    source.tallies.all().delete()


def _empty(workspace: Workspace) -> None:
    """In short transactions, so that no request waits long behind it."""
    for model in RECORD:
        rows = model._default_manager.filter(workspace=workspace)
        # A revision keeps its parent from being deleted, so the latest go first.
        rows = rows.order_by("-revision") if model is models.Hypothesis else rows
        ids = list(rows.values_list("pk", flat=True).iterator())
        at_once = 20 if model is models.FilePiece else _AT_ONCE
        for start in range(0, len(ids), at_once):
            with write_transaction():
                model._default_manager.filter(pk__in=ids[start : start + at_once]).delete()


def discard(workspace: Workspace, tries: int = 3) -> None:
    """A write that began before it was hidden may still land, and then it takes another try."""
    assert workspace.is_hidden
    try:
        _empty(workspace)
        with write_transaction():
            Workspace.with_hidden.filter(pk=workspace.pk).delete()
    except (IntegrityError, OperationalError):
        if tries == 1:
            raise
        discard(workspace, tries - 1)
