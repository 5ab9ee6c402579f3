"""Large workspaces, as copies of a generated 1,000: the actions would take an hour for 100,000.

Every generated id and host name starts with one marker, so replacing it makes a copy whose rows,
events and JSON all point at each other. Dates stay, so open work grows as fast as the archive.
"""

from itertools import count
from unittest import mock
from uuid import UUID

from django.db import connection
from django.db.models import Max

from benchmarks import baseline, workload
from tests.support.person import PASSWORD
from tracker.access.actor import Actor
from tracker.actions import people, workspaces
from tracker.actions.tallies import tally_afresh
from tracker.models import (
    AuditRow,
    Event,
    FilePiece,
    ScoreRow,
    SearchEntry,
    Tag,
    User,
    Workspace,
)
from tracker.models.locking import write_transaction
from tracker.server.copying import finish_copy
from tracker.server.first_run import prepare_database
from tracker.transfer.export_format import TABLES

SEED = 1_000


def _marker(copy):
    return f"be0c{copy:04x}"


def _workspace(slug):
    return workspaces.ensure_workspace(workspaces.NewWorkspace(slug=slug))


def _seed(slug, hypotheses, marker):
    ids = (UUID(f"{marker}{number:024x}") for number in count())
    workspace = _workspace(slug)
    with mock.patch("uuid6.uuid7", ids.__next__), write_transaction(is_one_action=False):
        workload.fill(workspace, hypotheses, marker)


def _first_thousand():
    with connection.schema_editor() as editor:
        editor.create_model(baseline.Thing)
        editor.create_model(baseline.Note)
    baseline.Thing.objects.bulk_create(baseline.Thing() for _ in range(baseline.THINGS))
    _seed("small", 100, "a11a0000")
    # A member first, since nobody can join under a name that has already written.
    lead = User.objects.create_user("lead", password=PASSWORD)
    people.admit(Actor.of_command(_workspace("large")), lead, people.Role.ADMIN)
    _seed("large", SEED, _marker(0))


def _copied(field, copy, events):
    """The SQL for one column of a copy."""
    column, kind = connection.ops.quote_name(field.column), field.db_type(connection)
    if field.name in ("sequence", "event"):
        return f"{column} + {copy * events}"
    if kind.startswith(("char", "text", "uuid", "jsonb")):
        replaced = f"replace(CAST({column} AS text), '{_marker(0)}', '{_marker(copy)}')"
        return f"CAST({replaced} AS {kind})"
    return column


def _copy(model, copies, events):
    fields = [field for field in model._meta.concrete_fields if not field.auto_created]
    keyed = next(f.column for f in fields if f.db_type(connection) in ("uuid", "char(32)"))
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    table = model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"CREATE TEMPORARY TABLE seed AS SELECT * FROM {table} "
            f"WHERE substr(CAST({keyed} AS text), 1, 8) = '{_marker(0)}'"
        )
        for copy in copies:
            values = ", ".join(_copied(field, copy, events) for field in fields)
            cursor.execute(f"INSERT INTO {table} ({columns}) SELECT {values} FROM seed")
        cursor.execute("DROP TABLE seed")


def generate(hypotheses):
    """Brings the workspace `large` up to that many."""
    prepare_database()
    if not Workspace.objects.exists():
        _first_thousand()
    large = Workspace.objects.get(slug="large")
    had, wanted = large.hypothesis_set.count() // SEED, hypotheses // SEED
    seeded = Event.objects.filter(id__lt=UUID(f"{_marker(1)}{0:024}"))
    events = seeded.aggregate(last=Max("sequence"))["last"]
    with write_transaction():
        for model in (
            *(table.model for table in TABLES.values() if table.model is not FilePiece),
            Tag,
            SearchEntry,
            ScoreRow,
            AuditRow,
        ):
            _copy(model, range(had, wanted), events)
        tally_afresh(large)
        finish_copy(connection)
