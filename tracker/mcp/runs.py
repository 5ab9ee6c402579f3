"""The tools that read a workspace's sources."""

from typing import Literal

from pydantic import Field

from tracker.access.actor import Actor
from tracker.actions.investigations import runs
from tracker.actions.investigations.surveys import NewSurvey
from tracker.investigator import sources
from tracker.investigator.looking import survey_now, take_look
from tracker.mcp.investigations import Within, brief_run
from tracker.mcp.shapes import PublicId
from tracker.mcp.tool import Arguments, Json, Toolbox
from tracker.method import fields
from tracker.method.errors import Conflict, Refusal
from tracker.method.findings import SourceSurvey
from tracker.method.probes import NewLook
from tracker.models import RunMode
from tracker.queries.investigations import shapes
from tracker.queries.investigations.board import get_investigation
from tracker.queries.investigations.runs import runs_of
from tracker.queries.shapes import without_blanks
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


class Survey(Within):
    since: str | None = Field(None, description="When it began. Left out, started_at")
    until: str | None = None


def _source_in_brief(surveyed: SourceSurvey) -> Json:
    findings = [
        without_blanks(
            {
                "rank": each.rank,
                "text": each.text,
                "sample": each.sample if each.rank <= 10 else None,
            }
        )
        for each in surveyed.findings
    ]
    return without_blanks({**dict(surveyed), "findings": findings})


@tools.add("probes")
def investigation_survey(actor: Actor, arguments: Survey) -> Json:
    """Start here: what changed in each source when the trouble began. Ideas, not tests."""
    new = NewSurvey.model_validate(dict(arguments))
    survey = survey_now(actor, arguments.investigation_id, new)
    helps = {each.name: {"look_help": each.look_help} for each in sources_of(actor.workspace)}
    return {
        "since": survey.since,
        "sources": [_source_in_brief(each) | helps.get(each.name, {}) for each in survey.by_source],
    }


class Look(Arguments):
    source: fields.Name
    query: fields.Text = Field(description="See the source's look_help")
    investigation_id: PublicId | None = Field(None, description="Keeps the look with it")
    since: str | None = None
    until: str | None = None
    exclude: fields.OptionalText = None
    files: fields.OptionalName = None
    count_by: fields.OptionalName = Field(None, description="Logs: minute, pattern or a field")
    context: int = 0


@tools.add("probes")
def source_look(actor: Actor, arguments: Look) -> Json:
    """Read log lines, rows, a metric or a diff. Predict first: what you have seen is no test."""
    new = NewLook.model_validate(dict(arguments))
    look = take_look(actor, arguments.source, new, arguments.investigation_id)
    return without_blanks({"look": look.get("number"), "answer": look["answer"]})
