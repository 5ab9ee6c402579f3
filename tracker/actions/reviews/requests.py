"""Asking for a review."""

from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.actions import status
from tracker.actions.investigations.held import hold_board
from tracker.actions.investigations.inputs import NewVerdict
from tracker.actions.investigations.verdicts import causes_named
from tracker.actions.journal import Journal, Written
from tracker.actions.mentions import who_is_mentioned
from tracker.actions.reviews.ending import close_request
from tracker.actions.reviews.inputs import NewRequest, ProposedConclusion
from tracker.actions.writing import writing
from tracker.method.errors import Conflict, InvalidField, NotAllowed
from tracker.method.events import reviews as events
from tracker.method.hints import Notice
from tracker.method.review import Stage, is_among
from tracker.models import Hypothesis, ReviewRequest, Subject
from tracker.queries.lookup import Id, find
from tracker.queries.participants import get_reachable
from tracker.queries.relationships import neighbourhood
from tracker.queries.reviews import open_requests, requests_of, why_closed_to_review, why_not_review
from tracker.queries.subjects import SubjectId

_NOT_YET_EARNED = Notice(
    code="proposal_not_earned",
    message="That verdict doesn't pass the gate yet, and until it does no approval can give it.",
)
_LATE_PLAN = Notice(
    code="plan_after_evidence",
    message="There is evidence already, so approving the plan won't pass any check of the gate.",
)


def check_reviewable(subject: Subject, stage: Stage) -> None:
    if reason := why_closed_to_review(subject):
        raise Conflict(reason)
    if stage == Stage.PLAN and subject.is_concluded:
        raise Conflict("This is concluded, so it is too late for its plan. Review its conclusion.")


def _reviewer(journal: Journal, subject: Subject, typed: str | None) -> str | None:
    if typed is None:
        return None
    name = get_reachable(journal.workspace, typed, "reviewer").name
    if is_among(name, [journal.actor.name]):
        raise InvalidField("reviewer", "Ask someone other than yourself.")
    if reason := why_not_review(name, subject):
        raise InvalidField("reviewer", reason)
    return name


def _try_conclusion(journal: Journal, hypothesis: Hypothesis, proposed: ProposedConclusion) -> None:
    # Now, or the approval would take these steps later in the proposer's name.
    status.reach_testing(journal, hypothesis)
    null = neighbourhood(hypothesis).null_rival
    if proposed.with_null_rival and not (null and null.is_open):
        raise InvalidField("proposed", "It has no open null rival to conclude with it.")
    gate = status.gate_now(journal, hypothesis, proposed.verdict)
    if obstacles := gate.obstacles(proposed.verdict):
        journal.warnings += [_NOT_YET_EARNED, *obstacles]


def _try_verdict(journal: Journal, investigation: Subject, proposed: NewVerdict) -> None:
    board = hold_board(journal, investigation.id)
    board.require_open()
    gaps = board.gaps(causes_named(board, proposed), by=None)
    journal.warnings += [Notice(code=gap["code"], message=gap["message"]) for gap in gaps]


def _try_proposal(journal: Journal, subject: Subject, new: NewRequest) -> None:
    """Refuses a verdict that could never be given, and warns of what the gate still lacks."""
    if new.proposed and new.stage != Stage.CONCLUSION:
        raise InvalidField("proposed", "A verdict goes with a review of the conclusion.")
    if isinstance(new.proposed, NewVerdict):
        _try_verdict(journal, subject, new.proposed)
    elif isinstance(new.proposed, ProposedConclusion) and isinstance(subject, Hypothesis):
        _try_conclusion(journal, subject, new.proposed)


def _replaces(new: ReviewRequest, old: ReviewRequest) -> bool:
    disagrees = bool(new.proposed and old.proposed and new.proposed != old.proposed)
    return disagrees or (new.stage, new.reviewer) == (old.stage, old.reviewer)


def request_review(actor: Actor, wanted: SubjectId, new: NewRequest) -> Written[ReviewRequest]:
    with writing(actor) as journal:
        subject = journal.lock_subject(wanted)
        check_reviewable(subject, new.stage)
        reviewer = _reviewer(journal, subject, new.reviewer)
        _try_proposal(journal, subject, new)
        if new.stage == Stage.PLAN and isinstance(subject, Hypothesis) and subject.evidence_total:
            journal.warnings.append(_LATE_PLAN)
        proposed = new.proposed and new.proposed.model_dump(
            by_alias=True, exclude_defaults=True, exclude={"expected_version"}
        )
        asked = {
            "stage": new.stage.value,
            "reviewer": reviewer,
            "note": new.note,
            "proposed": to_jsonable_python(proposed),
        }
        request = ReviewRequest(**journal.stamp, **subject.as_subject, **asked)
        for old in open_requests(subject):
            if old.created_by == actor.name and asked.items() <= vars(old).items():
                journal.warnings.append(
                    Notice(code="already_asked", message="You had asked already.")
                )
                return journal.written(old)
            if _replaces(request, old):
                close_request(journal, subject, old)
        subject.has_reviews = True
        mentions = who_is_mentioned(journal, new.note)
        journal.record(
            events.ReviewRequested(request_id=request.id, mentions=mentions, **asked), subject
        )
        return journal.written(journal.rows.add(request))


def withdraw_request(actor: Actor, wanted: SubjectId, request_id: Id) -> Written[ReviewRequest]:
    with writing(actor) as journal:
        subject = journal.lock_subject(wanted)
        request = find(requests_of(subject), request_id, "review request")
        if not (actor.is_admin or is_among(actor.name, [request.created_by, subject.owner])):
            raise NotAllowed("Only whoever asked, the owner or an admin can withdraw a request.")
        if request.closed_at:
            raise Conflict("This request is already answered or withdrawn.")
        close_request(journal, subject, request)
        journal.record(events.ReviewRequestWithdrawn(request_id=request.id), subject)
        return journal.written(request)
