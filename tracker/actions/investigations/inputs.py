"""What the actions on a board take."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from tracker.actions.inputs import HypothesisFields, Versioned, never_null
from tracker.method import fields, limits
from tracker.method.probes import Probe
from tracker.method.ranking import COULD_NOT_CHECK, OTHER, CellRating, Level
from tracker.method.times import OptionalMoment


def outcome_key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _distinct_outcomes(names: list[str]) -> list[str]:
    keys = [outcome_key(name) for name in names]
    if len(names) == 1:
        raise ValueError("A check needs at least two possible outcomes")
    if len(set(keys)) < len(keys):
        raise ValueError("Each outcome needs a name of its own")
    if {OTHER, COULD_NOT_CHECK} & set(keys):
        raise ValueError(f'"{OTHER}" and "{COULD_NOT_CHECK}" are always possible: leave them out')
    return names


def _one_or_many(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def _in_case(change: Any) -> BeforeValidator:
    return BeforeValidator(lambda value: change(value.strip()) if isinstance(value, str) else value)


Outcomes = Annotated[
    list[fields.Name], Field(max_length=limits.OUTCOMES), AfterValidator(_distinct_outcomes)
]
Allowed = Annotated[
    list[fields.Name], Field(max_length=limits.OUTCOMES), BeforeValidator(_one_or_many)
]
Predictions = Annotated[dict[UUID, Allowed], Field(max_length=limits.EXPLANATIONS)]
AnyRating = Annotated[CellRating, _in_case(str.upper)]
Ratings = Annotated[dict[UUID, AnyRating], Field(max_length=limits.EXPLANATIONS)]
AnyLevel = Annotated[Level, _in_case(str.lower)]
ExplanationIds = Annotated[list[UUID], Field(max_length=limits.EXPLANATIONS)]


class InvestigationChanges(Versioned):
    question: fields.Statement | None = None
    context: fields.OptionalText = None
    channel: fields.OptionalChannel = None
    exclusive: bool | None = None

    _never_null = field_validator("question", "exclusive")(never_null)


class Sequel(BaseModel):
    question: fields.OptionalStatement = None
    reason: fields.OptionalText = None
    explanation_ids: ExplanationIds = Field([], description="Carried over, as revisions.")


class NewExplanation(HypothesisFields):
    statement: fields.OptionalStatement = None
    confidence: fields.Probability | None = None
    hypothesis_id: UUID | None = Field(
        None, description="An existing hypothesis, in place of a statement."
    )

    @model_validator(mode="after")
    def _new_or_existing(self) -> Self:
        if bool(self.statement) == bool(self.hypothesis_id):
            raise ValueError("Give either a statement or a hypothesis_id")
        return self


class CheckFields(BaseModel):
    question: fields.Statement
    outcomes: Outcomes = Field(
        [], description="Leave out for an observation that nobody predicted."
    )
    assignee: fields.OptionalName = None
    probe: Probe | None = Field(None, description="Lets a run do this check by itself.")


class NewCheck(CheckFields):
    predictions: Predictions = Field({}, description="The outcomes that each explanation allows.")


class FirstCheck(CheckFields):
    predictions: dict[fields.Statement, Allowed] = Field(
        {},
        max_length=limits.EXPLANATIONS,
        description="By each explanation's label (E1 is the first) or its statement.",
    )


def _statement_alone(value: Any) -> Any:
    return {"statement": value} if isinstance(value, str) else value


class NewInvestigation(BaseModel):
    question: fields.Statement
    context: fields.OptionalText = None
    channel: fields.OptionalChannel = None
    started_at: OptionalMoment = None
    exclusive: bool = Field(True, description="False if several explanations may be true at once.")
    hypothesis_ids: ExplanationIds = Field([], description="Existing rivals to start from.")
    explanations: list[Annotated[NewExplanation, BeforeValidator(_statement_alone)]] = Field(
        [],
        max_length=limits.EXPLANATIONS,
        description="New rivals. Each may be just its statement.",
    )
    check: FirstCheck | None = None


class CheckChanges(BaseModel):
    question: fields.Statement | None = None
    outcomes: Outcomes | None = None
    predictions: Predictions | None = Field(
        None, description="Merged in. An empty list withdraws one."
    )
    assignee: fields.OptionalName = None
    probe: Probe | None = None
    note: fields.OptionalText = Field(None, description="Why it could not be checked.")
    run_again: bool = Field(False, description="Let a probe whose result was retracted run again.")

    _never_null = field_validator("question", "outcomes")(never_null)


class NewResult(BaseModel):
    outcome: fields.OptionalName = Field(
        None, description=f'A listed one, "{OTHER}" or "{COULD_NOT_CHECK}".'
    )
    ratings: Ratings = Field({}, description="For cells with no prediction, now or later.")
    detail: fields.OptionalText = None
    source: fields.OptionalStatement = None
    credibility: AnyLevel = Level.MEDIUM
    relevance: AnyLevel = Level.MEDIUM
    update_confidence: bool = True

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.outcome or self.ratings):
            raise ValueError("Give an outcome, or ratings")
        return self


class RatingChanges(BaseModel):
    ratings: dict[UUID, AnyRating | None] = Field(
        {}, max_length=limits.EXPLANATIONS, description="Merged in. Null clears a cell."
    )
    credibility: AnyLevel | None = Field(None, description="For an observation.")
    relevance: AnyLevel | None = Field(None, description="For an observation.")
    reason: fields.OptionalText = None


class CausalStep(BaseModel):
    id: fields.Name
    label: fields.Statement


class Arrow(BaseModel):
    start: fields.Name = Field(alias="from")
    to: fields.Name
    check_ids: Annotated[list[UUID], Field(max_length=limits.GRAPH_NODES)] = []


class Graph(BaseModel):
    nodes: Annotated[list[CausalStep], Field(min_length=1, max_length=limits.GRAPH_NODES)]
    links: Annotated[list[Arrow], Field(max_length=2 * limits.GRAPH_NODES)] = []

    @model_validator(mode="after")
    def _links_join_its_nodes(self) -> Self:
        ids = {node.id for node in self.nodes}
        if len(ids) < len(self.nodes):
            raise ValueError("Each node needs an id of its own")
        for link in self.links:
            if link.start == link.to or not {link.start, link.to} <= ids:
                raise ValueError(
                    f"The link from {link.start} to {link.to} must join two listed nodes"
                )
        return self

    @classmethod
    def of_chains(cls, chains: list[list[tuple[str, list[UUID]]]]) -> Self:
        """A step is a label and the checks behind it. Equal labels are one node.

        Checks go on the link into their step, and those of a first step on the link out of it.
        """
        labels = dict.fromkeys(label for chain in chains for label, _ in chain)
        ids = {label: str(number) for number, label in enumerate(labels, start=1)}
        links = [
            {
                "from": ids[start],
                "to": ids[end],
                "check_ids": list(dict.fromkeys(cited if index else [*before, *cited])),
            }
            for chain in chains
            for index, ((start, before), (end, cited)) in enumerate(pairwise(chain))
        ]
        nodes = [{"id": node_id, "label": label} for label, node_id in ids.items()]
        return cls.model_validate({"nodes": nodes, "links": links})


class LessonChanges(BaseModel):
    text: fields.OptionalText = None
    fix: fields.OptionalText = None
    fix_worked: bool | None = None


class NewVerdict(Versioned):
    result: Literal["found", "not_found"]
    summary: fields.Text
    cause_ids: ExplanationIds = []
    causal_graph: Graph | None = Field(
        None, description="Left out, each cause leads to the question."
    )
    unreachable: Annotated[
        list[fields.Statement], Field(max_length=limits.GRAPH_NODES), BeforeValidator(_one_or_many)
    ] = []
    lesson: LessonChanges | None = None


class MatrixRow(BaseModel):
    evidence: fields.Statement
    credibility: AnyLevel | None = None
    relevance: AnyLevel | None = None
    ratings: list[AnyRating | None]
