"""The method audit: each way of straying, and who answers for it."""

from datetime import datetime, tzinfo
from enum import StrEnum
from typing import Any

from tracker.method.lifecycle import OPEN
from tracker.method.times import is_ahead_of_day


class Finding(StrEnum):
    SKIPPED_GATE = "skipped_gate"
    BEFORE_DEADLINE = "before_deadline"
    AMENDED_CRITERIA = "amended_criteria"
    RETRACTED_EVIDENCE = "retracted_evidence"
    BIAS_WARNING = "bias_warning"
    ONLY_ROSE = "only_rose"
    FELL_WITHOUT_EVIDENCE = "fell_without_evidence"
    OVERDUE = "overdue"


# No finding, but counted beside them.
CONCLUSION = "conclusion"
TITLES: dict[str, str] = {
    Finding.SKIPPED_GATE: "Skipped gate checks",
    Finding.BEFORE_DEADLINE: "Before the deadline",
    Finding.AMENDED_CRITERIA: "Amended criteria",
    Finding.RETRACTED_EVIDENCE: "Retracted evidence",
    Finding.BIAS_WARNING: "Bias warning",
    Finding.ONLY_ROSE: "Only rose",
    Finding.FELL_WITHOUT_EVIDENCE: "Fell without evidence",
    Finding.OVERDUE: "Overdue",
}


def due_at(hypothesis: Any) -> datetime | None:
    """When open work becomes overdue. A missed deadline still counts after it has been removed."""
    is_open = hypothesis.status in OPEN and not hypothesis.is_archived
    return (hypothesis.deadline or hypothesis.deadline_at_start) if is_open else None


def concluded_early(hypothesis: Any, zone: tzinfo) -> bool:
    deadline = hypothesis.deadline_at_start
    # An import may lack the verdict's date, which was then no later than the import.
    concluded_at = hypothesis.concluded_at or hypothesis.imported_at
    return bool(deadline and concluded_at and is_ahead_of_day(concluded_at, deadline, zone))


def _on_conclusion(hypothesis: Any, zone: tzinfo) -> dict[str, list[str]]:
    concluder, strayed = [hypothesis.concluded_by or hypothesis.created_by], hypothesis.strayed_by
    found = {
        CONCLUSION: concluder,
        Finding.RETRACTED_EVIDENCE: concluder * hypothesis.leans_on_retracted,
    }
    if hypothesis.imported_at:
        return found
    return found | {
        Finding.SKIPPED_GATE: concluder * (hypothesis.passed_gate is False),
        Finding.BEFORE_DEADLINE: concluder * concluded_early(hypothesis, zone),
        Finding.AMENDED_CRITERIA: strayed.get(Finding.AMENDED_CRITERIA, []),
        Finding.BIAS_WARNING: strayed.get(Finding.BIAS_WARNING, []),
    }


def only_rose(hypothesis: Any) -> bool:
    """On a board, results move the number and nobody chooses their direction."""
    return hypothesis.has_real_rise and not (hypothesis.has_real_fall or hypothesis.board_id)


def findings(hypothesis: Any, zone: tzinfo) -> list[tuple[str, str]]:
    """Each as (finding, name). One of `overdue` holds only once `due_at` has passed."""
    strayed = hypothesis.strayed_by
    found: dict[str, list[str]] = {
        Finding.FELL_WITHOUT_EVIDENCE: strayed.get(Finding.FELL_WITHOUT_EVIDENCE, [])
    }
    if only_rose(hypothesis) and not hypothesis.imported_at:
        found[Finding.ONLY_ROSE] = strayed.get(Finding.ONLY_ROSE, [])
    if due_at(hypothesis):
        found[Finding.OVERDUE] = [hypothesis.owner or hypothesis.created_by]
    if hypothesis.verdict and not hypothesis.voided_at:
        found |= _on_conclusion(hypothesis, zone)
    return [(str(finding), name) for finding, names in found.items() for name in names]
