"""Keeping the running totals in line with the rows."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db import connection

from tracker.actions.journal import Journal
from tracker.method import tallies
from tracker.method.tallies import Key, Tallies
from tracker.models import Evidence, Hypothesis, Workspace
from tracker.queries.tallies import count_afresh

_ADD = """
    INSERT INTO tracker_tally (workspace_id, counted, name, channel, status, count) VALUES {}
    ON CONFLICT (workspace_id, counted, name, channel, status)
    DO UPDATE SET count = tracker_tally.count + excluded.count
"""
_AT_ONCE = 2_000


def add_to_tallies(workspace: Workspace, changes: Tallies) -> None:
    """An action's last locks, taken in one order, and held only until it commits."""
    rows: list[tuple[Any, ...]] = [
        (workspace.pk, *map(str, key), by) for key, by in sorted(changes.items()) if by
    ]
    for start in range(0, len(rows), _AT_ONCE):
        batch = rows[start : start + _AT_ONCE]
        with connection.cursor() as cursor:
            blanks = ", ".join(["(%s, %s, %s, %s, %s, %s)"] * len(batch))
            cursor.execute(_ADD.format(blanks), [value for row in batch for value in row])


def _of_evidence(journal: Journal) -> Iterator[tuple[Key, int]]:
    """It counts in its hypothesis's channel, and moves with it."""
    held = journal.rows.all(Hypothesis)
    before: dict[UUID, str | None] = {
        each.row.id: (each.original or vars(each.row))["channel"] for each in held
    }
    added = [each.row for each in journal.rows.all(Evidence) if not each.original]
    if others := {each.hypothesis_id for each in added} - before.keys():
        before |= dict(Hypothesis.objects.filter(id__in=others).values_list("id", "channel"))
    for evidence in added:
        yield tallies.evidence_by(evidence.created_by, before[evidence.hypothesis_id]), 1
    for moved in (each.row for each in held if each.row.channel != before[each.row.id]):
        for author in moved.evidence.values_list("created_by", flat=True):
            yield tallies.evidence_by(author, before[moved.id]), -1
            yield tallies.evidence_by(author, moved.channel), 1


def update_tallies(journal: Journal) -> None:
    changes = Tallies(tallies.events_by(event.created_by) for event in journal.events)
    changes.subtract(journal.deleted)
    for held in journal.rows.all(Hypothesis):
        changes.update(tallies.of_hypothesis(vars(held.row)))
        if held.original:
            changes.subtract(tallies.of_hypothesis(held.original))
    for key, change in _of_evidence(journal):
        changes[key] += change
    add_to_tallies(journal.workspace, changes)


def tally_afresh(workspace: Workspace) -> None:
    """The last step of a write that has changed rows behind the journal's back."""
    if connection.vendor == "postgresql":
        # Every other write has then either committed, or adds its own change afterwards.
        connection.cursor().execute("LOCK TABLE tracker_tally IN EXCLUSIVE MODE")
    workspace.tallies.all().delete()
    add_to_tallies(workspace, count_afresh(workspace))
