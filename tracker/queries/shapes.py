"""The record as programs see it. Field names here are promises: add, never rename or remove."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import (
    AfterValidator,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
)

from tracker.method.confidence import EvidenceType, UpdateMethod
from tracker.method.distrust import Distrust
from tracker.method.hints import Notice
from tracker.method.lifecycle import Status
from tracker.method.links import RelationshipType
from tracker.method.measurements import Measurement
from tracker.method.review import ReviewStatus
from tracker.method.terms import Kind
from tracker.models import InsightType
from tracker.queries.hypotheses import ShownStatus

Json = dict[str, Any]


def _on_this_server(path: str, info: ValidationInfo) -> str:
    return (info.context or {}).get("base_url", "") + path


PageUrl = Annotated[str, AfterValidator(_on_this_server)]


def source(*path: str) -> Any:
    """A field that is read from another attribute than its own name."""
    return Field(validation_alias=AliasPath(*path))


class Shape(BaseModel):
    model_config = ConfigDict(
        from_attributes=True, json_schema_serialization_defaults_required=True, defer_build=True
    )

    @classmethod
    def of(cls, row: Any, base_url: str = "") -> Self:
        return cls.model_validate(row, context={"base_url": base_url})


class EvidenceCounts(Shape):
    """Evidence that stands. Retracted items are not counted."""

    supporting: int
    contradicting: int
    neutral: int


Distrusted = Annotated[
    Distrust | None, Field(description="Why its verdict should not be taken at its word.")
]


class Hypothesis(Shape):
    id: UUID
    statement: str
    description: str | None
    context: str | None
    falsification_criteria: str | None
    disconfirmation_search: str | None
    null_hypothesis: str | None
    experimental_design: Json | None
    significance_level: float | None
    outcome: Json | None
    metadata: Json | None
    status: ShownStatus = source("shown_status")
    verdict: Literal["supported", "refuted", "inconclusive"] | None
    confidence: float
    initial_confidence: float
    confidence_stated: bool
    tags: list[str]
    channel: str | None
    deadline: datetime | None
    blind_forecasts: bool
    parent_id: UUID | None
    rationale: str | None
    is_archived: bool
    archived_from: Status | None
    evidence_counts: EvidenceCounts
    version: int
    url: PageUrl = source("page_path")
    created_by: str
    created_at: datetime
    updated_at: datetime
    concluded_at: datetime | None
    voided_at: datetime | None
    imported_at: datetime | None
    owner: str
    review_status: ReviewStatus | None
    distrust: Distrusted


class Evidence(Shape):
    id: UUID
    hypothesis_id: UUID
    content: str
    evidence_type: EvidenceType
    strength: float
    source: str | None
    tests_criteria: bool
    confidence_before: float
    confidence_after: float
    update_method: UpdateMethod | None
    likelihood_ratio: float | None
    observed_at: datetime | None
    measurement: Measurement | None
    retracted_at: datetime | None
    retraction_reason: str | None
    created_by: str
    created_at: datetime


class Attachment(Shape):
    id: UUID
    name: str
    size: int
    sha256: str
    url: PageUrl = source("content_path")
    hypothesis_id: UUID | None
    investigation_id: UUID | None
    evidence_id: UUID | None
    check_id: UUID | None
    comment_id: UUID | None
    in_plan: bool
    created_by: str
    created_at: datetime


class SearchHit(Shape):
    kind: Kind = source("entry", "kind")
    text: str = Field(description="The match, with the words around it.")
    url: PageUrl = source("page_path")
    hypothesis_id: UUID | None = source("entry", "hypothesis_id")
    investigation_id: UUID | None = source("entry", "investigation_id")
    id: UUID = source("entry", "about")
    title: str | None = Field(description="The statement or the question that it belongs to.")
    distrust: Distrusted
    is_retracted: bool


class Event(Shape):
    id: UUID
    hypothesis_id: UUID | None
    event_type: str
    data: Json
    action_id: UUID | None = Field(description="Shared by the events that one action wrote.")
    created_by: str
    credential_kind: str
    credential: str | None
    created_at: datetime


class Relationship(Shape):
    id: UUID
    source_hypothesis_id: UUID = source("source_id")
    target_hypothesis_id: UUID = source("target_id")
    relationship_type: RelationshipType
    metadata: Json | None
    superseded: bool
    created_by: str
    created_at: datetime


class Node(Shape):
    id: UUID
    statement: str
    status: ShownStatus = source("shown_status")
    confidence: float
    distrust: Distrusted
    created_by: str


class Edge(Shape):
    id: UUID
    source_id: UUID
    target_id: UUID
    relationship_type: RelationshipType
    created_by: str


class Network(Shape):
    root_id: UUID
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


class Insight(Shape):
    id: UUID
    channel: str
    insight_type: InsightType
    content: str
    metadata: Json | None
    hypothesis_ids: list[UUID]
    version: int
    created_by: str
    updated_by: str | None
    created_at: datetime
    updated_at: datetime


class Channel(Shape):
    id: UUID
    name: str
    goal: str
    version: int
    created_by: str
    updated_by: str | None
    created_at: datetime
    updated_at: datetime


class Agent(Shape):
    name: str
    total_hypotheses: int
    total_evidence: int
    total_events: int
    channels: list[str]
    first_seen: datetime
    last_active: datetime
    last_heartbeat: datetime | None


class ActivityEvidence(Evidence):
    hypothesis_statement: str


class ActivityEvent(Event):
    hypothesis_statement: str | None


class Activity(Shape):
    agent: str
    hypotheses: list[Hypothesis]
    evidence: list[ActivityEvidence]
    events: list[ActivityEvent]


class InboxItem(Shape):
    event_id: UUID = source("event", "id")
    hypothesis_id: UUID = source("hypothesis", "id")
    hypothesis_statement: str = source("hypothesis", "statement")
    event_type: str = source("event", "event_type")
    data: Json = source("event", "data")
    triggered_by: str = source("event", "created_by")
    channel: str | None = source("hypothesis", "channel")
    priority: Literal["immediate", "high", "normal", "low"]
    suggested_action: str
    read_at: datetime | None
    created_at: datetime = source("event", "created_at")


class HeartbeatRow(Shape):
    hypothesis_id: UUID = source("hypothesis", "id")
    statement: str = source("hypothesis", "statement")
    status: Status = source("hypothesis", "status")
    confidence: float = source("hypothesis", "confidence")
    deadline: datetime | None = source("hypothesis", "deadline")
    flags: list[Notice]
    ceiling: float | None
    priority: str | None
    event_ids: list[UUID]
    related_ids: list[UUID]


class HeartbeatNote(Shape):
    id: UUID | None
    kind: str
    channel: str | None
    content: str
    metadata: Json | None


class Notification(Shape):
    id: UUID
    kind: str = Field(description="Such as review_requested, check_assigned, mention or verdict.")
    text: str
    url: PageUrl = source("page_path")
    hypothesis_id: UUID | None
    investigation_id: UUID | None
    is_asked: bool = Field(description="It is for this reader in particular.")
    priority: Literal["immediate", "high", "normal", "low"]
    suggested_action: str | None
    related_ids: dict[str, UUID] = Field(description="`reply_to` and `check_id`, for an answer.")
    event_ids: list[UUID] = Field(description="All that its action brought this reader.")
    triggered_by: str = source("story", "event", "created_by")
    read_at: datetime | None
    created_at: datetime = source("story", "event", "created_at")


class HeartbeatStep(Shape):
    id: str
    total: int
    truncated: bool = Field(description="Counting stopped at `total`, and there are more.")
    items: list[HeartbeatRow | HeartbeatNote | Notification]


class Portfolio(Shape):
    total: int
    open: int
    by_status: dict[str, int]
    avg_open_confidence: float | None


class Heartbeat(Shape):
    agent: str | None = source("scope", "author")
    channel: str | None = source("scope", "channel")
    portfolio: Portfolio
    to_do: int
    steps: list[HeartbeatStep]
    review_rule: str | None = Field(description="Set where an agent's verdict needs approval.")


class Scores(Shape):
    n: int
    too_few: bool
    brier: float | None
    brier_interval: list[float] | None = Field(description="Its 95% interval.")
    brier_range: list[float] | None = Field(
        description="If tested, unscored rows all went well, or badly."
    )
    log_loss: float | None
    skill: float | None
    reliability: float | None
    resolution: float | None
    uncertainty: float | None
    mean_confidence: float | None
    hit_rate: float | None
    leaning: Literal["overconfident", "underconfident"] | None = Field(
        description="`certainty` is above, or below, the 95% interval of `favoured_won`."
    )
    certainty: float | None = Field(description="The mean probability given to the favoured side.")
    favoured_won: float | None = Field(description="How often that side won. 0.5 favours none.")
    peer_score: float | None = Field(
        description="The mean over questions that others answered too. Above 0 beats them."
    )
    shared_questions: int
    independently_judged: int = Field(
        description="Of `n`, those whose verdict another person gave or confirmed."
    )
    independent_share: float | None
    tilt: Literal["yes_too_often", "yes_too_seldom"] | None = Field(
        description="`mean_confidence` is above, or below, the 95% interval of `hit_rate`."
    )


def without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, [], {})}
