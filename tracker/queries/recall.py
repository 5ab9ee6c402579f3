"""Past verdicts, lessons and insights that bear on a question, by the database's own ranking."""

import re
from datetime import datetime
from urllib.parse import urlencode
from uuid import UUID

from django.db import connection
from pydantic import BaseModel

from tracker.method.distrust import Distrust
from tracker.models import Investigation, Memory, Workspace
from tracker.queries.distrust import distrusted_among

LEADS = 8
_WORDS = 40
_LAPSED = "This provisional verdict has since lapsed."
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
    distrust: str | None = None
    # Within the workspace, so that a stored lead survives an export to another one.
    page: str
    created_at: datetime

    @property
    def subject_id(self) -> UUID | None:
        """Of the hypothesis or the investigation that it tells of."""
        return None if self.kind == "insight" else UUID(self.page.split("/")[1])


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


def search_memory(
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


def _warned(lead: Lead, distrust: str, words: str | None) -> Lead:
    warned = {"text": f"{words} {lead.text}", "is_warning": True, "distrust": distrust}
    return lead.model_copy(update=warned)


def with_distrust(workspace: Workspace, leads: list[Lead]) -> list[Lead]:
    """A verdict in doubt becomes a warning, below the sound ones. No copy of that is stored."""
    doubted = distrusted_among(workspace, [lead.subject_id for lead in leads if lead.subject_id])
    told = [
        _warned(lead, subject.distrust, subject.distrust_in_words)
        if lead.subject_id and (subject := doubted.get(lead.subject_id)) and subject.distrust
        else lead
        for lead in leads
    ]
    return sorted(told, key=lambda lead: bool(lead.distrust))


def recall(
    workspace: Workspace, question: str, channel: str | None = None, limit: int = LEADS
) -> list[Lead]:
    return with_distrust(workspace, search_memory(workspace, question, channel, limit))


def leads_of(investigation: Investigation) -> list[Lead]:
    """Those found when it was opened, with what has become of their verdicts since."""
    workspace = investigation.workspace
    leads = [Lead.model_validate(each) for each in investigation.leads]
    lessons = [lead.subject_id for lead in leads if lead.kind == "lesson"]
    lapsed = workspace.investigation_set.filter(
        id__in=lessons, lapsed_verdict__isnull=False, final_verdict__isnull=True
    )
    gone = set(lapsed.values_list("id", flat=True))
    return with_distrust(
        workspace,
        [
            _warned(lead, Distrust.VOIDED, _LAPSED)
            if lead.subject_id in gone and lead.statement
            else lead
            for lead in leads
        ],
    )
