"""What one hypothesis adds to the scores and the audit, as rows that a database can sum."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from enum import StrEnum
from typing import Any

from tracker.method import audit, ledger, scoring
from tracker.method.distrust import Distrust
from tracker.method.forecasts import Basis, peer_scores
from tracker.method.ledger import Number
from tracker.method.lifecycle import Status
from tracker.method.review import is_among

Row = dict[str, Any]


class LeftOut(StrEnum):
    VOIDED = "voided"
    INCONCLUSIVE = "inconclusive"
    DROPPED = "dropped"
    # It holds from the row's `due_at` on.
    OVERDUE = "overdue"
    NOT_STATED = "not_stated"
    # It holds until the row's `due_at`. Then the row is scored.
    EARLY = "early"


def _left_out(
    hypothesis: Any, has_forecast: bool, zone: tzinfo
) -> tuple[LeftOut | None, datetime | None]:
    if hypothesis.voided_at:
        return LeftOut.VOIDED, None
    if hypothesis.verdict == Status.INCONCLUSIVE:
        return LeftOut.INCONCLUSIVE, None
    if not hypothesis.verdict:
        due_at = audit.due_at(hypothesis)
        return LeftOut.OVERDUE if due_at else LeftOut.DROPPED, due_at
    if not has_forecast:
        return LeftOut.NOT_STATED, None
    if audit.concluded_early(hypothesis, zone):
        return LeftOut.EARLY, hypothesis.deadline_at_start
    return None, None


def _numbers(hypothesis: Any, basis: Basis) -> dict[str, Number | None]:
    """A blind round shows nothing. With no forecast at all, its author stands for the gap."""
    forecasters = {} if ledger.is_blind(hypothesis.ledger) else hypothesis.ledger.get("forecasters")
    found = {name: each[basis] for name, each in (forecasters or {}).items()}
    return found or {hypothesis.created_by: None}


def _filed_under(hypothesis: Any) -> Row:
    return {
        "workspace_id": hypothesis.workspace_id,
        "hypothesis_id": hypothesis.id,
        "channel": hypothesis.channel,
        "concluded_at": hypothesis.concluded_at,
    }


def _on_basis(hypothesis: Any, basis: Basis, zone: tzinfo) -> Iterator[Row]:
    numbers = _numbers(hypothesis, basis)
    said = {name: each["probability"] for name, each in numbers.items() if each}
    came_true = hypothesis.verdict == Status.SUPPORTED
    peers = peer_scores(said, came_true)
    judges = list(filter(None, (hypothesis.ledger.get("judge"), *hypothesis.confirmed_by)))
    if hypothesis.distrust == Distrust.DISPUTED:
        judges = []
    was_tested = hypothesis.testing_started_at or hypothesis.opening_forecast is not None
    for name, number in numbers.items():
        left_out, due_at = _left_out(hypothesis, name in said, zone)
        row = {
            **_filed_under(hypothesis),
            "basis": basis.value,
            "forecaster": name,
            "left_out": left_out and left_out.value,
            "due_at": due_at,
            "passed_gate": hypothesis.passed_gate,
            "is_self_judged": name == hypothesis.concluded_by,
            "is_independent": any(not is_among(name, [judge]) for judge in judges),
            **(number or {}),
        }
        if left_out in (None, LeftOut.EARLY):
            row |= scoring.terms(said[name], came_true)
            row |= {"peer_score": peers.get(name), "forecasters": len(said)}
        if number and was_tested and left_out not in (None, LeftOut.VOIDED):
            row |= scoring.terms_if_unscored(said[name])
        yield row


def score_rows(hypothesis: Any, zone: tzinfo) -> list[Row]:
    """One for each forecaster and basis. Open work with no deadline has none."""
    is_closed = hypothesis.verdict or hypothesis.is_archived or hypothesis.status == Status.REVISED
    if not (is_closed or audit.due_at(hypothesis)):
        return []
    return [row for basis in Basis for row in _on_basis(hypothesis, basis, zone)]


def audit_rows(hypothesis: Any, zone: tzinfo) -> list[Row]:
    return [
        {
            **_filed_under(hypothesis),
            "finding": finding,
            "name": name,
            "due_at": audit.due_at(hypothesis) if finding == audit.Finding.OVERDUE else None,
        }
        for finding, name in audit.findings(hypothesis, zone)
    ]
