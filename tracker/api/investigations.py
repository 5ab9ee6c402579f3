"""Investigations and recall."""

from io import BytesIO
from typing import Annotated, Any

from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel, Field

from tracker.actions.inputs import Reason
from tracker.actions.investigations import (
    checks,
    explanations,
    inputs,
    matrix,
    ratings,
    results,
    verdicts,
)
from tracker.actions.journal import Written
from tracker.api.hypotheses import InChannel
from tracker.api.routing import CSV, MARKDOWN, Brief, By, ListOf, MaybeBy, Request, Routes, Warned
from tracker.method import fields, limits
from tracker.method.roles import Power
from tracker.method.times import OptionalMoment, as_instant
from tracker.models import Check, InvestigationStatus
from tracker.queries.investigations import history, report, shapes
from tracker.queries.investigations.board import (
    Board,
    get_investigation,
    list_investigations,
)
from tracker.queries.investigations.brief import brief_board
from tracker.queries.lookup import LongPaging, Paging, page_of, page_of_list
from tracker.queries.recall import recall as recalled
from tracker.queries.shapes import Event
from tracker.server.requests import base_url, download
from tracker.transfer.matrix import matrix_csv, read_matrix

routes = Routes("Investigations")


class OpenInvestigation(inputs.NewInvestigation, By): ...


class UpdateInvestigation(inputs.InvestigationChanges, MaybeBy): ...


class Reinvestigate(inputs.Sequel, By): ...


class AddExplanation(inputs.NewExplanation, By): ...


class WithReason(Reason, MaybeBy): ...


class AddCheck(inputs.NewCheck, By): ...


class UpdateCheck(inputs.CheckChanges, MaybeBy): ...


class RecordResult(inputs.NewResult, By): ...


class ChangeRatings(inputs.RatingChanges, MaybeBy): ...


class GiveVerdict(inputs.NewVerdict, By): ...


class UpdateLesson(inputs.LessonChanges, MaybeBy): ...


class InvestigationQuery(InChannel, Paging):
    status: Annotated[list[InvestigationStatus], fields.CommaSeparated] = Field([], max_length=3)
    created_by: fields.OptionalName = None


class AsOf(BaseModel):
    at: OptionalMoment = Field(None, description="The board as it stood then, from its events.")


class Briefly(BaseModel):
    brief: bool = Field(
        False,
        description="Answer with only the standing of each explanation, the open checks and the "
        "latest results, as MCP does, in place of the whole board.",
    )


class BoardQuery(AsOf, Briefly): ...


class MatrixQuery(By, Briefly): ...


class RecallQuery(InChannel, Paging):
    q: fields.Text


class WrittenInvestigation(Warned, shapes.Investigation): ...


class WrittenExplanation(Warned, shapes.Explanation): ...


class WrittenCheck(Warned, shapes.Check): ...


def _told(board: Board, query: Briefly) -> Any:
    return Brief(brief=True, **brief_board(board)) if query.brief else shapes.describe(board)


def _board(written: Written[Board], query: Briefly) -> Written[Any]:
    return Written(_told(written.value, query), written.warnings)


def _board_as_of(request: Request, investigation_id: str, query: AsOf) -> Board:
    workspace = request.auth.workspace
    moment = as_instant(query.at, workspace.zone) if query.at else None
    return history.board_as_of(get_investigation(workspace, investigation_id), moment)


def _check(written: Written[Check]) -> Written[dict[str, Any]]:
    return Written(shapes.describe_check(written.value), written.warnings)


@routes.post("/investigations", WrittenInvestigation)
def open_investigation(request: Request, body: OpenInvestigation, query: Query[Briefly]) -> Any:
    """It can take the explanations and the first check. Answers with leads from past work."""
    return _board(explanations.open_investigation(request.auth.named(body.created_by), body), query)


@routes.get("/investigations", ListOf[shapes.Summary])
def list_all_investigations(request: Request, query: Query[InvestigationQuery]) -> Any:
    """Latest change first, without their boards."""
    found = list_investigations(
        request.auth.workspace, query.status, query.channel, query.created_by
    )
    page = page_of(found, query)
    return {**vars(page), "items": [shapes.summarise(each) for each in page.items]}


@routes.get("/investigations/{id}", shapes.Investigation)
def get_board(request: Request, id: str, query: Query[BoardQuery]) -> Any:
    """Explanations come in order of rank, then the untested, then those that are out."""
    return _told(_board_as_of(request, id, query), query)


@routes.patch("/investigations/{id}", WrittenInvestigation)
def update_investigation(
    request: Request, id: str, body: UpdateInvestigation, query: Query[Briefly]
) -> Any:
    return _board(
        explanations.update_investigation(request.auth.named(body.created_by), id, body), query
    )


@routes.get("/investigations/{id}/timeline", ListOf[Event])
def get_board_timeline(request: Request, id: str, query: Query[LongPaging]) -> Any:
    """Oldest first. Each event's `changes` holds the fields that it changed."""
    return page_of(history.board_events(get_investigation(request.auth.workspace, id)), query)


@routes.post("/investigations/{id}/explanations", WrittenExplanation)
def add_explanation(request: Request, id: str, body: AddExplanation) -> Any:
    """A new hypothesis or an existing one. It becomes a rival of the others."""
    return explanations.add_explanation(request.auth.named(body.created_by), id, body)


@routes.post(
    "/investigations/{id}/explanations/{explanation_id}/rule-out", WrittenExplanation, status=200
)
def rule_out(request: Request, id: str, explanation_id: str, body: WithReason) -> Any:
    return explanations.rule_out(request.auth.named(body.created_by), id, explanation_id, body)


@routes.post(
    "/investigations/{id}/explanations/{explanation_id}/reinstate", WrittenExplanation, status=200
)
def retract_ruling(request: Request, id: str, explanation_id: str, body: WithReason) -> Any:
    """Takes back an explicit ruling."""
    return explanations.retract_ruling(
        request.auth.named(body.created_by), id, explanation_id, body
    )


@routes.post("/investigations/{id}/checks", WrittenCheck)
def add_check(request: Request, id: str, body: AddCheck) -> Any:
    """One thing to look at, with what each explanation predicts. Add it before you look."""
    return _check(checks.add_check(request.auth.named(body.created_by), id, body))


@routes.patch("/investigations/{id}/checks/{check_id}", WrittenCheck)
def update_check(request: Request, id: str, check_id: str, body: UpdateCheck) -> Any:
    return _check(checks.update_check(request.auth.named(body.created_by), id, check_id, body))


@routes.delete("/investigations/{id}/checks/{check_id}")
def remove_check(request: Request, id: str, check_id: str, query: Query[MaybeBy]) -> None:
    """Only a check that has never had a result. It stays in the board's history."""
    checks.remove_check(request.auth.named(query.created_by), id, check_id)


@routes.patch("/investigations/{id}/checks/{check_id}/ratings", WrittenInvestigation)
def change_ratings(
    request: Request, id: str, check_id: str, body: ChangeRatings, query: Query[Briefly]
) -> Any:
    """Fills in, corrects or clears ratings given after the fact, and reweighs an observation."""
    return _board(
        ratings.change_ratings(request.auth.named(body.created_by), id, check_id, body), query
    )


@routes.post("/investigations/{id}/checks/{check_id}/result", WrittenInvestigation)
def record_result(
    request: Request, id: str, check_id: str, body: RecordResult, query: Query[Briefly]
) -> Any:
    """Locks the predictions and rates them. Send `ratings` again later to fill blank cells."""
    return _board(
        results.record_result(request.auth.named(body.created_by), id, check_id, body), query
    )


@routes.post("/investigations/{id}/checks/{check_id}/retract", WrittenInvestigation, status=200)
def retract_result(
    request: Request, id: str, check_id: str, body: WithReason, query: Query[Briefly]
) -> Any:
    """The check is open again, with its predictions still locked."""
    return _board(
        results.retract_result(request.auth.named(body.created_by), id, check_id, body), query
    )


@routes.post("/investigations/{id}/verdict", WrittenInvestigation)
def give_verdict(request: Request, id: str, body: GiveVerdict, query: Query[Briefly]) -> Any:
    """Final if every cause passes the gate unheld. Else provisional, with what is missing."""
    return _board(verdicts.give_verdict(request.auth.named(body.created_by), id, body), query)


@routes.post("/investigations/{id}/void", WrittenInvestigation, status=200, needs=Power.ADMINISTER)
def void_verdict(request: Request, id: str, body: WithReason, query: Query[Briefly]) -> Any:
    """Voids its causes' conclusions too. Needs a key owned by an admin."""
    return _board(verdicts.void_verdict(request.auth.named(body.created_by), id, body), query)


@routes.patch("/investigations/{id}/lesson", WrittenInvestigation)
def update_lesson(request: Request, id: str, body: UpdateLesson, query: Query[Briefly]) -> Any:
    """A fix that didn't work comes back from recall as a warning."""
    return _board(verdicts.update_lesson(request.auth.named(body.created_by), id, body), query)


@routes.post("/investigations/{id}/reinvestigate", WrittenInvestigation)
def reinvestigate(request: Request, id: str, body: Reinvestigate, query: Query[Briefly]) -> Any:
    """Answers with a new investigation, linked to this one by `parent_id`."""
    return _board(explanations.reinvestigate(request.auth.named(body.created_by), id, body), query)


@routes.get("/investigations/{id}/report", None, openapi=MARKDOWN)
def get_report(request: Request, id: str, query: Query[AsOf]) -> Any:
    """Markdown, fit to paste into a post-mortem."""
    board = _board_as_of(request, id, query)
    text = report.as_markdown(board, base_url(request) + board.investigation.page_path)
    return HttpResponse(text, "text/markdown; charset=utf-8")


@routes.get("/investigations/{id}/matrix", None, openapi=CSV)
def export_matrix(request: Request, id: str, query: Query[AsOf]) -> Any:
    """The rated checks as CSV: evidence, credibility, relevance, then each explanation."""
    return download(matrix_csv(_board_as_of(request, id, query)), "matrix.csv")


@routes.post(
    "/investigations/{id}/matrix",
    WrittenInvestigation,
    openapi={"requestBody": {"content": {"text/csv": {"schema": {"type": "string"}}}}},
    is_long=True,
)
def import_matrix(request: Request, id: str, query: Query[MatrixQuery]) -> Any:
    """The body is a CSV file in that same layout. A row already on the board is corrected."""
    investigation = get_investigation(request.auth.workspace, id)
    rows = read_matrix(BytesIO(request.body))
    actor = request.auth.named(query.created_by)
    imported, warnings = matrix.import_matrix(actor, investigation.id, *rows)
    return _board(Written(imported.board, warnings), query)


@routes.get("/recall", ListOf[shapes.Lead])
def recall(request: Request, query: Query[RecallQuery]) -> Any:
    """Up to 200 past verdicts, lessons and insights, most relevant first. None is evidence."""
    workspace = request.auth.workspace
    leads = recalled(workspace, query.q, query.channel, limits.PAGE_ROWS)
    return page_of_list([shapes.describe_lead(workspace, lead) for lead in leads], query)
