"""Keeping recall's index current. No trigger does it: SQLite loses those in a table rebuild."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet

from tracker.method.board_data import NO_LESSON, Verdict
from tracker.models import Hypothesis, Insight, Investigation, Memory
from tracker.queries.recall import scope_of

# A change to one of these changes what recall should say of a hypothesis, or an investigation.
VERDICT_COLUMNS = ("verdict", "outcome", "channel")
LESSON_COLUMNS = ("final_verdict", "provisional_verdict", "lesson", "question", "channel")
INDEX_ROW = "INSERT OR REPLACE INTO tracker_memory_index (rowid, text, scope) VALUES (%s, %s, %s)"


def forget(memories: QuerySet[Memory]) -> None:
    if connection.vendor == "sqlite" and (ids := list(memories.values_list("id"))):
        with connection.cursor() as cursor:
            cursor.executemany("DELETE FROM tracker_memory_index WHERE rowid = %s", ids)
    memories.delete()


def _replace(about: Collection[UUID], memories: list[Memory]) -> None:
    forget(Memory.objects.filter(about__in=about))
    Memory.objects.bulk_create(memories)
    if connection.vendor == "sqlite" and memories:
        with connection.cursor() as cursor:
            cursor.executemany(
                INDEX_ROW,
                [(each.id, each.text, scope_of(each.workspace_id)) for each in memories],
            )


def rebuild_index(database: BaseDatabaseWrapper) -> None:
    """After rows were copied in. PostgreSQL's index follows them by itself."""
    if database.vendor != "sqlite":
        return
    rows = Memory.objects.using(database.alias).values_list("id", "text", "workspace")
    with database.cursor() as cursor:
        cursor.execute("DELETE FROM tracker_memory_index")
        for row_id, text, workspace_id in rows.iterator():
            cursor.execute(INDEX_ROW, [row_id, text, scope_of(workspace_id)])


def _joined(*parts: object, by: str = " ") -> str:
    return by.join(part for part in parts if part and isinstance(part, str))


def verdict_as_remembered(hypothesis: Hypothesis) -> dict[str, Any]:
    outcome = (hypothesis.outcome or {}).get("text")
    said = _joined(
        f"{str(hypothesis.verdict).capitalize()}: {hypothesis.statement}", outcome, by=" — "
    )
    return {
        "workspace_id": hypothesis.workspace_id,
        "kind": "verdict",
        "about": hypothesis.id,
        "channel": hypothesis.channel,
        "text": _joined(hypothesis.statement, outcome, hypothesis.context),
        "lead": {"text": said, "statement": hypothesis.statement, "is_warning": False},
        "created_at": hypothesis.concluded_at or hypothesis.created_at,
    }


def remember_verdicts(hypotheses: Collection[Hypothesis]) -> None:
    if concluded := [each for each in hypotheses if each.verdict]:
        memories = [Memory(**verdict_as_remembered(each)) for each in concluded]
        _replace([each.id for each in concluded], memories)


def remember_insight(insight: Insight) -> None:
    memory = Memory(
        workspace_id=insight.workspace_id,
        kind="insight",
        about=insight.id,
        channel=insight.channel,
        text=insight.content,
        lead={"text": insight.content, "statement": None, "is_warning": False},
        created_at=insight.created_at,
    )
    _replace([insight.id], [memory])


def _answer(verdict: Verdict) -> str:
    answer = "Found" if verdict["result"] == "found" else "Not found"
    return f"{answer}{', provisionally' * verdict['provisional']}: {verdict['summary']}"


def remember_lesson(investigation: Investigation) -> None:
    """A lesson outlives a provisional verdict that lapses: a failed fix matters most just then."""
    verdict, lesson = investigation.verdict, investigation.lesson or NO_LESSON
    fix, fix_failed = lesson["fix"], lesson["fix_worked"] is False
    if not (verdict or fix or lesson["text"]):
        return _replace([investigation.id], [])
    causes = verdict["causes"] if verdict else []
    said = _joined(
        _joined(investigation.question, verdict and _answer(verdict)),
        lesson["text"],
        fix and f"{'This fix did not work' if fix_failed else 'Fix'}: {fix}",
        by=" — ",
    )
    summary = verdict and verdict["summary"]
    memory = Memory(
        workspace_id=investigation.workspace_id,
        kind="lesson",
        about=investigation.id,
        channel=investigation.channel,
        text=_joined(investigation.question, summary, *causes, lesson["text"], fix),
        lead={
            "text": said,
            "statement": next(iter(causes), None),
            "is_warning": fix_failed,
        },
        created_at=verdict["created_at"] if verdict else investigation.updated_at,
    )
    return _replace([investigation.id], [memory])
