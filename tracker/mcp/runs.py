"""The one tool for probes that run themselves."""

from typing import Literal

from pydantic import Field

from tracker.access.actor import Actor
from tracker.actions.investigations import runs
from tracker.investigator import sources
from tracker.mcp.investigations import brief_run
from tracker.mcp.shapes import PublicId
from tracker.mcp.tool import Arguments, Json, Toolbox
from tracker.method import fields
from tracker.method.errors import Conflict, Refusal
from tracker.models import RunMode
from tracker.queries.investigations import shapes
from tracker.queries.investigations.board import get_investigation
from tracker.queries.investigations.runs import runs_of
from tracker.queries.sources import sources_of

tools = Toolbox()


class Run(Arguments):
    action: Literal["probes", "model", "stop", "sources"] = "probes"
    investigation_id: PublicId | None = None
    source: fields.OptionalName = Field(None, description="With sources: the one to describe")


def _sources(actor: Actor, name: str | None) -> Json:
    if name:
        return {"holds": sources.describe_for(actor, name)}
    return {"sources": [shapes.Source.of(each) for each in sources_of(actor.workspace)]}


@tools.add("probes")
def investigation_run(actor: Actor, arguments: Run) -> Json:
    """Run a board's open probes in the background, or have the server's model investigate.

    Follow it with investigation_get. The action `sources` lists what probes can read.
    """
    # The task queue would slow every client's start.
    from tracker.investigator.queue import start_run

    if arguments.action == "sources":
        return _sources(actor, arguments.source)
    if not (where := arguments.investigation_id):
        raise Refusal("Give the investigation_id.")
    if arguments.action != "stop":
        return brief_run(start_run(actor, where, runs.NewRun(mode=RunMode(arguments.action))).value)
    if not (latest := runs_of(get_investigation(actor.workspace, where)).first()):
        raise Conflict("This board has had no run.")
    return brief_run(runs.stop_run(actor, where, latest.id).value)
