"""The list of investigations, the board, and its report."""

from typing import Any

from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from pydantic import BaseModel

from tracker.method.names import RUN_AUTHOR
from tracker.method.times import OptionalMoment, as_instant
from tracker.models import Check, Investigation, InvestigationStatus
from tracker.queries import stories
from tracker.queries.alerts import alert_of
from tracker.queries.attachments import Files
from tracker.queries.discussion import Discussion
from tracker.queries.investigations import board as boards
from tracker.queries.investigations import history, report, runs
from tracker.queries.investigations.cautions import recorded_cautions
from tracker.queries.investigations.in_words import state_in_words, views_in_words
from tracker.queries.investigations.surveys import looks_of, surveys_of
from tracker.queries.lookup import Id, page_of, page_of_list
from tracker.queries.recall import recall
from tracker.queries.reviews import reviews_standing_at
from tracker.queries.sources import sources_of
from tracker.server.requests import base_url, download
from tracker.transfer.matrix import matrix_csv
from tracker.web.drawings.causes import draw_causes
from tracker.web.drawings.matrix import matrix_lines
from tracker.web.forms.investigations import OpenForm
from tracker.web.requests import Request, note_visit, paging, read_query

CHECKS_SHOWN = 50
CHECKS_IN_VIEW = 6
EVENTS_SHOWN = 15
FINDINGS_SHOWN, FINDINGS_BESIDE_CHECKS = 10, 3
LOOKS_SHOWN = 20
SIMILAR_SHOWN = 3


class InStatus(BaseModel):
    status: InvestigationStatus | None = None


class View(BaseModel):
    flip: bool = False
    at: OptionalMoment = None


def investigation_list(request: Request) -> HttpResponse:
    workspace, status = request.actor.workspace, read_query(request, InStatus).status
    counts = boards.count_by_status(workspace)
    context = {
        "form": OpenForm(request),
        "status": status,
        "counts": [(name.value, counts[name]) for name in InvestigationStatus if name in counts],
        "page": page_of(
            boards.list_investigations(workspace, [status] if status else []), paging(request)
        ),
    }
    return render(request, "investigations/list.html", context)


def _board_asked_for(request: Request, investigation: Investigation) -> boards.Board:
    at = read_query(request, View).at
    moment = as_instant(at, timezone.get_current_timezone()) if at else None
    return history.board_as_of(investigation, moment)


def _about(board: boards.Board) -> dict[str, Any]:
    return {
        "board": board,
        "investigation": board.investigation,
        "verdict": board.investigation.verdict,
        "cautions": recorded_cautions(board),
        "causes": draw_causes(board),
        "files": Files(board.investigation, board.as_of),
    }


def _vetoes(board: boards.Board) -> list[tuple[str, str]]:
    """The latest on each explanation that still stands."""
    reasons = {
        str(veto.explanation_id): veto.reason for _, veto in runs.vetoes_on(board.investigation)
    }
    return [
        (row.explanation.label, reasons[row.key]) for row in board.standing if row.key in reasons
    ]


def _what_changed(board: boards.Board) -> dict[str, Any]:
    """While a new survey is under way, the one before stays in view."""
    surveys = surveys_of(board.investigation)
    latest = surveys.first()
    shown = latest and (latest if latest.ended_at else surveys.exclude(ended_at=None).first())
    changes = [
        {"source": source, "finding": finding, "roles": sorted(board.roles_of(finding))}
        for source, finding in (shown.findings if shown else ())
        if finding.kind.is_change
    ]
    # Once there are checks, the board matters more.
    in_view = FINDINGS_BESIDE_CHECKS if board.checks else FINDINGS_SHOWN
    return {
        "survey": latest,
        "shown": shown,
        "findings": {
            "first": changes[:in_view],
            "rest": changes[in_view:],
            "has_left_out": shown and any(each.left_out for each in shown.by_source),
        },
        "look_count": board.investigation.looks.count(),
    }


def _in_reading_order(board: boards.Board) -> list[Check]:
    """Open checks, then the newest results. A run's unrated remarks would bury its tests."""
    waiting = set(board.open_checks)
    done = [check for check in board.checks[::-1] if check not in waiting]
    done.sort(
        key=lambda check: (
            check.created_by == RUN_AUTHOR and check.is_observation and not check.cells
        )
    )
    return [*board.open_checks, *done]


def investigation_page(request: Request, id: Id) -> HttpResponse:
    workspace, view = request.actor.workspace, read_query(request, View)
    investigation = boards.get_investigation(workspace, id)
    note_visit(request, investigation)
    events = stories.worth_telling(history.board_events(investigation))
    told = page_of(events, paging(request, EVENTS_SHOWN, "history"))
    board = _board_asked_for(request, investigation)
    at = board.as_of
    can_write = request.actor.can_write and not at
    can_work = can_write and investigation.is_open_for_work
    page = page_of_list(_in_reading_order(board), paging(request, CHECKS_SHOWN))
    # While all are in view, no column moves when its result comes in.
    columns = board.checks if page.total <= CHECKS_IN_VIEW and page.items else page.items
    can_probe = can_work and request.actor.can_probe and sources_of(workspace).exists()
    run = runs.runs_of(investigation).first()
    context = {
        **_about(board),
        "subject": investigation,
        "discussion": None if at else Discussion(investigation, request.actor.name),
        "alert": None if at else alert_of(investigation),
        "run": run,
        "draft": run and run.current_draft,
        "vetoes": _vetoes(board) if run and not at else [],
        **({} if at else _what_changed(board)),
        "can_probe": can_probe,
        "can_run_probes": can_probe and runs.open_probes(board),
        "can_run_model": can_probe and bool(settings.INVESTIGATOR_MODEL),
        "at": at,
        "flipped": view.flip,
        "page": page,
        "columns": columns,
        "lines": matrix_lines(board, columns, flipped=view.flip, can_work=can_work),
        "undecisive": [check for check in page.items if not board.tells_apart(check)],
        "phases": boards.PHASES,
        "can_write": can_write,
        "can_work": can_work,
        "sequels": investigation.sequels.order_by("created_at"),
        "history": told,
        "recent": stories.tell(workspace, told.items),
    }
    return render(request, "investigations/detail.html", context)


def looks_page(request: Request, id: Id) -> HttpResponse:
    investigation = boards.get_investigation(request.actor.workspace, id)
    page = page_of(looks_of(investigation), paging(request, LOOKS_SHOWN))
    return render(
        request, "investigations/looks.html", {"investigation": investigation, "page": page}
    )


def report_context(board: boards.Board) -> dict[str, Any]:
    return {
        **_about(board),
        "rows": [(row, state_in_words(row)) for row in board.rows],
        "checks": [(check, views_in_words(board, check)) for check in board.checks],
    }


def report_page(request: Request, id: Id) -> HttpResponse:
    board = _board_asked_for(request, boards.get_investigation(request.actor.workspace, id))
    markdown = report.as_markdown(board, base_url(request) + board.investigation.page_path)
    context = {
        **report_context(board),
        "reviews": reviews_standing_at(board.investigation, board.as_of),
        "markdown": markdown,
        # Paper has nothing to unfold.
        "unfolded": True,
    }
    return render(request, "investigations/report.html", context)


def matrix_file(request: Request, id: Id) -> HttpResponseBase:
    board = _board_asked_for(request, boards.get_investigation(request.actor.workspace, id))
    return download(matrix_csv(board), "matrix.csv")


def similar_work(request: Request) -> HttpResponse:
    typed = request.GET.get("statement") or request.GET.get("question", "")
    leads = recall(request.actor.workspace, typed, limit=SIMILAR_SHOWN)
    return render(request, "investigations/leads.html#similar", {"leads": leads})
