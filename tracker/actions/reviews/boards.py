"""What a change to a board means for its reviews, and for whoever a check is assigned to."""

from collections.abc import Collection

from tracker.actions.inbox import retire_news
from tracker.actions.journal import Journal
from tracker.actions.reviews.ending import answer_asks, hold_standing, make_stale, outdate_approvals
from tracker.method.events import boards, hypotheses
from tracker.method.events.base import Payload
from tracker.method.events.reviews import CheckAssigned
from tracker.method.lifecycle import AMENDABLE
from tracker.method.review import Decision, Stage
from tracker.models import Check, Investigation
from tracker.queries.participants import spelled


def _stages_changed_by(payload: Payload) -> Collection[Stage]:
    """A board's plan is its question, its explanations, and its checks with their predictions."""
    match payload:
        case boards.InvestigationUpdated() if payload.question or payload.exclusive:
            return list(Stage)
        case boards.ExplanationAdded() | hypotheses.Revised():
            return list(Stage)
        case hypotheses.Updated() if payload.statement:
            return list(Stage)
        case hypotheses.Updated() if not payload.edits().keys().isdisjoint(AMENDABLE):
            return [Stage.CONCLUSION]
        case boards.CheckAdded() | boards.CheckRemoved():
            return [Stage.PLAN]
        case boards.ResultRecorded() | boards.ResultRetracted() | boards.AboutRatings():
            return [Stage.CONCLUSION]
        case boards.MatrixImported() | hypotheses.EvidenceAdded() | hypotheses.EvidenceRetracted():
            return [Stage.CONCLUSION]
    return []


def outdate_board_approvals(
    journal: Journal, investigation: Investigation, happened: list[Payload], checks: list[Check]
) -> None:
    if not investigation.has_reviews:
        return
    stages = {stage for payload in happened for stage in _stages_changed_by(payload)}
    for check in checks:
        before = journal.rows.original(check)
        if before and any(before[name] != getattr(check, name) for name in Check.PREDICTED):
            stages.add(Stage.PLAN)
    if stages:
        outdate_approvals(journal, investigation, *stages)


def tie_approvals_to_verdict(
    journal: Journal, investigation: Investigation, cause_ids: list[str]
) -> None:
    """An approval of one verdict never passes for an approval of another."""
    for approval in hold_standing(journal, investigation, Decision.APPROVE):
        if approval.stage != Stage.CONCLUSION:
            continue
        if approval.cause_ids is None:
            approval.cause_ids = cause_ids
        elif set(approval.cause_ids) != set(cause_ids):
            make_stale(journal, investigation, approval)


def follow_up_check(
    journal: Journal, investigation: Investigation, check: Check, *, is_removed: bool = False
) -> None:
    """Tells a new assignee, and a reviewer who asked for it once it is dealt with."""
    before = journal.rows.original(check) or {"assignee": None, "result": None, "note": None}
    if is_removed:
        answer = f"The check was removed: {check.question}"
    elif check.result and not before["result"]:
        answer = check.finding
    elif check.note and check.note != before["note"]:
        answer = f"It could not be checked: {check.note}"
    else:
        answer = None
    is_reassigned = check.assignee != before["assignee"]
    if before["assignee"] and (answer or is_reassigned):
        retire_news(journal, investigation, check_id=check.id)
    if answer:
        answer_asks(journal, investigation, answer, check.id)
    elif check.assignee and is_reassigned and not check.result:
        assignee = spelled(journal.workspace, check.assignee)
        assigned = CheckAssigned(check_id=check.id, content=check.question, assignee=assignee)
        journal.record(assigned, investigation)
