"""The workspace, or a list of its hypotheses, as a file."""

from typing import Any

from ninja import Query

from tracker.api.routing import CSV, Request, Routes
from tracker.queries.hypotheses import HypothesisFilter, list_hypotheses
from tracker.server.requests import export
from tracker.transfer.exporting import hypotheses_csv, workspace_json

routes = Routes("Export")


@routes.get(
    "/export",
    None,
    openapi={"responses": {200: {"content": {"application/json": {"schema": {"type": "object"}}}}}},
)
def export_workspace(request: Request) -> Any:
    """The whole record, as JSON that imports again."""
    return export(request.auth, workspace_json(request.auth), "workspace.json")


@routes.get("/export/hypotheses", None, openapi=CSV)
def export_hypotheses(request: Request, query: Query[HypothesisFilter]) -> Any:
    """Any filtered list, as CSV that is safe to open in a spreadsheet."""
    return export(
        request.auth,
        hypotheses_csv(list_hypotheses(request.auth.workspace, query)),
        "hypotheses.csv",
    )
