"""Keeping `Tally` in step with the hypotheses."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db import connection

from tracker.models import Workspace

_ADD = """
    INSERT INTO tracker_tally (workspace_id, channel, status, is_archived, count)
    VALUES (%s, %s, %s, %s, %s) ON CONFLICT (workspace_id, channel, status, is_archived)
    DO UPDATE SET count = tracker_tally.count + excluded.count
"""


class Tallies:
    def __init__(self) -> None:
        self._changes: Counter[tuple[str, str, bool]] = Counter()

    def count(self, columns: Mapping[str, Any], change: int = 1) -> None:
        self._changes[columns["channel"] or "", str(columns["status"]), columns["is_archived"]] += (
            change
        )

    def save(self, workspace: Workspace) -> None:
        """An action's last locks, taken in one order, and held only until it commits."""
        for key, change in sorted(self._changes.items()):
            if change:
                with connection.cursor() as cursor:
                    cursor.execute(_ADD, [workspace.pk, *key, change])
