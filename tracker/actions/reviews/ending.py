"""How reviews and requests stop standing, mostly as a side effect of other work."""

from typing import Any
from uuid import UUID

from tracker.actions.inbox import retire_news
from tracker.actions.journal import Journal
from tracker.method.events import reviews as events
from tracker.method.hints import Notice
from tracker.method.review import Decision, ReviewState, Stage
from tracker.models import Hypothesis, Review, ReviewRequest, Subject
from tracker.queries.reviews import standing_reviews


def hold_standing(journal: Journal, subject: Subject, *decisions: Decision) -> list[Review]:
    """The subject's lock covers them."""
    found = standing_reviews(subject)
    return [journal.rows.hold(each) for each in found if each.decision in decisions]


def end_review(
    journal: Journal,
    subject: Subject,
    review: Review,
    state: ReviewState,
    told_by: type[events.ReviewEnded] | None = None,
    **more: Any,
) -> None:
    review.state, review.ended_at, review.ended_by = state.value, journal.now, journal.actor.name
    retire_news(journal, subject, review_id=review.id)
    if told_by:
        event = told_by(
            review_id=review.id,
            reviewer=review.created_by,
            stage=review.stage,
            decision=review.decision,
            **more,
        )
        review.end_reason = event.remark()
        journal.record(event, subject)


def close_request(journal: Journal, subject: Subject, request: ReviewRequest) -> None:
    journal.rows.hold(request).closed_at = request.closed_at = journal.now
    retire_news(journal, subject, request_id=request.id)


def make_stale(journal: Journal, subject: Subject, approval: Review) -> None:
    end_review(journal, subject, approval, ReviewState.STALE, events.ApprovalWentStale)
    is_lost = (
        isinstance(subject, Hypothesis) and subject.evidence_total and approval.stage == Stage.PLAN
    )
    then = (
        "With evidence on record, a new one can’t pass any gate check." if is_lost else "Ask again."
    )
    message = f"{approval.created_by}’s approval of the {approval.stage} is now stale. {then}"
    journal.warnings.append(Notice(code="approval_stale", message=message))


def outdate_approvals(journal: Journal, subject: Subject, *stages: Stage) -> None:
    """An approval is of what was there. Once the work is concluded, it stays as history."""
    if subject.is_concluded:
        return
    for approval in hold_standing(journal, subject, Decision.APPROVE):
        if approval.stage in stages:
            make_stale(journal, subject, approval)


def answer_asks(
    journal: Journal, subject: Subject, finding: str, check_id: UUID | None = None
) -> None:
    """On a board a check has its own result. On a hypothesis the next evidence is the answer."""
    for ask in hold_standing(journal, subject, Decision.ASK_FOR_CHECK):
        if ask.check_id == check_id:
            end_review(
                journal, subject, ask, ReviewState.ANSWERED, events.CheckAnswered, content=finding
            )
