"""The six tools of hypothesis-tracker-mcp 1.0.1, with its names, arguments and results."""

from itertools import accumulate
from typing import Annotated, Any, Literal

from pydantic import Field

from tracker.access.actor import Actor
from tracker.actions import evidence, hypotheses, inputs, relationships
from tracker.actions.journal import Written
from tracker.mcp.shapes import CountedH, E, H, PublicId, Result, find_hypothesis, history
from tracker.mcp.tool import Arguments, Toolbox
from tracker.method import fields, limits
from tracker.method.confidence import CAP, DEFAULT_STRENGTH, FLOOR, EvidenceType
from tracker.method.lifecycle import OPEN, Status
from tracker.method.measurements import Measurement
from tracker.method.times import OptionalMoment
from tracker.queries.hypotheses import HypothesisFilter, list_hypotheses, page_of_hypotheses, tagged
from tracker.queries.lookup import Paging, page_of

tools = Toolbox()

_LISTED: dict[str, tuple[str, ...]] = {
    "active": OPEN,
    "confirmed": (Status.SUPPORTED,),
    "rejected": (Status.REFUTED,),
    "all": (),
}
_SORTS = {"confidence": "confidence", "created": "created_at", "updated": "updated_at"}
_RESOLUTIONS = {
    "confirmed": (Status.SUPPORTED, CAP),
    "rejected": (Status.REFUTED, FLOOR),
    "inconclusive": (Status.INCONCLUSIVE, None),
}


class About(Arguments):
    hypothesis_id: PublicId


def as_h(written: Written[Any]) -> Written[H]:
    return Written(H.of(written.value), written.warnings)


class Create(Arguments):
    title: fields.Statement = Field(description="One claim that could turn out false")
    description: fields.OptionalText
    initial_confidence: fields.Probability
    tags: fields.Tags | None = None
    context: fields.OptionalText = None
    falsification_criteria: fields.OptionalText = Field(
        None, description="The result that would prove it wrong. Give it before looking."
    )
    channel: fields.OptionalChannel = Field(None, description="Project or topic")
    deadline: OptionalMoment = None
    competes_with: Annotated[list[PublicId], Field(max_length=limits.RELATIONSHIPS)] | None = Field(
        None, description="Ids of rival hypotheses"
    )


@tools.add("adds", H)
def hypothesis_create(actor: Actor, arguments: Create) -> Written[H]:
    """Record a hypothesis before testing it."""
    new = inputs.NewHypothesis.model_validate(
        {
            **dict(arguments),
            "statement": arguments.title,
            "confidence": arguments.initial_confidence,
            "status": "active",
        }
    )
    rivals = [find_hypothesis(actor.workspace, each).id for each in arguments.competes_with or ()]
    return as_h(relationships.create_rival(actor, new, rivals))


class AddEvidence(About):
    type: EvidenceType
    description: fields.Text
    weight: fields.Probability = DEFAULT_STRENGTH
    source: fields.OptionalStatement = None
    tests_criteria: bool = Field(False, description="From a deliberate test of the criteria")
    measurement: Measurement | None = None


class Change(Result):
    before: float
    after: float
    delta: float


class EvidenceAdded(Result):
    evidence: E
    hypothesis: H
    confidence_change: Change


@tools.add("adds", EvidenceAdded)
def hypothesis_add_evidence(actor: Actor, arguments: AddEvidence) -> Written[EvidenceAdded]:
    """Record a finding, for or against. Confidence moves by its type and weight."""
    new = inputs.NewEvidence(
        content=arguments.description,
        evidence_type=arguments.type,
        strength=arguments.weight,
        source=arguments.source,
        tests_criteria=arguments.tests_criteria,
        measurement=arguments.measurement,
        auto_update=True,
    )
    hypothesis = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    found, warnings = evidence.add_evidence(actor, hypothesis.id, new, starts_testing=True)
    before, after = found.confidence_before, found.confidence_after
    change = Change(before=before, after=after, delta=round(after - before, 4))
    added = EvidenceAdded(
        evidence=E.of(found), hypothesis=H.of(found.hypothesis), confidence_change=change
    )
    return Written(added, warnings)


class Update(About):
    confidence: fields.Probability | None = None
    description: fields.OptionalText = None
    tags: fields.Tags | None = None
    falsification_criteria: fields.OptionalText = None
    disconfirmation_search: fields.OptionalText = Field(
        None, description="Where you looked for evidence against it"
    )
    deadline: OptionalMoment = None
    reason: fields.OptionalText = None


@tools.add("adds", H)
def hypothesis_update(actor: Actor, arguments: Update) -> Written[H]:
    """Change the fields given. Once it is resolved, only tags can change."""
    given = {name: value for name, value in arguments if value is not None}
    if "description" in arguments.model_fields_set:
        given["description"] = arguments.description
    hypothesis = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    changes = inputs.HypothesisChanges.model_validate(given)
    return as_h(hypotheses.update_hypothesis(actor, hypothesis.id, changes))


# Clients cut a longer answer short. A caller who names a limit gets that many anyway.
_LISTED_CHARS = 40_000


class Listing(Arguments):
    status: Literal["active", "confirmed", "rejected", "all"] = "active"
    sort_by: Literal["confidence", "created", "updated"] = "confidence"
    tags: fields.Tags | None = Field(None, description="Any may match")
    search: fields.OptionalStatement = None
    channel: fields.OptionalChannel = None
    limit: Annotated[int, Field(ge=1, le=limits.PAGE_ROWS)] = 100
    offset: Annotated[int, Field(ge=0, le=limits.OFFSET)] = 0


class Listed(Result):
    count: int
    hypotheses: list[CountedH]
    total: int
    next_offset: int | None


@tools.add("reads", Listed)
def hypothesis_list(actor: Actor, arguments: Listing) -> Listed:
    """List hypotheses, highest or newest first. Search here before creating one."""
    wanted = HypothesisFilter.model_validate(
        {
            "status": [str(status) for status in _LISTED[arguments.status]],
            "sort_by": _SORTS[arguments.sort_by],
            "search": arguments.search,
            "channel": arguments.channel,
        }
    )
    workspace, paging = actor.workspace, Paging(offset=arguments.offset, limit=arguments.limit)
    if arguments.tags:
        rows = list_hypotheses(workspace, wanted).filter(tagged(workspace, arguments.tags))
        page = page_of(rows, paging)
    else:
        page = page_of_hypotheses(workspace, wanted, paging, "import_id", "retracted_count")
    listed = [CountedH.counted(row) for row in page.items]
    if "limit" not in arguments.model_fields_set:
        sizes = accumulate(len(each.model_dump_json()) for each in listed)
        listed = listed[: max(1, sum(size < _LISTED_CHARS for size in sizes))]
    end = page.offset + len(listed)
    return Listed(
        count=len(listed),
        hypotheses=listed,
        total=page.total,
        next_offset=end if end < page.total else None,
    )


class Resolve(About):
    resolution: Literal["confirmed", "rejected", "inconclusive"]
    final_evidence: fields.OptionalText
    confidence: fields.Probability | None = None


@tools.add("permanent", H)
def hypothesis_resolve(actor: Actor, arguments: Resolve) -> Written[H]:
    """Conclude, permanently. Check the gate with hypothesis_get first."""
    verdict, usual = _RESOLUTIONS[arguments.resolution]
    confidence = usual if arguments.confidence is None else arguments.confidence
    hypothesis = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    return as_h(
        hypotheses.resolve_hypothesis(
            actor, hypothesis.id, verdict, arguments.final_evidence, confidence
        )
    )


class History(Result):
    hypothesis: H
    timeline: list[dict[str, Any]]


@tools.add("reads", History)
def hypothesis_history(actor: Actor, arguments: About) -> History:
    """Every piece of evidence and change of confidence, oldest first."""
    hypothesis = find_hypothesis(actor.workspace, arguments.hypothesis_id)
    return History(hypothesis=H.of(hypothesis), timeline=history(hypothesis))
