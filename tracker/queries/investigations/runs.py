from django.db.models import QuerySet

from tracker.models import Check, Investigation, Run
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id, find


def runs_of(investigation: Investigation) -> QuerySet[Run]:
    return investigation.runs.order_by("-id")


def get_run(investigation: Investigation, run_id: Id) -> Run:
    return find(runs_of(investigation), run_id, "run")


def open_probes(board: Board) -> list[Check]:
    return [check for check in board.open_checks if check.probe and not check.probe_was_retracted]
