"""The access log."""

from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query

from tracker.api.routing import CSV, ListOf, Request, Routes
from tracker.method.roles import Power
from tracker.models import CredentialKind
from tracker.queries import access_log as log
from tracker.queries.lookup import Paging, page_of
from tracker.queries.shapes import Shape
from tracker.server.requests import export
from tracker.transfer.tables import csv_chunks

routes = Routes("Keys and workspace")


class AccessQuery(log.AccessFilter, Paging): ...


class AccessEntry(Shape):
    id: UUID
    event_type: str
    data: dict[str, Any]
    created_by: str
    credential_kind: CredentialKind
    credential: str | None
    created_at: datetime


@routes.get("/access-log", ListOf[AccessEntry], needs=Power.ADMINISTER)
def list_access_log(request: Request, query: Query[AccessQuery]) -> Any:
    """Sign-ins, failures, changes to people, keys and settings, imports, exports and redactions."""
    return page_of(log.access_log(request.auth, query, request.auth.workspace.zone), query)


@routes.get("/export/access-log", None, openapi=CSV, needs=Power.ADMINISTER)
def export_access_log(request: Request, query: Query[log.AccessFilter]) -> Any:
    entries = log.access_log(request.auth, query, request.auth.workspace.zone)
    return export(request.auth, csv_chunks(log.as_table(entries)), "access-log.csv")
