"""When an action ends: each subject's review status, and who now distrusts what."""

from tracker.actions.journal import Journal
from tracker.actions.reviews.ending import close_request
from tracker.actions.rows import Held
from tracker.method.lifecycle import Status
from tracker.method.review import Decision, Opinions, Stage, is_among
from tracker.models import Hypothesis, ReviewRequest, Subject
from tracker.queries.distrust import distrust_of, resting_on
from tracker.queries.reviews import confirmers_of, open_requests, standing_reviews
from tracker.queries.subjects import SubjectId

_BEHIND_DISTRUST = (
    *("voided_at", "review_status"),
    *("verdict", "leans_on_retracted"),
    *("final_verdict", "provisional_verdict"),
)


def _is_abandoned(subject: Subject) -> bool:
    is_revised = isinstance(subject, Hypothesis) and subject.status == Status.REVISED
    return bool(subject.voided_at) or (is_revised and not subject.is_concluded)


def _is_overtaken(request: ReviewRequest, subject: Subject) -> bool:
    """A plain request about the conclusion outlives it, since a verdict can be confirmed."""
    if _is_abandoned(subject):
        return True
    if request.proposed:
        given_at = subject.verdict_given_at
        return subject.is_concluded and given_at is not None and given_at >= request.created_at
    return subject.is_concluded and request.stage == Stage.PLAN


def settle_reviews(journal: Journal, subject: Subject) -> None:
    requests = open_requests(subject)
    for request in requests:
        if _is_overtaken(request, subject):
            close_request(journal, subject, request)
    counted = [
        review
        for review in standing_reviews(subject)
        if review.decision == Decision.OBJECT
        or not is_among(review.created_by, [subject.verdict_giver])
    ]
    status = Opinions(list(counted)).status(
        has_verdict=bool(subject.verdict),
        is_concluded=subject.is_concluded,
        is_requested=any(each.closed_at is None for each in requests),
    )
    subject.review_status = status and status.value


def spread_distrust(journal: Journal, subject: Subject) -> None:
    """Works out `distrust` again, for the subject and for the verdicts that rest on it."""
    for each in (subject, *resting_on(subject)):
        if (reason := distrust_of(each)) != each.distrust:
            journal.lock_subject(SubjectId.of(each)).distrust = reason and reason.value


def _may_change_distrust(held: Held) -> bool:
    subject, before = held.row, held.original
    if before is None or all(
        before.get(name) == vars(subject).get(name) for name in _BEHIND_DISTRUST
    ):
        return False
    # Only a board can take a verdict that others have already cast doubt on.
    return bool(subject.own_distrust or subject.distrust or not isinstance(subject, Hypothesis))


def _note_confirmations(journal: Journal, reviewed: list[Subject]) -> None:
    """Holding a board holds its explanations, whose verdicts its approval covers."""
    reviewed_ids = {each.id for each in reviewed}
    for held in journal.rows.all(Hypothesis):
        hypothesis = held.row
        if hypothesis.verdict and (hypothesis.has_reviews or hypothesis.board_id in reviewed_ids):
            hypothesis.confirmed_by = confirmers_of(hypothesis)


def settle(journal: Journal) -> None:
    reviewed = [held.row for held in journal.held_subjects() if held.row.has_reviews]
    for subject in reviewed:
        settle_reviews(journal, subject)
    _note_confirmations(journal, reviewed)
    for held in journal.held_subjects():
        if _may_change_distrust(held):
            spread_distrust(journal, held.row)
