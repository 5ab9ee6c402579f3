"""What a reviewer judges, in words, so that a form can tell what changed while they read."""

from collections.abc import Iterable

from django.db.models import Q
from pydantic_core import to_jsonable_python

from tracker.method.fields import as_text
from tracker.method.lifecycle import AMENDABLE
from tracker.models import Attachment, Hypothesis, Investigation, ReviewRequest, Subject
from tracker.queries.attachments import attachments_of
from tracker.queries.investigations.board import board_of
from tracker.queries.investigations.in_words import checks_in_words, explanations_in_words

_SHOWN_CHARS = 200
_EVIDENCE_SHOWN = 10


def _named(files: Iterable[Attachment]) -> str:
    return ", ".join(f"{each.name} ({each.sha256[:8]})" for each in files)


def plan_in_words(subject: Subject) -> dict[str, str]:
    if isinstance(subject, Hypothesis):
        return {
            name.replace("_", " ").capitalize(): as_text(to_jsonable_python(getattr(subject, name)))
            or ""
            for name in AMENDABLE
        } | {"Files in the plan": _named(attachments_of(subject).filter(in_plan=True))}
    assert isinstance(subject, Investigation)
    return {
        "Question": subject.question,
        "Several may be true": "No" if subject.exclusive else "Yes",
    }


def _evidence(hypothesis: Hypothesis) -> dict[str, str]:
    counts = {**hypothesis.evidence_counts, "retracted": hypothesis.retracted_count}
    latest = hypothesis.evidence.order_by("-number")[:_EVIDENCE_SHOWN]
    return {
        "Evidence": ", ".join(f"{count} {kind}" for kind, count in counts.items()),
        **{
            f"Evidence {each.number}": (
                f"{'Retracted' if each.retracted_at else each.evidence_type.capitalize()}: "
                f"{each.content[:_SHOWN_CHARS]}"
            )
            for each in list(latest)[::-1]
        },
        "Verdict": hypothesis.verdict or "",
    }


def _board(investigation: Investigation) -> dict[str, str]:
    board, verdict = board_of(investigation), investigation.latest_verdict
    return {
        **explanations_in_words(board),
        **checks_in_words(board, board.checks),
        "Verdict": "; ".join([*verdict["causes"], verdict["summary"]]) if verdict else "",
    }


def findings_in_words(subject: Subject) -> dict[str, str]:
    of_findings = Q(evidence_id__isnull=False) | Q(check_id__isnull=False)
    files = {"Files": _named(attachments_of(subject).filter(of_findings))}
    if isinstance(subject, Hypothesis):
        return _evidence(subject) | files
    assert isinstance(subject, Investigation)
    return _board(subject) | files


def awaited_in_words(subject: Subject, proposal: ReviewRequest | None) -> str:
    """The verdict that approving the conclusion would give, if any."""
    if isinstance(subject, Hypothesis):
        if not (proposal and (proposed := proposal.proposed)):
            return ""
        outcome = as_text(proposed.get("outcome"))
        null = ", and its null hypothesis with it" if proposed.get("with_null_rival") else ""
        return f"{proposed['verdict'].capitalize()}{null}{f': {outcome}' if outcome else '.'}"
    assert isinstance(subject, Investigation)
    awaited = (proposal and proposal.proposed) or subject.verdict_awaiting_approval
    if not awaited:
        return ""
    causes = subject.explanations.filter(hypothesis__in=awaited.get("cause_ids", ()))
    named = "; ".join(
        f"{each.label}, {each.hypothesis.statement}" for each in causes.select_related("hypothesis")
    )
    return f"{f'Found ({named})' if named else 'Not found'}: {awaited['summary']}"
