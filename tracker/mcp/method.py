"""Tools for the parts of the method that the six compatible ones don't reach."""

from typing import Annotated, Any
from uuid import UUID

from pydantic import Field

from tracker.access.actor import Actor
from tracker.actions import evidence, heartbeat, inputs, insights, relationships, revisions
from tracker.actions.journal import Written
from tracker.mcp.compatible import About, as_h
from tracker.mcp.forecasts import forecasts_on
from tracker.mcp.reviews import discussion_of
from tracker.mcp.shapes import (
    CountedH,
    H,
    PublicId,
    find_evidence,
    find_hypothesis,
    public_id,
)
from tracker.mcp.tool import Arguments, Json, Toolbox
from tracker.method import fields, limits
from tracker.method.errors import Refusal
from tracker.method.events.comments import CommentAdded
from tracker.method.links import RelationshipType
from tracker.models import Hypothesis, InsightType
from tracker.models.locking import write_transaction
from tracker.queries import heartbeat as heartbeats
from tracker.queries.gate import gate_of
from tracker.queries.notifications import Notification
from tracker.queries.relationships import neighbourhood
from tracker.queries.shapes import without_blanks
from tracker.queries.studies import Study

tools = Toolbox()

PublicIds = Annotated[list[PublicId], Field(max_length=limits.PAGE_ROWS)]


def _brief(hypothesis: Hypothesis) -> Json:
    return H.of(hypothesis).model_dump(include={"id", "title", "status", "confidence", "distrust"})


@tools.add("reads")
def hypothesis_get(actor: Actor, arguments: About) -> Json:
    """One hypothesis with its links, forecasts, reviews, comments and the gate for confirming."""
    hypothesis = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    around = neighbourhood(hypothesis)
    extra = (
        "falsification_criteria",
        "disconfirmation_search",
        "channel",
        "deadline",
        "created_by",
        "owner",
    )
    links = {
        "rivals": around.rivals,
        "parts": around.parts,
        "part_of": around.wholes,
        "depends_on": around.premises,
        "needed_by": around.dependents,
    }
    gate = gate_of(hypothesis, around=around, by=actor.as_concluder)
    study = Study(hypothesis)
    successor = Hypothesis.objects.filter(parent=hypothesis).first()
    return without_blanks(
        {
            **CountedH.counted(hypothesis).model_dump(),
            **{name: getattr(hypothesis, name) for name in extra},
            **{
                name: [_brief(link.other_end(hypothesis.id)) for link in group]
                for name, group in links.items()
            },
            "ceiling": around.ceiling,
            "revised_into": successor and public_id(successor),
            "gate": without_blanks(gate.model_dump()),
            **discussion_of(hypothesis),
            **forecasts_on(hypothesis, actor),
            "measured": [
                f"{each.measurement.in_words()}. {each.against_level}." for each in study.measured
            ],
            "files": [{"name": each.name, "path": each.content_path} for each in study.files.own],
        }
    )


class Relate(About):
    relationship: RelationshipType
    target_id: PublicId
    critical: bool | None = Field(None, description="For a part: the whole falls with it")
    weight: fields.Ratio | None = Field(None, description="For a part")
    exclusive: bool | None = Field(None, description="For rivals: false if both can be true")


@tools.add("adds")
def hypothesis_relate(actor: Actor, arguments: Relate) -> Written[Json]:
    """Link a hypothesis to a rival, a testable part or a dependency, so that news travels."""
    source = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    metadata = arguments.model_dump(include={"critical", "weight", "exclusive"}, exclude_none=True)
    new = inputs.NewRelationship(
        relationship_type=arguments.relationship,
        target_hypothesis_id=find_hypothesis(actor.workspace, arguments.target_id).id,
        metadata=metadata or None,
    )
    link, warnings = relationships.link_hypotheses(actor, source.id, new)
    ends = {"hypothesis_id": public_id(link.source), "target_id": public_id(link.target)}
    return Written({"id": link.id, "relationship": link.relationship_type, **ends}, warnings)


class Revise(About):
    title: fields.Statement
    rationale: fields.Text
    confidence: fields.Probability | None = None
    description: fields.OptionalText = None
    falsification_criteria: fields.OptionalText = None


@tools.add("permanent")
def hypothesis_revise(actor: Actor, arguments: Revise) -> Written[H]:
    """Replace a hypothesis with a better one, which inherits its links. Returns the new one."""
    given = without_blanks(dict(arguments))
    new = inputs.Revision.model_validate(
        {**given, "statement": arguments.title, "status": "active"}
    )
    old = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    return as_h(revisions.revise_hypothesis(actor, old.id, new))


class Retract(About):
    evidence_id: PublicId
    reason: fields.Text
    confidence: fields.Probability | None = Field(None, description="Your confidence without it")


@tools.add("permanent")
def hypothesis_retract_evidence(actor: Actor, arguments: Retract) -> Written[H]:
    """Withdraw evidence that proved faulty. It stays visible and stops counting."""
    hypothesis = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    found = find_evidence(hypothesis, arguments.evidence_id)
    retraction = inputs.Retraction(reason=arguments.reason, confidence=arguments.confidence)
    retracted, warnings = evidence.retract_evidence(actor, hypothesis.id, found.id, retraction)
    return Written(H.of(retracted.hypothesis), warnings)


class InChannel(Arguments):
    channel: fields.OptionalChannel = None


def _item(item: heartbeats.HeartbeatRow | heartbeats.Note | Notification) -> Json:
    if isinstance(item, Notification):
        told = ("kind", "text", "hypothesis_id", "investigation_id", "event_ids")
        said = {name: getattr(item, name) for name in told}
        return without_blanks({**said, **item.related_ids, "do": item.suggested_action})
    if isinstance(item, heartbeats.Note):
        return without_blanks(vars(item))
    payload = item.event and item.event.payload
    return without_blanks(
        {
            **_brief(item.hypothesis),
            "do": [flag.message for flag in item.flags],
            "priority": item.priority,
            "comment": payload.content if isinstance(payload, CommentAdded) else None,
            "event_ids": item.event_ids,
        }
    )


@tools.add("reads")
def heartbeat_review(actor: Actor, arguments: InChannel) -> Json:
    """What the team has learned, what you have let slip and what is asked of you.

    Call it when you start, about every half hour, and before you stop.
    """
    found = heartbeats.agent_heartbeat(
        heartbeats.HeartbeatScope(actor.workspace, actor.name, arguments.channel)
    )
    steps = {
        step.id: {
            "total": step.total,
            **({"truncated": True} if step.truncated else {}),
            "items": [_item(item) for item in step.items],
        }
        for step in found.steps
        if step.total
    }
    return {
        "agent": found.scope.author,
        "open": found.portfolio["open"],
        "to_do": found.to_do,
        **without_blanks({"review_rule": found.review_rule}),
        **steps,
    }


class Acknowledge(InChannel):
    event_ids: Annotated[list[UUID], Field(max_length=limits.LONG_PAGE_ROWS)] | None = Field(
        None, description="Items of inbox or asked"
    )
    step: heartbeat.AcknowledgeableStep | None = None
    hypothesis_ids: PublicIds | None = Field(None, description="Rows of `step` to let stand")
    finished: bool = Field(False, description="Record the heartbeat as done")


@tools.add("adds")
def heartbeat_acknowledge(actor: Actor, arguments: Acknowledge) -> Json:
    """Clear heartbeat items that need no change."""
    if bool(arguments.step) != bool(arguments.hypothesis_ids):
        raise Refusal(
            "Give step and hypothesis_ids together, as heartbeat_review lists them. A suggested "
            "insight or an open investigation is only for reading, and needs no acknowledging."
        )
    ids = [find_hypothesis(actor.workspace, each).id for each in arguments.hypothesis_ids or ()]
    with write_transaction():
        cleared = heartbeat.acknowledge_inbox(actor, arguments.event_ids or ()).value
        for hypothesis_id in sorted(ids):
            assert arguments.step
            cleared += heartbeat.acknowledge_flag(actor, hypothesis_id, arguments.step).value
        if arguments.finished:
            heartbeat.finish_heartbeat(actor, arguments.channel)
    return {"acknowledged": cleared, **({"finished": True} if arguments.finished else {})}


class RecordInsight(Arguments):
    channel: fields.ChannelName
    type: InsightType
    content: fields.Text
    hypothesis_ids: PublicIds | None = None
    prior: fields.Probability | None = Field(None, description="For a prior: the base rate")


@tools.add("adds")
def insight_record(actor: Actor, arguments: RecordInsight) -> Any:
    """Keep a lesson for next time. It comes back in every heartbeat on its channel."""
    about = [find_hypothesis(actor.workspace, each).id for each in arguments.hypothesis_ids or ()]
    new = inputs.NewInsight(
        channel=arguments.channel,
        insight_type=arguments.type,
        content=arguments.content,
        metadata=None if arguments.prior is None else {"prior": arguments.prior},
        hypothesis_ids=about,
    )
    insight = insights.create_insight(actor, new).value
    return {"id": insight.id, "channel": insight.channel, "type": insight.insight_type}
