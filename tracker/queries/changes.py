"""Numbers that differ once something has changed, so that an open page is redrawn only then."""

import re
from uuid import UUID

from django.db.models import BigIntegerField, OuterRef, QuerySet, Subquery

from tracker.access.actor import Actor
from tracker.models import Event, Workspace
from tracker.models.direct import fetch

_BLANK = re.compile(r"{(\w+)}")


class _Total(Subquery):
    template = "(SELECT COALESCE(SUM(sequence), 0) FROM (%(subquery)s) AS newest)"
    output_field = BigIntegerField()


def with_change_marker(workspaces: QuerySet[Workspace]) -> QuerySet[Workspace]:
    """Adds `change_marker`, a number that differs once anything in the record has changed.

    It covers several of the newest events, since on PostgreSQL a later one can commit first.
    """
    newest = Event.objects.filter(workspace=OuterRef("pk")).order_by("-sequence")
    return workspaces.annotate(change_marker=_Total(newest.values("sequence")[:32]))


def _newest(condition: str) -> str:
    return f"""(SELECT SUM(sequence) FROM (
        SELECT sequence FROM tracker_event WHERE {condition} ORDER BY sequence DESC LIMIT 8
    ) newest)"""


def _versions(table: str, ids: str) -> str:
    return f"(SELECT SUM(version) + COUNT(*) FROM tracker_{table} WHERE id IN ({ids}))"


# What a subject's page shows, besides the subject's own events.
_SHOWN_WITH = {
    "hypothesis": [
        _versions(
            "hypothesis", "SELECT target_id FROM tracker_relationship WHERE source_id = {id}"
        ),
        _versions(
            "hypothesis", "SELECT source_id FROM tracker_relationship WHERE target_id = {id}"
        ),
        _versions(
            "insight",
            "SELECT insight_id FROM tracker_insight_hypotheses WHERE hypothesis_id = {id}",
        ),
        _newest("investigation_id = (SELECT board_id FROM tracker_hypothesis WHERE id = {id})"),
    ],
    "investigation": [
        _versions(
            "hypothesis",
            "SELECT hypothesis_id FROM tracker_explanation WHERE investigation_id = {id}",
        ),
        _versions("investigation", "SELECT id FROM tracker_investigation WHERE parent_id = {id}"),
    ],
}
_UNREAD = """(SELECT MAX(id) FROM tracker_inboxitem
    WHERE workspace_id = {workspace} AND recipient = {reader} AND read_at IS NULL)"""


def subject_marker(reader: Actor, noun: str, subject_id: UUID) -> str:
    """For the page of one hypothesis or investigation, with its reader's count of unread news."""
    sql = f"SELECT {', '.join([_newest(noun + '_id = {id}'), *_SHOWN_WITH[noun], _UNREAD])}"
    values = {"id": subject_id, "workspace": reader.workspace.pk, "reader": reader.name}
    [parts] = fetch(_BLANK.sub("%s", sql), *(values[name] for name in _BLANK.findall(sql)))
    return "-".join(
        str(part or 0) for part in (*parts, reader.workspace.redactions, reader.power.value)
    )
