"""Investigations as programs see them."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import Field

from tracker import models
from tracker.method import findings, probes
from tracker.method.hints import Notice
from tracker.method.ranking import CellRating, Level
from tracker.method.review import ReviewStatus
from tracker.queries import recall
from tracker.queries.hypotheses import ShownStatus
from tracker.queries.investigations.board import Board
from tracker.queries.investigations.cautions import recorded_cautions
from tracker.queries.shapes import Distrusted, PageUrl, Shape, source


class Lead(Shape):
    kind: Literal["verdict", "lesson", "insight"]
    text: str
    statement: str | None = Field(description="What it suggests as an explanation to test.")
    url: PageUrl = source("page_path")
    is_warning: bool
    distrust: Distrusted
    created_at: datetime


class Ground(Shape):
    check_id: UUID | None
    reason: str
    created_by: str | None
    created_at: datetime | None


class Explanation(Shape):
    id: UUID = source("hypothesis", "id")
    number: int = source("explanation", "number")
    statement: str = source("hypothesis", "statement")
    status: ShownStatus = source("hypothesis", "shown_status")
    confidence: float = source("hypothesis", "confidence")
    band: Literal["Low", "Medium", "High"]
    inconsistency: float
    rank: int | None
    untested: bool
    ruled_out: bool
    ruled_out_by: list[Ground]
    thin: bool
    distrust: Distrusted = source("hypothesis", "distrust")


class ProbeThreshold(Shape, probes.Threshold): ...


class ProbeQuery(Shape, probes.Query): ...


class ProbeBaseline(Shape):
    compare: Literal["ratio", "difference"]
    query: str | None
    exclude: str | None
    files: str | None
    since: datetime | None
    until: datetime | None


class StoredProbe(ProbeQuery):
    baseline: ProbeBaseline | None = None
    thresholds: list[ProbeThreshold]
    otherwise: str | None


class Reading(Shape, probes.Reading): ...


class Result(Shape):
    outcome: str | None
    detail: str | None
    source: str | None
    credibility: Level
    relevance: Level
    update_confidence: bool
    reading: Reading | None = Field(None, description="What its probe saw, if one gave it.")
    created_by: str
    created_at: datetime


class RetractedResult(Result):
    reason: str
    retracted_by: str
    retracted_at: datetime


class Check(Shape):
    id: UUID
    number: int
    question: str
    outcomes: list[str]
    predictions: dict[str, list[str]]
    assignee: str | None
    probe: StoredProbe | None
    probe_was_retracted: bool = Field(description="Runs pass it over until `run_again` is set.")
    note: str | None
    result: Result | None
    ratings: dict[str, CellRating]
    rated_after_the_fact: list[UUID]
    tells_apart: bool
    retractions: list[RetractedResult]
    created_by: str
    created_at: datetime


class GraphNode(Shape):
    id: str
    label: str


class GraphLink(Shape):
    start: str = Field(alias="from")
    to: str
    check_ids: list[UUID]


class CausalGraph(Shape):
    nodes: list[GraphNode]
    links: list[GraphLink]


class Gap(Shape):
    explanation_id: UUID
    code: str
    message: str


class Lesson(Shape):
    text: str | None
    fix: str | None
    fix_worked: bool | None


class Verdict(Shape):
    result: Literal["found", "not_found"]
    provisional: bool
    summary: str
    cause_ids: list[UUID]
    causal_graph: CausalGraph | None
    checked: list[str]
    unreachable: list[str]
    missing: list[Gap]
    amendments: list[str]
    leans_on_retracted: bool
    lesson: Lesson | None
    created_by: str
    created_at: datetime


class Summary(Shape):
    id: UUID
    question: str
    context: str | None
    channel: str | None
    status: models.InvestigationStatus
    exclusive: bool
    parent_id: UUID | None
    verdict: Verdict | None
    voided_at: datetime | None
    owner: str
    review_status: ReviewStatus | None
    distrust: Distrusted
    version: int
    url: PageUrl = source("page_path")
    started_at: datetime
    created_by: str
    created_at: datetime
    updated_at: datetime


class Investigation(Summary):
    phase: str
    leads: list[Lead]
    explanations: list[Explanation]
    something_else: float | None
    checks: list[Check]
    next_check_id: UUID | None
    pivotal_check_ids: list[UUID]
    flags: list[Notice]
    verdict_cautions: list[Gap] = Field(description="They didn't block the verdict.")
    pending_verdict: Verdict | None = Field(
        description="A further cause, not yet through the gate."
    )


class RunBudget(Shape):
    rounds: int
    seconds: int
    tokens: int


class Run(Shape):
    id: UUID
    investigation_id: UUID
    mode: models.RunMode
    status: models.RunStatus
    progress: str = Field(description="What it is doing, or how it ended.")
    budget: RunBudget
    rounds_used: int
    seconds_used: int
    tokens_used: int
    resumptions: int = Field(description="How often it went on after losing its worker.")
    draft: dict[str, Any] | None = Field(
        validation_alias="current_draft",
        description="To accept it, POST it as the verdict. Null once the board has changed.",
    )
    created_by: str
    created_at: datetime
    ended_at: datetime | None


class Source(Shape):
    name: str
    kind: probes.SourceKind
    description: str | None
    query_help: str
    look_help: str


class Finding(Shape, findings.Finding): ...


class SourceSurvey(Shape):
    name: str
    findings: list[Finding]
    could_not_check: str | None
    read: str | None = Field(description="What was read to find them.")
    left_out: str | None


class Survey(Shape):
    id: UUID
    investigation_id: UUID
    status: Literal["running", "finished", "failed"]
    compared_from: datetime = Field(description="The stretch from here to `since` is `before`.")
    since: datetime
    until: datetime
    sources: list[SourceSurvey]
    created_by: str
    created_at: datetime
    ended_at: datetime | None


class Look(Shape, probes.LookQuery):
    number: int | None = Field(None, description="If it is kept with an investigation.")
    answer: str
    created_by: str
    created_at: datetime


def describe_lead(workspace: models.Workspace, lead: recall.Lead) -> dict[str, Any]:
    return {**dict(lead), "page_path": workspace.page_path + lead.page}


def describe_look(look: models.Look) -> dict[str, Any]:
    return {**look.asked, **vars(look)}


def describe_check(check: models.Check) -> dict[str, Any]:
    return {
        **vars(check),
        "probe_was_retracted": check.probe_was_retracted,
        "ratings": {key: cell["rating"] for key, cell in check.cells.items()},
        "rated_after_the_fact": [
            key for key, cell in check.cells.items() if cell["after_the_fact"]
        ],
        "tells_apart": Board.tells_apart(check),
    }


def summarise(investigation: models.Investigation) -> dict[str, Any]:
    verdict = investigation.verdict and {**investigation.verdict, "lesson": investigation.lesson}
    return {**vars(investigation), "page_path": investigation.page_path, "verdict": verdict}


def describe(board: Board) -> dict[str, Any]:
    investigation = board.investigation
    pending = investigation.final_verdict and investigation.provisional_verdict
    return {
        **summarise(investigation),
        "phase": board.phase,
        "leads": [describe_lead(investigation.workspace, lead) for lead in board.leads],
        "explanations": board.rows,
        "checks": [describe_check(check) for check in board.checks],
        "next_check_id": board.next_check and board.next_check.id,
        "pivotal_check_ids": [check.id for check in board.pivotal_checks],
        "flags": board.flags,
        "verdict_cautions": recorded_cautions(board),
        "pending_verdict": {**pending, "lesson": None} if pending else None,
    }
