"""Giving a hypothesis a place on a board."""

from tracker.actions.investigations.held import HeldBoard
from tracker.actions.relationships import link_rivals
from tracker.method import lifecycle, limits
from tracker.method.errors import Conflict
from tracker.method.wording import quoted
from tracker.models import Explanation, Hypothesis


def join(board: HeldBoard, hypothesis: Hypothesis) -> Explanation:
    """The caller holds the workspace's lock, since this links it to its rivals."""
    journal, investigation = board.journal, board.investigation
    name = quoted(hypothesis.statement)
    lifecycle.check_not_archived(hypothesis.is_archived, name)
    lifecycle.check_not_revised(hypothesis.status)
    if str(hypothesis.id) in board.explanations:
        raise Conflict(f"{name} is already on this board.")
    current = hypothesis.board_id and journal.lock_investigation(hypothesis.board_id)
    if current and not current.final_verdict:
        raise Conflict(f"{name} is in another open investigation: {quoted(current.question)}")
    if len(board.explanations) >= limits.EXPLANATIONS:
        raise Conflict(f"An investigation holds at most {limits.EXPLANATIONS} explanations.")
    others = [each.hypothesis for each in board.explanations.values()]
    link_rivals(
        journal, hypothesis, others, None if investigation.exclusive else {"exclusive": False}
    )
    hypothesis.board_id = investigation.id
    explanation = board.explanations[str(hypothesis.id)] = Explanation(
        **journal.stamp, investigation=investigation, hypothesis=hypothesis, number=len(others) + 1
    )
    journal.rows.add(explanation)
    is_held = hypothesis.confidence_stated or hypothesis.has_risen or hypothesis.has_fallen
    earlier = board.explanations.get(str(hypothesis.parent_id))
    if is_held or not (earlier and board.shares.pass_share_on(earlier, explanation)):
        board.shares.state(explanation, hypothesis.confidence if is_held else None)
    return explanation
