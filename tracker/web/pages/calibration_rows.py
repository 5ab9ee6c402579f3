"""The rows behind a figure on the Calibration page."""

from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from pydantic import Field

from tracker.method import audit, fields, scoring
from tracker.method.errors import NotFound
from tracker.models import Workspace
from tracker.queries.calibration import rows as queries
from tracker.queries.calibration.totals import key_of
from tracker.queries.lookup import page_of
from tracker.server.requests import export
from tracker.transfer.exporting import derived_rows_csv
from tracker.web.requests import Request, paging, read_query

_AUDITED = {**audit.TITLES, audit.CONCLUSION: "Conclusions"}


class Rows(queries.CalibrationFilter):
    bin: Annotated[int, Field(ge=0, lt=scoring.BINS)] | None = None
    left_out: str | None = None
    audit: str | None = None
    gate: Literal["passed", "skipped"] | None = None
    self_judged: bool = False
    shared: bool = False
    no_channel: bool = False
    key: fields.OptionalName = None


def _scored(workspace: Workspace, wanted: Rows) -> tuple[str, QuerySet[Any]]:
    low = (wanted.bin or 0) * 10
    narrowings: list[tuple[object, str, dict[str, Any]]] = [
        (wanted.no_channel, "Scored forecasts with no channel", {"channel": None}),
        (wanted.key, f"Scored forecasts of {wanted.key}", {"by_key": wanted.key}),
        (wanted.bin is not None, f"Forecasts from {low}% to {low + 10}%", {"bin": wanted.bin}),
        (
            wanted.gate,
            f"Forecasts on conclusions that {wanted.gate} the gate",
            {"passed_gate": wanted.gate == "passed"},
        ),
        (wanted.self_judged, "Judged by their own forecaster", {"is_self_judged": True}),
        (wanted.shared, "Forecasts on shared questions", {"peer_score__isnull": False}),
    ]
    title = "Judged by another person" if wanted.judged else "Scored forecasts"
    rows = queries.scored(workspace, wanted).alias(by_key=key_of("key", workspace))
    for applies, narrower_title, condition in narrowings:
        if applies:
            title, rows = narrower_title, rows.filter(**condition)
    return title, rows


def _rows(workspace: Workspace, wanted: Rows) -> tuple[str, QuerySet[Any]]:
    if wanted.audit in _AUDITED:
        title = _AUDITED[wanted.audit]
        rows = queries.audited(workspace, wanted).filter(finding=wanted.audit)
    elif wanted.left_out in queries.LEFT_OUT:
        title = queries.LEFT_OUT[wanted.left_out]
        rows = queries.left_out(workspace, wanted).filter(left_out=wanted.left_out)
    elif wanted.audit or wanted.left_out:
        raise NotFound("The Calibration page has no such figure.")
    else:
        title, rows = _scored(workspace, wanted)
    return title, rows.order_by("-concluded_at", "-id")


def rows_page(request: Request) -> HttpResponse:
    workspace, wanted = request.actor.workspace, read_query(request, Rows)
    title, rows = _rows(workspace, wanted)
    page = page_of(rows, paging(request))
    hypotheses = workspace.hypothesis_set.in_bulk({row.hypothesis_id for row in page.items})
    for row in page.items:
        row.hypothesis = hypotheses[row.hypothesis_id]
    return render(
        request, "calibration/rows.html", {"title": title, "wanted": wanted, "page": page}
    )


def rows_file(request: Request) -> HttpResponseBase:
    _, rows = _rows(request.actor.workspace, read_query(request, Rows))
    return export(request.actor, derived_rows_csv(rows), "forecasts.csv")
