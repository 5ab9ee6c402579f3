"""The matrix's cells. Built here and not in a template, since there can be 50,000 of them."""

from html import escape
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from tracker.method.board_data import Cell
from tracker.method.ranking import EVIDENCE_TYPES, rating_in_words
from tracker.models import Check
from tracker.queries.investigations.board import Board, BoardRow


def _rated(cell: Cell, predicted: str) -> tuple[str, str]:
    words = rating_in_words(cell["rating"], after_the_fact=cell["after_the_fact"])
    if cell["after_the_fact"]:
        return words, f"{words.lower()}, rated after the fact"
    return words, f"{words.lower()}: predicted {predicted}"


def _cell(board: Board, row: BoardRow, check: Check, can_work: bool) -> str:
    predicted = " or ".join(check.predictions.get(row.key, ()))
    is_live = can_work and row.hypothesis.is_open
    base, look, link = board.investigation.page_path, "", ""
    rate_link = f"{base}checks/{check.id}/rate/?row={row.key}" if is_live else ""
    if cell := check.cells.get(row.key):
        shown, meaning = _rated(cell, predicted)
        look = f"rating {EVIDENCE_TYPES.get(cell['rating'], 'neutral')}"
        if cell["after_the_fact"]:
            look, link = f"{look} hindsight", rate_link
    elif check.result or not check.outcomes:
        shown, meaning = "·", "not rated"
        link = rate_link
    else:
        shown, meaning = predicted or "·", f"predicts {predicted}" if predicted else "no prediction"
        if is_live and row.stands and not check.predictions_locked:
            link = f"{base}checks/{check.id}/predict/?row={row.key}"
    title = escape(f"{row.explanation.label}, check {check.number}: {meaning}")
    tag = f'a href="{link}" data-opens="slot-board"' if link else 'span role="img"'
    inner = (
        f'<{tag} id="cell-{check.number}-{row.explanation.number}" class="cell {look}" '
        f'tabindex="-1" title="{title}" aria-label="{title}">'
    )
    return f"<td>{inner}{escape(shown[:60])}</{'a' if link else 'span'}></td>"


def matrix_lines(
    board: Board, checks: list[Check], *, flipped: bool, can_work: bool
) -> list[tuple[Any, SafeString]]:
    """Each line of the table: what heads it, and its cells."""
    if flipped:
        lines: list[tuple[Any, list[str]]] = [
            (check, [_cell(board, row, check, can_work) for row in board.rows]) for check in checks
        ]
    else:
        lines = [
            (row, [_cell(board, row, check, can_work) for check in checks]) for row in board.rows
        ]
    return [(head, mark_safe("".join(cells))) for head, cells in lines]
