"""The access log, and redactions."""

from datetime import datetime
from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import Field

from tracker.actions.redactions import Redaction, redact
from tracker.api.routing import CSV, ListOf, Request, Routes, Warned
from tracker.method.roles import Power
from tracker.models import CredentialKind
from tracker.queries import access_log as log
from tracker.queries.lookup import Paging, page_of
from tracker.queries.occurrences import MOST_LISTED
from tracker.queries.shapes import PageUrl, Shape, source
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


class RedactedPlace(Shape):
    title: str
    url: PageUrl | None = source("page_path")
    rows: dict[str, int] = Field(description="How many hold it, by table.")
    excerpts: list[str] = Field(description="Five passages at most, then how many more.")


class RedactedFile(Shape):
    id: UUID
    name: str


class RedactionOutcome(Warned):
    redacted: bool = Field(description="False for a dry run, and when nothing held it.")
    marker: str
    occurrences: int = Field(description="The number of stored rows that held it.")
    places: list[RedactedPlace] = Field(description=f"At most {MOST_LISTED}.")
    files: list[RedactedFile]


@routes.post("/redactions", RedactionOutcome, needs=Power.ADMINISTER, replays=False)
def create_redaction(request: Request, body: Redaction) -> Any:
    """It can't be undone, so try `dry_run` first. Verdicts and scores stay as they are."""
    return redact(request.auth, body)


@routes.get("/access-log", ListOf[AccessEntry], needs=Power.ADMINISTER)
def list_access_log(request: Request, query: Query[AccessQuery]) -> Any:
    """Sign-ins, failures, changes to people, keys and settings, imports, exports and redactions."""
    return page_of(log.access_log(request.auth, query, request.auth.workspace.zone), query)


@routes.get("/export/access-log", None, openapi=CSV, needs=Power.ADMINISTER)
def export_access_log(request: Request, query: Query[log.AccessFilter]) -> Any:
    entries = log.access_log(request.auth, query, request.auth.workspace.zone)
    return export(request.auth, csv_chunks(log.as_table(entries)), "access-log.csv")
