"""Filling a board from a rated matrix."""

from collections.abc import Iterable

from tracker.access.actor import Actor
from tracker.actions.investigations import inputs
from tracker.actions.investigations.checks import put_check
from tracker.actions.investigations.explanations import finished, propose
from tracker.actions.investigations.results import enter_result
from tracker.actions.journal import Written, writing
from tracker.method.events import EventType
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id


def import_matrix(
    actor: Actor, investigation_id: Id, statements: list[str], rows: Iterable[inputs.MatrixRow]
) -> Written[Board]:
    """Adds the explanations and observations that the board doesn't have yet."""
    with writing(actor) as journal:
        journal.lock_workspace()
        board = journal.lock_board(investigation_id)
        board.require_open()
        known = {each.hypothesis.statement.casefold(): each for each in board.explanations.values()}
        columns = [
            known.get(statement.casefold())
            or propose(board, inputs.NewExplanation(statement=statement))
            for statement in statements
        ]
        board.shares.settle()
        present = {check.finding for check in board.checks if check.result}
        for row in rows:
            if row.evidence in present:
                continue
            check = put_check(board, inputs.NewCheck(question=row.evidence))
            rated = zip(columns, row.ratings, strict=True)
            if ratings := {each.hypothesis_id: rating for each, rating in rated if rating}:
                levels = {"credibility": row.credibility, "relevance": row.relevance}
                enter_result(
                    board, check, inputs.NewResult.model_validate({"ratings": ratings, **levels})
                )
        journal.warnings = []
        board.note(EventType.MATRIX_IMPORTED)
        return finished(board)
