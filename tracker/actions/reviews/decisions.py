"""Approving, objecting and asking for a further check, and taking a review back."""

from tracker.access.actor import Actor
from tracker.actions.edits import check_version
from tracker.actions.inputs import Reason
from tracker.actions.investigations.checks import put_check
from tracker.actions.investigations.held import hold_board
from tracker.actions.investigations.inputs import NewCheck
from tracker.actions.investigations.verdicts import causes_named
from tracker.actions.journal import Journal, Written
from tracker.actions.mentions import who_is_mentioned
from tracker.actions.reviews import proposals
from tracker.actions.reviews.ending import close_request, end_review, hold_standing
from tracker.actions.reviews.inputs import NewReview, Withdrawal
from tracker.actions.reviews.requests import check_reviewable
from tracker.actions.writing import writing
from tracker.method import limits
from tracker.method.errors import Conflict, InvalidField, NotAllowed
from tracker.method.events import reviews as events
from tracker.method.events.boards import CheckAdded
from tracker.method.hints import Notice
from tracker.method.review import Decision, ReviewState, Stage, is_among
from tracker.method.roles import Power
from tracker.models import Hypothesis, Investigation, Review, ReviewRequest, Subject
from tracker.queries.lookup import Id, find
from tracker.queries.reviews import open_requests, proposal_among, reviews_of, why_not_review
from tracker.queries.subjects import SubjectId

_ONLY_ADVICE = Notice(
    code="approval_is_advice",
    message="Only a signed-in person's approval counts. This one is shown as advice.",
)
_NOTE_NEEDED = {
    Decision.OBJECT: "Say why you object, so that the author can answer.",
    Decision.ASK_FOR_CHECK: "Say what should be checked.",
}


def may_take_back(actor: Actor, review: Review) -> bool:
    """A key can write under its owner's name, which must not undo what they gave in person."""
    return is_among(actor.name, [review.created_by]) and (actor.is_person or not review.by_person)


def _replace_own(journal: Journal, subject: Subject, review: Review, gives_verdict: bool) -> None:
    """An approval settles all that its reviewer raised. An objection takes their approval back."""
    for old in hold_standing(journal, subject, *Decision):
        if not may_take_back(journal.actor, old):
            continue
        same = ("stage", "decision", "by_person", "after_conclusion")
        is_repeat = all(getattr(old, name) == getattr(review, name) for name in same)
        if is_repeat and review.decision == Decision.APPROVE and not gives_verdict:
            raise Conflict(f"You have already approved this {review.stage}.")
        if is_repeat and review.decision != Decision.APPROVE and old.note == review.note:
            raise Conflict("You have already said this, and it still stands.")
        if old.decision == Decision.APPROVE:
            is_replaced = old.stage == review.stage
        else:
            covers = review.stage in (old.stage, Stage.CONCLUSION)
            is_replaced = review.decision == Decision.APPROVE and covers
        if is_replaced:
            end_review(journal, subject, old, ReviewState.REPLACED)


def _enter(journal: Journal, subject: Subject, review: Review, gives: str | None = None) -> None:
    _replace_own(journal, subject, review, gives_verdict=bool(gives))
    subject.has_reviews = True
    journal.rows.add(review)
    told = ("stage", "decision", "note", "by_person", "after_conclusion", "check_id")
    given = {name: getattr(review, name) for name in told}
    given["mentions"] = who_is_mentioned(journal, review.note)
    journal.record(events.ReviewGiven(review_id=review.id, gives=gives, **given), subject)


def _answers(review: Review, request: ReviewRequest) -> bool:
    is_theirs = is_among(review.created_by, [request.reviewer])
    if review.by_person:
        return request.stage == review.stage and (is_theirs or request.reviewer is None)
    return request.stage == review.stage and is_theirs and not request.proposed


def _approve_board(
    journal: Journal, investigation: Investigation, review: Review, proposal: ReviewRequest | None
) -> None:
    awaited = proposals.awaited_verdict(investigation, proposal) if review.by_person else None
    if not awaited:
        review.cause_ids = investigation.cause_ids if investigation.verdict else None
        _enter(journal, investigation, review)
        return proposals.finish_if_cleared(journal, investigation)
    author, verdict = awaited
    board = hold_board(journal, investigation.id)
    review.after_conclusion = False
    review.cause_ids = [row.key for row in causes_named(board, verdict)]
    _enter(journal, investigation, review, gives=verdict.result)
    return proposals.give_awaited_verdict(board, author, verdict)


def _approve(
    journal: Journal, subject: Subject, review: Review, requests: list[ReviewRequest]
) -> None:
    proposal = proposal_among(requests) if review.by_person else None
    if review.stage == Stage.PLAN:
        _enter(journal, subject, review)
    elif isinstance(subject, Investigation):
        _approve_board(journal, subject, review, proposal)
    elif isinstance(subject, Hypothesis) and proposal and proposal.proposed:
        _enter(journal, subject, review, gives=proposal.proposed["verdict"])
        proposals.conclude_as_proposed(journal, subject, proposal)
    else:
        _enter(journal, subject, review)
    for request in requests:
        is_given = request.proposed and review.by_person and review.stage == Stage.CONCLUSION
        if is_given or _answers(review, request):
            close_request(journal, subject, request)
    if not review.by_person:
        journal.warnings.append(_ONLY_ADVICE)


def _ask_for_check(journal: Journal, subject: Subject, review: Review, new: NewReview) -> None:
    if isinstance(subject, Hypothesis):
        if subject.is_concluded:
            raise Conflict("This is concluded, so it takes no more checks. Object to dispute it.")
        return _enter(journal, subject, review)
    if len(review.note or "") > limits.STATEMENT_CHARS:
        raise InvalidField("note", f"A check takes at most {limits.STATEMENT_CHARS:,} characters.")
    board = hold_board(journal, subject.id)
    wanted = NewCheck(question=review.note, outcomes=new.outcomes, assignee=subject.owner)
    check = put_check(board, wanted)
    board.record(CheckAdded(check_id=check.id, content=check.question))
    review.check_id = check.id
    return _enter(journal, subject, review)


def give_review(actor: Actor, wanted: SubjectId, new: NewReview) -> Written[Review]:
    """A person's approval of a proposed verdict gives that verdict, or is refused with it."""
    with writing(actor, Power.COMMENT) as journal:
        if new.decision == Decision.APPROVE:
            # It may conclude a null rival too, and the workspace is always locked first.
            journal.lock_workspace()
        subject = journal.lock_subject(wanted)
        check_version(subject.version, new.expected_version)
        check_reviewable(subject, new.stage)
        requests = open_requests(subject)
        proposal = proposal_among(requests) if new.stage == Stage.CONCLUSION else None
        if reason := why_not_review(actor.name, subject, proposal):
            raise NotAllowed(reason)
        if new.decision in _NOTE_NEEDED and not new.note:
            raise InvalidField("note", _NOTE_NEEDED[new.decision])
        review = Review(
            **journal.stamp,
            **subject.as_subject,
            stage=new.stage.value,
            decision=new.decision.value,
            note=new.note,
            by_person=actor.is_person,
            before_evidence=isinstance(subject, Hypothesis) and not subject.evidence_total,
            after_conclusion=subject.is_concluded,
        )
        if new.decision == Decision.APPROVE:
            _approve(journal, subject, review, requests)
        elif new.decision == Decision.ASK_FOR_CHECK:
            _ask_for_check(journal, subject, review, new)
        else:
            _enter(journal, subject, review)
        return journal.written(review)


def _hold_to_end(journal: Journal, wanted: SubjectId, review_id: Id) -> tuple[Subject, Review]:
    # Ending it may give a verdict, and the workspace is always locked first.
    journal.lock_workspace()
    subject = journal.lock_subject(wanted)
    review = journal.rows.hold(find(reviews_of(subject), review_id, "review"))
    if not review.stands:
        raise Conflict(f"This review no longer stands: it is {review.state}.")
    return subject, review


def withdraw_review(
    actor: Actor, wanted: SubjectId, review_id: Id, withdrawal: Withdrawal
) -> Written[Review]:
    with writing(actor, Power.COMMENT) as journal:
        subject, review = _hold_to_end(journal, wanted, review_id)
        if not may_take_back(actor, review):
            how = ", signed in," if review.by_person else ""
            raise NotAllowed(
                f"Only {review.created_by}{how} can withdraw this. An admin can dismiss it."
            )
        state, event = ReviewState.WITHDRAWN, events.ReviewWithdrawn
        end_review(journal, subject, review, state, event, note=withdrawal.note)
        proposals.finish_if_cleared(journal, subject)
        return journal.written(review)


def dismiss_review(actor: Actor, wanted: SubjectId, review_id: Id, why: Reason) -> Written[Review]:
    with writing(actor, Power.ADMINISTER) as journal:
        subject, review = _hold_to_end(journal, wanted, review_id)
        state, event = ReviewState.DISMISSED, events.ReviewDismissed
        end_review(journal, subject, review, state, event, reason=why.reason)
        proposals.finish_if_cleared(journal, subject)
        return journal.written(review)
