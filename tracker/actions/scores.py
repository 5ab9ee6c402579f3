"""Keeping the rows that the scores and the audit sum in line with their hypotheses."""

from collections.abc import Sequence
from datetime import timedelta
from types import SimpleNamespace
from typing import Any

from django.db.models import F

from tracker.actions.journal import Journal
from tracker.actions.rows import Held
from tracker.method.score_rows import audit_rows, score_rows
from tracker.models import AuditRow, ScoreRow, Workspace
from tracker.queries.lookup import in_chunks

DERIVED = {ScoreRow: score_rows, AuditRow: audit_rows}


def update_score_rows(journal: Journal, hypotheses: Sequence[Held]) -> None:
    """Most writes change no row, and then cost no query."""
    zone = journal.workspace.zone
    for model, rows_of in DERIVED.items():
        outdated, new = [], []
        for held in hypotheses:
            before = rows_of(SimpleNamespace(**held.original), zone) if held.original else []
            if (after := rows_of(held.row, zone)) != before:
                outdated += [held.row.id] * bool(before)
                new += after
        if outdated:
            model._default_manager.filter(hypothesis__in=outdated).delete()
        for row in new:
            journal.rows.add_derived(model, row)


def refile_for_zone(workspace: Workspace) -> None:
    """Whether a conclusion came on its deadline's own day can depend on the workspace's zone."""
    near = workspace.hypothesis_set.filter(
        deadline_at_start__gt=F("concluded_at"),
        deadline_at_start__lt=F("concluded_at") + timedelta(days=2),
    )
    for batch in in_chunks(near, 250):
        for model, rows_of in DERIVED.items():
            model._default_manager.filter(hypothesis__in=batch).delete()
            rows: list[Any] = [
                model(**row) for each in batch for row in rows_of(each, workspace.zone)
            ]
            model._default_manager.bulk_create(rows)
