"""Filling a board from a rated matrix."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tracker.access.actor import Actor
from tracker.actions.investigations import inputs
from tracker.actions.investigations.checks import put_check
from tracker.actions.investigations.explanations import finished, propose
from tracker.actions.investigations.held import HeldBoard
from tracker.actions.investigations.ratings import rate
from tracker.actions.journal import Written, writing
from tracker.method.events import EventType
from tracker.method.fields import folded
from tracker.method.gate import counted
from tracker.method.hints import Notice
from tracker.method.ranking import OTHER
from tracker.models import Check, Explanation
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id

_ROWS_NAMED = 5


class Imported(NamedTuple):
    board: Board
    # What it changed, in a sentence. None if nothing.
    summary: str | None


def _columns(board: HeldBoard, headings: list[str]) -> list[Explanation]:
    view = board.view()
    # A file saved before a statement was repeated means the latest explanation that has it.
    known = {folded(row.hypothesis.statement): row for row in view.by_key.values()}
    known |= {folded(heading): row for heading, row in view.headings.items()}
    return [
        known[folded(heading)].explanation
        if folded(heading) in known
        else propose(board, inputs.NewExplanation(statement=heading))
        for heading in headings
    ]


def _rows_on(board: HeldBoard) -> dict[str, list[Check]]:
    """By their text. Where two read the same, a file's rows are matched to them in order."""
    rows = defaultdict(list)
    for check in board.checks:
        if check.result or check.is_observation:
            rows[folded(check.finding)].append(check)
        if check.result and check.result["outcome"] == OTHER:
            # As release 1.0.0 exported it.
            rows[folded(f"{check.question} → {OTHER}")].append(check)
    return rows


def _changes(
    board: HeldBoard, check: Check, row: inputs.MatrixRow, columns: list[Explanation]
) -> tuple[inputs.RatingChanges, bool]:
    """What a row may change, and whether it also differs from the board in a way it may not."""
    changes, differs = inputs.RatingChanges(reason="a corrected matrix was imported"), False
    for explanation, rating in zip(columns, row.ratings, strict=True):
        cell = check.cells.get(explanation.key)
        if rating and board.is_live(explanation) and (not cell or cell["after_the_fact"]):
            changes.ratings[explanation.hypothesis_id] = rating
        else:
            differs |= rating != (cell and cell["rating"])
    for name in ("credibility", "relevance"):
        if check.is_observation:
            setattr(changes, name, getattr(row, name))
        elif check.result:
            differs |= getattr(row, name) not in (None, check.result[name])
    return changes, differs


def _left_alone(checks: list[Check]) -> Notice:
    numbers = ", ".join(str(check.number) for check in checks[:_ROWS_NAMED])
    more = f" and {len(checks) - _ROWS_NAMED} more" if len(checks) > _ROWS_NAMED else ""
    message = (
        f"The board still differs from the file on check {numbers}{more}. A file can't clear a "
        "rating, rate a closed explanation, or change what a prediction's result gave."
    )
    return Notice(code="cells_left_alone", message=message)


def import_matrix(
    actor: Actor, investigation_id: Id, headings: list[str], rows: Iterable[inputs.MatrixRow]
) -> Written[Imported]:
    """Adds what the board lacks, and corrects the ratings and weights of its observations."""
    with writing(actor) as journal:
        journal.lock_workspace()
        board = journal.lock_board(investigation_id)
        board.require_open()
        had = len(board.explanations)
        columns = _columns(board, headings)
        board.shares.settle()
        done = Counter({("added", "explanation"): len(board.explanations) - had})
        present, differing = _rows_on(board), []
        for row in rows:
            same = present[folded(row.evidence)]
            is_new = not same
            check = (
                same.pop(0) if same else put_check(board, inputs.NewCheck(question=row.evidence))
            )
            changes, differs = _changes(board, check, row, columns)
            was_blank = not check.result
            if changes.ratings or changes.credibility or changes.relevance:
                rated = rate(board, check, changes)
                done["filled in", "rating"] += 0 if is_new else rated.filled
                done["corrected", "rating"] += rated.corrected
                is_weighed = was_blank and not (is_new or rated.filled)
                done["reweighed", "observation"] += rated.is_reweighed or is_weighed
            done["added", "observation"] += is_new
            differing += [check] * differs

        # Hints on each new hypothesis would bury the news of the import.
        journal.warnings = [_left_alone(differing)] if differing else []
        parts = [f"{verb} {counted(n, noun)}" for (verb, noun), n in sorted(done.items()) if n]
        summary = f"{', '.join(parts).capitalize()}." if parts else None
        if summary:
            board.note(EventType.MATRIX_IMPORTED, content=summary)
        else:
            message = "Nothing was imported: the file adds nothing to this board."
            journal.warnings.append(Notice(code="nothing_changed", message=message))
        view, warnings = finished(board)
        return Written(Imported(view, summary), warnings)
