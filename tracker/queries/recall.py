"""Past verdicts, lessons and insights that bear on a question, by the database's own ranking."""

import re
from datetime import datetime
from urllib.parse import urlencode

from django.db import connection
from pydantic import BaseModel

from tracker.models import Memory, Workspace

LEADS = 8
_WORDS = 40
# PostgreSQL drops such words by itself. SQLite would match every lesson that says "is".
_FILLER = frozenset(
    "a about after again all an and any are as at be because been before being but by can did do "  # noqa: SIM905
    "does for from had has have how i if in into is it its me my no not of on only or our s so"
    " some "
    "t than that the their them then there these they this to too very was we were what when where "
    "which while who why will with you your".split()
)

_SQLITE = """
    SELECT memory.* FROM tracker_memory_index JOIN tracker_memory memory
    ON memory.id = tracker_memory_index.rowid
    WHERE tracker_memory_index MATCH %s AND memory.workspace_id = %s {channel}
    ORDER BY ROUND(bm25(tracker_memory_index, 1, 0), 9), memory.created_at DESC, memory.id
    LIMIT %s
"""
_POSTGRES = """
    SELECT id, workspace_id, kind, about, channel, lead, created_at
    FROM tracker_memory memory, to_tsquery('english', %s) query
    WHERE words @@ query AND workspace_id = %s {channel}
    ORDER BY ts_rank(words, query) DESC, created_at DESC, id
    LIMIT %s
"""


class Lead(BaseModel):
    kind: str
    text: str
    # What it suggests as an explanation to test, if anything.
    statement: str | None
    is_warning: bool
    # Within the workspace, so that a stored lead survives an export to another one.
    page: str
    created_at: datetime


def scope_of(workspace_id: int) -> str:
    return f"workspace{workspace_id}x"


def _lead(memory: Memory) -> Lead:
    page = {
        "verdict": f"hypotheses/{memory.about}/",
        "lesson": f"investigations/{memory.about}/",
        "insight": f"insights/?{urlencode({'channel': memory.channel})}#insight-{memory.about}",
    }[memory.kind]
    return Lead(kind=memory.kind, page=page, created_at=memory.created_at, **memory.lead)


def _ranked(
    workspace: Workspace, words: list[str], channel: str | None, limit: int, *, every: bool
) -> list[Memory]:
    if connection.vendor == "sqlite":
        terms = (" AND " if every else " OR ").join(f'"{word}"' for word in words)
        sql, query = _SQLITE, f"scope:{scope_of(workspace.pk)} AND text:({terms})"
    else:
        sql, query = _POSTGRES, (" & " if every else " | ").join(f"'{word}'" for word in words)
    rows = Memory.objects.raw(
        sql.format(channel="AND memory.channel = %s" if channel else ""),
        [query, workspace.pk, *([channel] if channel else []), limit],
    )
    return list(rows)


def recall(
    workspace: Workspace, question: str, channel: str | None = None, limit: int = LEADS
) -> list[Lead]:
    """Only letters and digits reach the search engine, so quotes and operators are just text."""
    typed = dict.fromkeys(re.findall(r"[^\W_]+", question.lower()))
    words = [word for word in typed if word not in _FILLER][:_WORDS]
    if not words:
        return []
    # Those with every word come first. Enough of them spares ranking all that have only one.
    found = _ranked(workspace, words, channel, limit, every=True)
    if len(found) < limit and len(words) > 1:
        found += _ranked(workspace, words, channel, limit, every=False)
    return [_lead(memory) for memory in dict.fromkeys(found)][:limit]
