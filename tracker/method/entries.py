"""What search and recall hold of each row of the record. Forecasts are never among it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tracker.method.board_data import NO_LESSON, Verdict
from tracker.method.terms import Kind, terms_of

BETWEEN_PASSAGES = "\x1f"
Entry = dict[str, Any]


def _texts(*values: Any) -> Iterator[str]:
    """The words among `values`, however deep in JSON."""
    for value in values:
        if isinstance(value, str) and value:
            yield value
        elif isinstance(value, dict | list):
            yield from _texts(*(value.values() if isinstance(value, dict) else value))


def _joined(*parts: Any, by: str = " ") -> str:
    return by.join(part for part in parts if part and isinstance(part, str))


def _entry(row: Any, kind: Kind, *passages: Any, recalled_by: str = "", **more: Any) -> list[Entry]:
    texts = list(_texts(*passages))
    if not (texts or recalled_by):
        return []
    entry = {
        "workspace_id": row.workspace_id,
        "kind": kind.value,
        "about": row.id,
        "hypothesis_id": getattr(row, "hypothesis_id", None),
        "investigation_id": getattr(row, "investigation_id", None),
        "text": BETWEEN_PASSAGES.join(texts),
        "terms": terms_of(row.workspace_id, texts, recalled_by),
        "created_at": row.created_at,
    }
    return [entry | more]


def _lead(text: str, statement: str | None = None, *, is_warning: bool = False) -> dict[str, Any]:
    return {"text": text, "statement": statement, "is_warning": is_warning}


_OF_CLAIM = (
    *("statement", "context", "description", "falsification_criteria", "null_hypothesis"),
    *("experimental_design", "disconfirmation_search", "rationale", "tags"),
)


def _of_hypothesis(row: Any) -> list[Entry]:
    passages = (getattr(row, name) for name in _OF_CLAIM)
    claim = _entry(row, Kind.HYPOTHESIS, *passages, hypothesis_id=row.id)
    recalled: dict[str, Any] = {}
    if row.verdict:
        finding = (row.outcome or {}).get("text")
        said = _joined(f"{row.verdict.capitalize()}: {row.statement}", finding, by=" — ")
        recalled = {
            "recalled_by": _joined(row.statement, finding, row.context),
            "lead": _lead(said, row.statement),
            "channel": row.channel,
            "created_at": row.concluded_at or row.created_at,
        }
    return claim + _entry(row, Kind.OUTCOME, row.outcome, hypothesis_id=row.id, **recalled)


def _answer(verdict: Verdict) -> str:
    answer = "Found" if verdict["result"] == "found" else "Not found"
    return f"{answer}{', provisionally' * verdict['provisional']}: {verdict['summary']}"


def _of_investigation(row: Any) -> list[Entry]:
    """A lesson outlives a provisional verdict that lapses: a failed fix matters most just then."""
    asked = _entry(row, Kind.INVESTIGATION, row.question, row.context, investigation_id=row.id)
    verdict, lesson = row.final_verdict or row.provisional_verdict, row.lesson or NO_LESSON
    fix, fix_failed = lesson["fix"], lesson["fix_worked"] is False
    if not (verdict or fix or lesson["text"]):
        return asked
    causes, summary = (verdict["causes"], verdict["summary"]) if verdict else ([], None)
    said = _joined(
        _joined(row.question, verdict and _answer(verdict)),
        lesson["text"],
        fix and f"{'This fix did not work' if fix_failed else 'Fix'}: {fix}",
        by=" — ",
    )
    about = {
        "investigation_id": row.id,
        "created_at": verdict["created_at"] if verdict else row.updated_at,
    }
    recalled = {
        "recalled_by": _joined(row.question, summary, *causes, lesson["text"], fix),
        "lead": _lead(said, next(iter(causes), None), is_warning=fix_failed),
        "channel": row.channel,
    }
    return [
        *asked,
        *_entry(row, Kind.OUTCOME, summary, **about),
        *_entry(row, Kind.LESSON, lesson["text"], fix, **about, **recalled),
    ]


def _of_insight(row: Any) -> list[Entry]:
    recalled = {"recalled_by": row.content, "lead": _lead(row.content), "channel": row.channel}
    return _entry(row, Kind.INSIGHT, row.content, **recalled)


def _of_evidence(row: Any) -> list[Entry]:
    """A check's result is evidence on each explanation, and is found once, as the check."""
    if row.board_check_id:
        return []
    metric = (row.measurement or {}).get("metric")
    return _entry(row, Kind.EVIDENCE, row.content, metric, row.source)


def _of_check(row: Any) -> list[Entry]:
    found = [(row.result or {}).get(name) for name in ("detail", "source")]
    return _entry(row, Kind.CHECK, row.question, *found, row.outcomes, row.note)


def _of_attachment(row: Any) -> list[Entry]:
    return [] if row.removed_at else _entry(row, Kind.ATTACHMENT, row.name)


class Indexed(NamedTuple):
    entries_of: Callable[[Any], list[Entry]]
    # A change to any other column leaves its entries as they are.
    columns: tuple[str, ...]


# By the name of the model.
INDEXED = {
    "Hypothesis": Indexed(_of_hypothesis, (*_OF_CLAIM, "outcome", "verdict", "channel")),
    "Investigation": Indexed(
        _of_investigation,
        ("question", "context", "final_verdict", "provisional_verdict", "lesson", "channel"),
    ),
    "Insight": Indexed(_of_insight, ("content", "channel")),
    "Evidence": Indexed(_of_evidence, ("content", "source", "measurement")),
    "Check": Indexed(_of_check, ("question", "result", "outcomes", "note")),
    "Comment": Indexed(lambda row: _entry(row, Kind.COMMENT, row.content), ("content",)),
    "Review": Indexed(lambda row: _entry(row, Kind.REVIEW, row.note), ("note",)),
    "Attachment": Indexed(_of_attachment, ("name", "removed_at")),
}
