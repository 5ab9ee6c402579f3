"""Filling in and correcting ratings that are given after the fact."""

from typing import NamedTuple

from pydantic_core import to_jsonable_python

from tracker.access.actor import Actor
from tracker.actions.evidence import withdraw_evidence
from tracker.actions.investigations import inputs
from tracker.actions.investigations.checks import live_explanation
from tracker.actions.investigations.explanations import finished
from tracker.actions.investigations.held import HeldBoard, hold_board
from tracker.actions.investigations.results import enter_cells, new_cell, store_result
from tracker.actions.journal import Written
from tracker.actions.writing import writing
from tracker.method.errors import Conflict
from tracker.method.events import boards as events
from tracker.method.ranking import RATING_WORDS, CellRating
from tracker.method.wording import quoted
from tracker.models import Check, Evidence
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id


class Rated(NamedTuple):
    filled: int
    corrected: int
    is_reweighed: bool


def _differing(
    board: HeldBoard, check: Check, changes: inputs.RatingChanges
) -> dict[str, CellRating | None]:
    differing = {}
    for explanation_id, rating in changes.ratings.items():
        cell = check.cells.get(str(explanation_id))
        if rating == (cell and cell["rating"]):
            continue
        explanation = live_explanation(board, explanation_id)
        if cell and not cell["after_the_fact"]:
            raise Conflict(
                f"{quoted(explanation.hypothesis.statement)} is rated here by its own prediction. "
                "If the outcome is wrong, retract the result."
            )
        differing[explanation.key] = rating
    return differing


def _reweigh(check: Check, levels: dict[str, str]) -> bool:
    assert check.result
    if levels.items() <= check.result.items():
        return False
    if not check.is_observation:
        raise Conflict("A check's credibility and relevance stay as its result gave them.")
    check.result = to_jsonable_python({**check.result, **levels})
    return True


def _clear(
    board: HeldBoard, check: Check, key: str, new: CellRating | None, why: str | None
) -> None:
    cell, journal = check.cells[key], board.journal
    check.cells = {other: each for other, each in check.cells.items() if other != key}
    if cell["evidence_id"]:
        now = f"corrected to {RATING_WORDS[new]}" if new else "cleared"
        reason = f"The rating {RATING_WORDS[cell['rating']]} was {now}" + (
            f": {why}" if why else "."
        )
        evidence = Evidence.objects.get(id=cell["evidence_id"])
        withdraw_evidence(journal, journal.lock(evidence.hypothesis_id), evidence, reason)


def rate(board: HeldBoard, check: Check, changes: inputs.RatingChanges) -> Rated:
    """A replaced rating's evidence is retracted, so the correction stays in view."""
    board.require_open()
    levels = changes.model_dump(include={"credibility", "relevance"}, exclude_none=True)
    differing = _differing(board, check, changes)
    if not check.result:
        if not check.is_observation:
            raise Conflict("This check has no result yet. Record its outcome first.")
        store_result(board, check, inputs.NewResult.model_construct(**levels))
    assert check.result
    is_reweighed = _reweigh(check, levels)
    replaced = [key for key in differing if key in check.cells]
    for key in replaced:
        _clear(board, check, key, differing[key], changes.reason)
    if replaced or is_reweighed:
        board.flag_verdict_resting_on(check)
        board.shares.recount()
        board.shares.redistribute(f"check {check.number} was corrected")
    cells = {
        key: new_cell(rating, after_the_fact=True) for key, rating in differing.items() if rating
    }
    if cells:
        moves = check.result["update_confidence"]
        enter_cells(board, check, cells, inputs.NewResult.model_construct(update_confidence=moves))
    return Rated(len(differing) - len(replaced), len(replaced), is_reweighed)


def change_ratings(
    actor: Actor, investigation_id: Id, check_id: Id, changes: inputs.RatingChanges
) -> Written[Board]:
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        check = board.check(check_id)
        rated = rate(board, check, changes)
        is_correction = rated.corrected or rated.is_reweighed
        if board.has_changed(check):
            event = events.RatingsCorrected if is_correction else events.CellsRated
            board.record(event(check_id=check.id, content=check.finding, reason=changes.reason))
        return finished(board)
