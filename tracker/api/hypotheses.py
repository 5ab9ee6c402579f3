"""Hypotheses: recording, reading, changing, revising and concluding them."""

from typing import Any, Literal
from uuid import UUID

from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel, Field

from tracker.actions import hypotheses as actions
from tracker.actions import inputs, revisions
from tracker.api.routing import MARKDOWN, By, ListOf, MaybeBy, Request, Routes, Warned
from tracker.method import fields
from tracker.method.events import EventType
from tracker.method.gate import Gate
from tracker.method.roles import Power
from tracker.queries import events, gate, shapes
from tracker.queries import hypotheses as queries
from tracker.queries.lookup import LongPaging, Paging, page_of
from tracker.queries.studies import Study
from tracker.queries.study_text import as_markdown
from tracker.server.requests import base_url

routes = Routes("Hypotheses")


class CreateHypothesis(inputs.NewHypothesis, By): ...


class UpdateHypothesis(inputs.HypothesisChanges, MaybeBy): ...


class ReviseHypothesis(inputs.Revision, By): ...


class VoidConclusion(inputs.Reason, MaybeBy): ...


class HypothesisQuery(queries.HypothesisFilter, Paging): ...


class InChannel(BaseModel):
    channel: fields.OptionalChannel = None


class TimelineQuery(LongPaging):
    event_type: EventType | None = None


class GateQuery(BaseModel):
    verdict: Literal["supported", "refuted"] = Field(
        "supported", description="The verdict whose cautions to list."
    )


class WrittenHypothesis(Warned, shapes.Hypothesis): ...


class GateState(shapes.Shape, Gate): ...


class Lineage(shapes.Shape):
    chain: list[shapes.Hypothesis]
    current_id: UUID


class TagCount(shapes.Shape):
    tag: str
    count: int


class Stats(shapes.Shape):
    total: int
    by_status: dict[str, int]
    avg_confidence: float | None
    top_tags: list[TagCount]
    recent_count_7d: int
    total_evidence: int
    distrusted: dict[str, int] = Field(
        description="How many of the verdicts are in doubt, and why."
    )


@routes.post("/hypotheses", WrittenHypothesis)
def create_hypothesis(request: Request, body: CreateHypothesis) -> Any:
    """Only a statement and an author are required."""
    return actions.create_hypothesis(request.auth.named(body.created_by), body)


@routes.get("/hypotheses", ListOf[shapes.Hypothesis])
def list_hypotheses(request: Request, query: Query[HypothesisQuery]) -> Any:
    """Archived ones are left out unless asked for. Empty values sort last."""
    return queries.page_of_hypotheses(request.auth.workspace, query, query)


@routes.get("/hypotheses/stats", Stats)
def get_stats(request: Request, query: Query[InChannel]) -> Any:
    """Counts of unarchived hypotheses and of their standing evidence."""
    return queries.stats(request.auth.workspace, query.channel)


@routes.get("/hypotheses/{id}", shapes.Hypothesis)
def get_hypothesis(request: Request, id: str) -> Any:
    return queries.get_hypothesis(request.auth.workspace, id)


@routes.patch("/hypotheses/{id}", WrittenHypothesis)
def update_hypothesis(request: Request, id: str, body: UpdateHypothesis) -> Any:
    """Edit, move along the lifecycle, conclude, archive or restore.

    An absent field stays and null clears. Edits are applied before a change of status, so one
    request can write the criteria and start testing.
    """
    return actions.update_hypothesis(request.auth.named(body.created_by), id, body)


@routes.delete("/hypotheses/{id}")
def archive_hypothesis(request: Request, id: str, query: Query[MaybeBy]) -> None:
    """Hides and freezes it. PATCH with `is_archived: false` restores it."""
    archive = inputs.HypothesisChanges(is_archived=True)
    actions.update_hypothesis(request.auth.named(query.created_by), id, archive)


@routes.post("/hypotheses/{id}/revise", WrittenHypothesis)
def revise_hypothesis(request: Request, id: str, body: ReviseHypothesis) -> Any:
    """Answers with the successor, which inherits channel, tags, context, criteria and links."""
    return revisions.revise_hypothesis(request.auth.named(body.created_by), id, body)


@routes.post("/hypotheses/{id}/void", WrittenHypothesis, status=200, needs=Power.ADMINISTER)
def void_conclusion(request: Request, id: str, body: VoidConclusion) -> Any:
    """Strikes a conclusion entered in error from every score. Needs a key owned by an admin."""
    return actions.void_conclusion(request.auth.named(body.created_by), id, body)


@routes.get("/hypotheses/{id}/lineage", Lineage)
def get_lineage(request: Request, id: str) -> Any:
    """Every revision, oldest first."""
    hypothesis = queries.get_hypothesis(request.auth.workspace, id)
    return {"chain": queries.revisions_of(hypothesis), "current_id": hypothesis.id}


@routes.get("/hypotheses/{id}/timeline", ListOf[shapes.Event])
def get_timeline(request: Request, id: str, query: Query[TimelineQuery]) -> Any:
    """Everything that happened to it, signals included, oldest first."""
    hypothesis = queries.get_hypothesis(request.auth.workspace, id)
    return page_of(events.timeline(hypothesis, query.event_type), query)


@routes.get("/hypotheses/{id}/gate", GateState)
def get_gate(request: Request, id: str, query: Query[GateQuery]) -> Any:
    """The five checks and the holds as they stand or, once concluded, as they stood then."""
    hypothesis = queries.get_hypothesis(request.auth.workspace, id)
    return gate.gate_of(hypothesis, query.verdict, by=request.auth.as_concluder)


@routes.get("/hypotheses/{id}/report", None, openapi=MARKDOWN)
def get_study_report(request: Request, id: str) -> Any:
    """Markdown: the result, the plan as it was when testing began, and every amendment since."""
    study = Study(queries.get_hypothesis(request.auth.workspace, id))
    return HttpResponse(as_markdown(study, base_url(request)), "text/markdown; charset=utf-8")
