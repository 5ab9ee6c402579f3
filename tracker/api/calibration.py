"""Scores, the method audit, and the report on a period."""

from datetime import date
from typing import Any, Literal

from django.http import HttpResponse
from ninja import Query
from pydantic import Field

from tracker.api.routing import MARKDOWN, ListOf, Request, Routes
from tracker.method.trend import Direction
from tracker.method.trust import Trust
from tracker.queries.calibration import rows, totals
from tracker.queries.calibration.overview import Overview
from tracker.queries.lookup import Paging, page_of_list
from tracker.queries.period import PeriodFilter, PeriodReport
from tracker.queries.period_text import as_markdown
from tracker.queries.shapes import Scores, Shape, source
from tracker.server.requests import base_url

routes = Routes("Calibration")


class CalibrationQuery(rows.CalibrationFilter):
    group_by: totals.Grouping | None = None


class AuditQuery(rows.CalibrationFilter, Paging): ...


class Bin(Shape):
    low: float
    high: float
    n: int
    mean_forecast: float | None
    observed: float | None
    ci_low: float | None
    ci_high: float | None


class Group(Scores):
    key: str
    label: str | None = Field(None, description="With `group_by=key`, the key's label.")
    trust: Trust | None = Field(None, description="Of an author or a key.")


class Calibration(Scores):
    basis: Literal["opening", "last"]
    bins: list[Bin]
    left_out: dict[str, int]
    self_judged: int = Field(description="Scored verdicts that the forecaster gave.")
    groups: list[Group]


class Audit(Shape):
    author: str
    conclusions: int
    findings: dict[str, int]


class Figures(Shape):
    n: int
    brier: float | None
    brier_interval: list[float] | None
    certainty: float | None
    favoured_won: float | None
    peer_score: float | None
    independent_share: float | None


class Forecaster(Figures):
    name: str = source("key")
    trust: Trust
    why: str


class GridCell(Shape):
    forecaster: str
    channel: str | None
    finding: Trust | None = Field(description="Only what is beyond chance in a grid of this size.")
    scores: Figures = source("record")


class TrendPeriod(Shape):
    since: date
    until: date
    scores: Figures


class Trend(Shape):
    direction: Direction
    change: float | None = Field(
        description="Of the Brier score, from the first period to the last."
    )
    interval: list[float] | None


class Answers(Shape):
    whom_to_trust: str
    on_what: str
    getting_better: str


class CalibrationOverview(Shape):
    answers: Answers
    forecasters: list[Forecaster]
    cells: list[GridCell]
    trend: Trend
    periods: list[TrendPeriod]


def _groups(request: Request, query: CalibrationQuery) -> list[dict[str, Any]]:
    workspace, grouping = request.auth.workspace, query.group_by
    labels = totals.key_labels(workspace) if grouping == "key" else {}
    return [
        {
            **dict(Scores.of(each)),
            "key": each.key,
            "label": labels.get(str(each.key)),
            "trust": each.trust if grouping in ("author", "key") else None,
        }
        for each in (totals.grouped(workspace, query, grouping) if grouping else ())
    ]


@routes.get("/calibration", Calibration)
def get_calibration(request: Request, query: Query[CalibrationQuery]) -> Any:
    """`n` counts forecasts. With none scored, every score is null."""
    found = totals.calibration(request.auth.workspace, query)
    return {
        **dict(Scores.of(found.overall)),
        "basis": query.basis,
        "bins": found.overall.bins,
        "left_out": {reason: found.left_out[reason] for reason in rows.LEFT_OUT},
        "self_judged": found.overall.sums.self_judged,
        "groups": _groups(request, query),
    }


@routes.get("/calibration/overview", CalibrationOverview)
def get_calibration_overview(request: Request, query: Query[rows.CalibrationFilter]) -> Any:
    """Whom to trust, on what, and whether it is getting better: in words, then in figures."""
    found = Overview(request.auth.workspace, query)
    periods = [{**period._asdict(), "scores": score} for period, score in found.by_period]
    parts = {name: getattr(found, name) for name in ("answers", "forecasters", "cells", "trend")}
    return {**parts, "periods": periods}


@routes.get("/calibration/audit", ListOf[Audit])
def get_method_audit(request: Request, query: Query[AuditQuery]) -> Any:
    """How often each name strayed from the method. `group_by=gate` compares the scores."""
    workspace = request.auth.workspace
    return page_of_list(
        totals.method_audit(workspace, query, rows.authors(workspace, query)), query
    )


@routes.get("/report", None, openapi=MARKDOWN)
def get_period_report(request: Request, query: Query[PeriodFilter]) -> Any:
    """What was concluded, where beliefs moved or differ, what waits, and how the scores moved."""
    text = as_markdown(PeriodReport.of(request.auth.workspace, query), base_url(request))
    return HttpResponse(text, "text/markdown; charset=utf-8")
