from datetime import datetime

from django.db.models import QuerySet

from tracker.method.events.boards import CauseVetoed
from tracker.models import Check, Investigation, Run
from tracker.queries.investigations.board import Board
from tracker.queries.lookup import Id, find


def runs_of(investigation: Investigation) -> QuerySet[Run]:
    return investigation.runs.order_by("-id")


def get_run(investigation: Investigation, run_id: Id) -> Run:
    return find(runs_of(investigation), run_id, "run")


def open_probes(board: Board) -> list[Check]:
    return [check for check in board.open_checks if check.probe and not check.probe_was_retracted]


def vetoes_on(investigation: Investigation) -> list[tuple[datetime, CauseVetoed]]:
    """Oldest first."""
    events = investigation.events.filter(event_type=CauseVetoed.event_type).order_by("sequence")
    return [
        (each.created_at, each.payload) for each in events if isinstance(each.payload, CauseVetoed)
    ]
