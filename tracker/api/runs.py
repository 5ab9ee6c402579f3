"""Sources, and what reads them: surveys, looks and runs."""

from typing import Any
from uuid import UUID

from ninja import Query
from pydantic import Field

from tracker.actions.investigations import runs
from tracker.actions.investigations.surveys import NewSurvey
from tracker.api.routing import ListOf, MaybeBy, Request, Routes, Warned
from tracker.investigator import sources
from tracker.investigator.looking import take_look
from tracker.investigator.queue import start_run, start_survey
from tracker.method.probes import NewLook
from tracker.queries.investigations import shapes
from tracker.queries.investigations.board import get_investigation
from tracker.queries.investigations.runs import get_run, runs_of
from tracker.queries.investigations.surveys import latest_survey, looks_of
from tracker.queries.lookup import Paging, page_of
from tracker.queries.sources import get_source, sources_of

routes = Routes("The investigator")


class StartRun(runs.NewRun, MaybeBy): ...


class WrittenRun(Warned, shapes.Run): ...


class StartSurvey(NewSurvey, MaybeBy): ...


class WrittenSurvey(Warned, shapes.Survey): ...


class TakeLook(NewLook, MaybeBy):
    investigation_id: UUID | None = Field(None, description="The look is then kept with it.")


class WrittenLook(Warned, shapes.Look): ...


class DescribedSource(Warned, shapes.Source):
    holds: str


@routes.post("/investigations/{id}/survey", WrittenSurvey, status=202)
def survey_sources(request: Request, id: str, body: StartSurvey = StartSurvey()) -> Any:
    """Finds what changed in every source, in the background, with no model. Needs `can_probe`."""
    return start_survey(request.auth.named(body.created_by), id, body)


@routes.get("/investigations/{id}/survey", shapes.Survey)
def read_survey(request: Request, id: str) -> Any:
    """The latest. Its findings suggest explanations, and are never a test that one has passed."""
    return latest_survey(get_investigation(request.auth.workspace, id))


@routes.get("/investigations/{id}/looks", ListOf[shapes.Look])
def list_looks(request: Request, id: str, query: Query[Paging]) -> Any:
    """Newest first."""
    page = page_of(looks_of(get_investigation(request.auth.workspace, id)), query)
    return {**vars(page), "items": [shapes.describe_look(each) for each in page.items]}


@routes.post("/investigations/{id}/run", WrittenRun, status=202)
def run_investigation(request: Request, id: str, body: StartRun = StartRun()) -> Any:
    """Runs the open probes in the background, or has the model investigate. Needs `can_probe`."""
    return start_run(request.auth.named(body.created_by), id, body)


@routes.get("/investigations/{id}/runs", ListOf[shapes.Run])
def list_runs(request: Request, id: str, query: Query[Paging]) -> Any:
    """Newest first."""
    return page_of(runs_of(get_investigation(request.auth.workspace, id)), query)


@routes.get("/investigations/{id}/runs/{run_id}", shapes.Run)
def read_run(request: Request, id: str, run_id: str) -> Any:
    """It is over once `ended_at` is set."""
    return get_run(get_investigation(request.auth.workspace, id), run_id)


@routes.post("/investigations/{id}/runs/{run_id}/stop", WrittenRun, status=200)
def stop_run(request: Request, id: str, run_id: str, body: MaybeBy = MaybeBy()) -> Any:
    """Results so far stay, and no more are recorded. Repeatable."""
    return runs.stop_run(request.auth.named(body.created_by), id, run_id)


@routes.get("/sources", ListOf[shapes.Source])
def list_sources(request: Request, query: Query[Paging]) -> Any:
    """What this workspace's probes may read. Whoever runs the server defines them."""
    return page_of(sources_of(request.auth.workspace), query)


@routes.post("/sources/{name}/describe", DescribedSource, status=200, replays=False)
def describe_source(request: Request, name: str) -> Any:
    """Connects, and lists its files, tables, metrics or tools. Needs `can_probe`."""
    source = get_source(request.auth.workspace, name)
    return {**dict(shapes.Source.of(source)), "holds": sources.describe_for(request.auth, name)}


@routes.post("/sources/{name}/look", WrittenLook, status=200, replays=False)
def look_at_source(request: Request, name: str, body: TakeLook) -> Any:
    """A bounded piece of its data. Word the query by its `look_help`. Needs `can_probe`."""
    return take_look(request.auth.named(body.created_by), name, body, body.investigation_id)
