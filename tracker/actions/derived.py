"""Bringing what follows from the rows into line with them, when an action ends."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db import connection

from tracker.actions.journal import Journal
from tracker.actions.reviews.settling import settle
from tracker.actions.rows import Held
from tracker.actions.scores import update_score_rows
from tracker.actions.search_index import update_search_index
from tracker.method.summary import SUMMARY_COLUMNS
from tracker.models import Hypothesis, Tag, Workspace
from tracker.queries.history import summaries_of

_ADD_TO_TALLY = """
    INSERT INTO tracker_tally (workspace_id, channel, status, is_archived, count)
    VALUES (%s, %s, %s, %s, %s) ON CONFLICT (workspace_id, channel, status, is_archived)
    DO UPDATE SET count = tracker_tally.count + excluded.count
"""


def _changed(rows: list[Held], *columns: str) -> list[Any]:
    return [held.row for held in rows if held.is_new_or_differs_in(*columns)]


def summarise_afresh(hypotheses: list[Hypothesis]) -> None:
    for hypothesis, summary in summaries_of(hypotheses):
        for name in SUMMARY_COLUMNS:
            setattr(hypothesis, name, getattr(summary, name))


def _update_summaries(held: list[Held]) -> None:
    """A retraction changes what earlier steps meant, so then the whole history is read again."""
    old = [each for each in held if each.original and each.row.retracted_count]
    if affected := _changed(old, "confidence", "retracted_count"):
        summarise_afresh(affected)


def _update_tags(journal: Journal, held: list[Held]) -> None:
    if retagged := _changed([each for each in held if each.original], "tags"):
        Tag.objects.filter(hypothesis__in=retagged).delete()
    for hypothesis in _changed(held, "tags"):
        for name in hypothesis.tags:
            journal.rows.add(Tag(workspace=journal.workspace, hypothesis=hypothesis, name=name))


def update_derived(journal: Journal) -> None:
    held = journal.rows.all(Hypothesis)
    _update_summaries(held)
    settle(journal)
    _update_tags(journal, held)
    update_search_index(journal)
    update_score_rows(journal, journal.rows.all(Hypothesis))


def add_to_tallies(workspace: Workspace, changes: Mapping[tuple[str, str, bool], int]) -> None:
    """An action's last locks, taken in one order, and held only until it commits."""
    for key, change in sorted(changes.items()):
        if change:
            with connection.cursor() as cursor:
                cursor.execute(_ADD_TO_TALLY, [workspace.pk, *key, change])


def update_tallies(journal: Journal) -> None:
    held = journal.rows.all(Hypothesis)
    before = [each.original for each in held if each.original] + list(map(vars, journal.deleted))
    changes: Counter[tuple[str, str, bool]] = Counter()
    for rows, change in ((before, -1), ([vars(each.row) for each in held], +1)):
        for columns in rows:
            changes[columns["channel"] or "", str(columns["status"]), columns["is_archived"]] += (
                change
            )
    add_to_tallies(journal.workspace, changes)
