"""Giving the verdict that an approval was asked for. It stays its proposer's verdict."""

from tracker.actions import hypotheses, status
from tracker.actions.inputs import HypothesisChanges
from tracker.actions.investigations.held import HeldBoard, hold_board
from tracker.actions.investigations.inputs import NewVerdict
from tracker.actions.investigations.verdicts import put_verdict
from tracker.actions.journal import Journal
from tracker.actions.reviews.inputs import ProposedConclusion
from tracker.method.board_data import Verdict
from tracker.method.review import Stage
from tracker.models import Hypothesis, Investigation, ReviewRequest, Subject
from tracker.queries.reviews import opinions_of


def conclude_as_proposed(journal: Journal, hypothesis: Hypothesis, request: ReviewRequest) -> None:
    proposed = ProposedConclusion.model_validate(request.proposed)
    changes = HypothesisChanges.model_validate(
        {"status": proposed.verdict, **proposed.model_dump(exclude_defaults=True)}
    )
    with journal.on_behalf_of(request.created_by):
        status.reach_testing(journal, hypothesis)
        # The reviewer's page lists the cautions.
        hypotheses.change(journal, hypothesis.id, changes, acknowledged=None)


def _given_again(held: Verdict) -> NewVerdict:
    """What could not be reached is copied as it is, since the board may have made it long."""
    verdict = NewVerdict.model_validate({**held, "unreachable": []})
    verdict.unreachable = held["unreachable"]
    return verdict


def awaited_verdict(
    investigation: Investigation, request: ReviewRequest | None
) -> tuple[str, NewVerdict] | None:
    """What an approval gives, and whose it is: the proposal, else a verdict held for approval."""
    if request:
        return request.created_by, NewVerdict.model_validate(request.proposed)
    if held := investigation.verdict_awaiting_approval:
        return held["created_by"], _given_again(held)
    return None


def give_awaited_verdict(board: HeldBoard, author: str, verdict: NewVerdict) -> None:
    with board.journal.on_behalf_of(author):
        put_verdict(board, verdict, cautions_read=True)


def finish_if_cleared(journal: Journal, subject: Subject) -> None:
    """A board's approved verdict that only objections held is final once the last is gone."""
    if not (isinstance(subject, Investigation) and subject.is_only_held):
        return
    held, opinions = subject.provisional_verdict, opinions_of(subject)
    if held and opinions.approvals(Stage.CONCLUSION) and not opinions.objections:
        board = hold_board(journal, subject.id)
        give_awaited_verdict(board, held["created_by"], _given_again(held))
