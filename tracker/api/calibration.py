"""Scores, the method audit, and the workspace as a file."""

from typing import Any, Literal

from ninja import Query
from pydantic import Field

from tracker.api.routing import CSV, ListOf, Request, Routes
from tracker.queries import calibration as queries
from tracker.queries.hypotheses import HypothesisFilter, list_hypotheses
from tracker.queries.lookup import Paging, page_of_list
from tracker.queries.shapes import Scores, Shape
from tracker.server.requests import download
from tracker.transfer.exporting import hypotheses_csv, workspace_json

routes = Routes("Calibration and export")


class CalibrationQuery(queries.CalibrationFilter):
    group_by: queries.Grouping | None = None


class AuditQuery(queries.CalibrationFilter, Paging): ...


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


@routes.get("/calibration", Calibration)
def get_calibration(request: Request, query: Query[CalibrationQuery]) -> Any:
    """With no scored rows, every score is null."""
    groupings = [query.group_by] if query.group_by else []
    found = queries.calibration(request.auth.workspace, query, *groupings)
    return {
        **dict(Scores.of(found.overall)),
        "basis": query.basis,
        "bins": found.overall.bins,
        "left_out": {reason: found.left_out[reason] for reason in queries.LEFT_OUT},
        "self_judged": found.self_judged,
        "groups": found.grouped(query.group_by) if query.group_by else [],
    }


@routes.get("/calibration/audit", ListOf[Audit])
def get_method_audit(request: Request, query: Query[AuditQuery]) -> Any:
    """How often each author strayed from the method. `group_by=gate` compares the scores."""
    return page_of_list(queries.method_audit(request.auth.workspace, query), query)


@routes.get(
    "/export",
    None,
    openapi={"responses": {200: {"content": {"application/json": {"schema": {"type": "object"}}}}}},
)
def export_workspace(request: Request) -> Any:
    """The whole record, as JSON that imports again."""
    return download(workspace_json(request.auth.workspace), "workspace.json")


@routes.get("/export/hypotheses", None, openapi=CSV)
def export_hypotheses(request: Request, query: Query[HypothesisFilter]) -> Any:
    """Any filtered list, as CSV that is safe to open in a spreadsheet."""
    return download(
        hypotheses_csv(list_hypotheses(request.auth.workspace, query)), "hypotheses.csv"
    )
