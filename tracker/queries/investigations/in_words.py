"""A board's explanations and checks as text, for reports, stale forms and models."""

from collections.abc import Iterable

from tracker.method.ranking import rating_in_words
from tracker.models import Check
from tracker.queries.investigations.board import Board, BoardRow

FIX_WORKED = {True: "it worked", False: "it did not work", None: "not yet known to work"}


def state_in_words(row: BoardRow) -> str:
    if row.ruled_out:
        return "Ruled out, thinly" if row.thin else "Ruled out"
    if not row.hypothesis.is_open:
        doubt = row.hypothesis.distrust
        return row.hypothesis.shown_status.capitalize() + (
            f", {doubt.replace('_', ' ')}" if doubt else ""
        )
    return "Untested" if row.untested else "Standing"


def views_in_words(board: Board, check: Check) -> list[tuple[BoardRow, str]]:
    """What each explanation predicted, and how it was rated, in words."""
    said = {key: f"predicts {' or '.join(each)}" for key, each in check.predictions.items()}
    for key, cell in check.cells.items():
        words = rating_in_words(cell["rating"], after_the_fact=cell["after_the_fact"])
        how = said.get(key, "rated after the fact")
        is_late = key in check.held_after_the_fact
        said[key] = f"{words} ({how}{', after the fact: the answer had been seen' * is_late})"
    return [(row, said[key]) for key, row in board.by_key.items() if key in said]


def explanations_in_words(board: Board) -> dict[str, str]:
    return {
        row.explanation.label: f"{row.hypothesis.statement} ({state_in_words(row).lower()})"
        for row in board.rows
    }


def checks_in_words(board: Board, checks: Iterable[Check]) -> dict[str, str]:
    def line(check: Check) -> str:
        views = (f"{row.explanation.label}: {said}" for row, said in views_in_words(board, check))
        return "; ".join([check.finding, *views])

    return {f"Check {check.number}": line(check) for check in checks}
