"""Runs, and the sources that their probes read."""

from typing import Any

from ninja import Query

from tracker.actions.investigations import runs
from tracker.api.routing import ListOf, MaybeBy, Request, Routes, Warned
from tracker.investigator import sources
from tracker.investigator.queue import start_run
from tracker.queries.investigations import shapes
from tracker.queries.investigations.board import get_investigation
from tracker.queries.investigations.runs import get_run, runs_of
from tracker.queries.lookup import Paging, page_of
from tracker.queries.sources import get_source, sources_of

routes = Routes("The investigator")


class StartRun(runs.NewRun, MaybeBy): ...


class WrittenRun(Warned, shapes.Run): ...


class DescribedSource(Warned, shapes.Source):
    holds: str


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
