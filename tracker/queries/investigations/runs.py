"""Runs, and what the rules alone let a run draft as the verdict."""

from django.db.models import QuerySet

from tracker.method import ranking
from tracker.models import Check, Investigation, Run
from tracker.queries.investigations.board import Board, Row
from tracker.queries.lookup import Id, find


def runs_of(investigation: Investigation) -> QuerySet[Run]:
    return investigation.runs.order_by("-id")


def get_run(investigation: Investigation, run_id: Id) -> Run:
    return find(runs_of(investigation), run_id, "run")


def current_draft(run: Run | None) -> dict | None:
    """A draft lapses as soon as the board changes."""
    return run.draft if run and run.draft_version == run.investigation.version else None


def open_probes(board: Board) -> list[Check]:
    return [check for check in board.open_checks if check.probe]


def tests_survived(board: Board, row: Row) -> list[Check]:
    return [check for check in board.checks if check.cells.get(row.key, {}).get("survived")]


def earned_causes(board: Board) -> list[Row]:
    """Stricter than a person's verdict: no rival may stand, nor a test of its own be undone."""

    def could_still_fail(row: Row) -> bool:
        return any(
            ranking.risks_something(check.predictions.get(row.key, ()), check.outcomes)
            for check in board.open_checks
        )

    if board.investigation.exclusive and len(board.standing) > 1:
        return []
    return [
        row for row in board.standing if tests_survived(board, row) and not could_still_fail(row)
    ]
