"""What the actions on the record take. Every door builds one of these, so all check alike."""

from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from tracker.method import ceilings, fields, limits
from tracker.method.confidence import DEFAULT_STRENGTH, EvidenceType, UpdateMethod, after_evidence
from tracker.method.links import RelationshipType
from tracker.method.measurements import Measurement
from tracker.method.times import OptionalMoment
from tracker.models import InsightType
from tracker.queries.hypotheses import ShownStatus


def _is_number(value: Any, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _check_link_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    if not _is_number(metadata.get("weight", 1), 1 / ceilings.MAX_WEIGHT, ceilings.MAX_WEIGHT):
        raise ValueError(f"weight must be a number above 0, up to {ceilings.MAX_WEIGHT:,}")
    for name in ("critical", "exclusive"):
        if not isinstance(metadata.get(name, False), bool):
            raise ValueError(f"{name} must be true or false")
    return metadata


def _check_insight_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    if not _is_number(metadata.get("prior", 0), 0, 1):
        raise ValueError("prior must be a number from 0 to 1")
    return metadata


def never_null(value: Any) -> Any:
    if value is None:
        raise ValueError("This can't be cleared. Leave it out to keep it as it is")
    return value


LinkMetadata = Annotated[fields.JsonObject, AfterValidator(_check_link_metadata)]
InsightMetadata = Annotated[fields.JsonObject, AfterValidator(_check_insight_metadata)]
Ids = Annotated[list[UUID], Field(max_length=limits.LONG_PAGE_ROWS)]


class Versioned(BaseModel):
    expected_version: int | None = Field(None, description="Refuse if the version is now another.")


class HypothesisFields(BaseModel):
    description: fields.OptionalText = None
    context: fields.OptionalText = None
    falsification_criteria: fields.OptionalText = Field(
        None, description="What result would prove this wrong. Write it before testing."
    )
    disconfirmation_search: fields.OptionalText = Field(
        None, description="Where you looked for evidence against it."
    )
    null_hypothesis: fields.OptionalStatement = None
    experimental_design: fields.ObjectOrText = None
    significance_level: fields.Probability | None = None
    outcome: fields.ObjectOrText = None
    metadata: fields.JsonObject | None = None
    tags: fields.Tags | None = None
    channel: fields.OptionalChannel = None
    deadline: OptionalMoment = Field(None, description="A date means the end of that day.")
    blind_forecasts: bool = Field(
        False, description="Until testing starts, hide forecasts from whoever has given none."
    )


class NewHypothesis(HypothesisFields):
    statement: fields.Statement
    status: Literal["draft", "active"] = "draft"
    confidence: fields.Probability | None = Field(None, description="Left out: 0.5, not stated.")


class Revision(NewHypothesis):
    rationale: fields.Text
    drop_relationship_ids: Ids = Field([], description="Links that the revision won't inherit.")
    retest: bool = Field(False, description="The statement is unchanged on purpose.")


class HypothesisChanges(HypothesisFields, Versioned):
    statement: fields.Statement | None = None
    confidence: fields.Probability | None = None
    confidence_stated: bool | None = Field(
        None, description="False, as a GET gave it, keeps an unchanged default from being scored."
    )
    status: ShownStatus | None = None
    is_archived: bool | None = None
    reason: fields.OptionalText = None
    with_null_rival: bool = Field(
        False, description="With a verdict: conclude its null rival too, the other way."
    )

    _never_null = field_validator("statement", "confidence", "status", "is_archived")(never_null)

    @model_validator(mode="after")
    def _agree_on_archiving(self) -> Self:
        if self.status == "archived" and self.is_archived is False:
            raise ValueError("status archived and is_archived false contradict each other")
        return self


class NewEvidence(BaseModel):
    content: fields.Text
    evidence_type: EvidenceType
    strength: fields.Probability = DEFAULT_STRENGTH
    source: fields.OptionalStatement = None
    tests_criteria: bool = Field(False, description="From a deliberate test of the criteria.")
    observed_at: OptionalMoment = None
    measurement: Measurement | None = None
    confidence: fields.Probability | None = Field(None, description="The new confidence.")
    auto_update: bool = Field(False, description="Move confidence by type and strength.")
    likelihood_ratio: fields.Ratio | None = Field(None, description="Multiplies the odds.")

    @field_validator("strength", mode="before")
    @classmethod
    def _default_when_null(cls, strength: Any) -> Any:
        return DEFAULT_STRENGTH if strength is None else strength

    @model_validator(mode="after")
    def _one_way_to_move(self) -> Self:
        ways = [self.confidence is not None, self.auto_update, self.likelihood_ratio is not None]
        if sum(ways) > 1:
            raise ValueError("Give at most one of confidence, auto_update and likelihood_ratio")
        return self

    def applied_to(self, confidence: float) -> tuple[float, UpdateMethod | None]:
        return after_evidence(
            confidence,
            self.evidence_type,
            self.strength,
            stated=self.confidence,
            auto_update=self.auto_update,
            likelihood_ratio=self.likelihood_ratio,
        )


class Reason(BaseModel):
    reason: fields.Text


class Retraction(Reason):
    confidence: fields.Probability | None = None


class CommentChanges(BaseModel):
    content: fields.Text = Field(description="`@name` mentions a member or an agent.")


class NewComment(CommentChanges):
    reply_to: UUID | None = Field(None, description="A comment, or a review.")
    evidence_id: UUID | None = Field(None, description="On a hypothesis: what it is about.")
    check_id: UUID | None = Field(None, description="On an investigation: what it is about.")


class Link(BaseModel):
    relationship_type: RelationshipType
    metadata: LinkMetadata | None = Field(
        None, description="A part's weight and critical; exclusive: false if both can be true."
    )


class NewRelationship(Link):
    target_hypothesis_id: UUID


class NewInsight(BaseModel):
    channel: fields.ChannelName
    insight_type: InsightType
    content: fields.Text
    metadata: InsightMetadata | None = Field(None, description="A prior's number is `prior`.")
    hypothesis_ids: Ids | None = None


class InsightChanges(Versioned):
    content: fields.Text | None = None
    metadata: InsightMetadata | None = None
    hypothesis_ids: Ids | None = None
    insight_type: InsightType | None = None
    channel: fields.ChannelName | None = None

    _never_null = field_validator("content", "insight_type", "channel")(never_null)


class NewChannel(BaseModel):
    name: fields.ChannelName
    goal: fields.Text


class ChannelChanges(Versioned):
    goal: fields.Text | None = None

    _never_null = field_validator("goal")(never_null)
