"""What the actions on reviews take."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from tracker.actions.inputs import Versioned
from tracker.actions.investigations.inputs import NewVerdict, Outcomes
from tracker.method import fields
from tracker.method.review import Decision, Stage


class ProposedConclusion(BaseModel):
    verdict: Literal["supported", "refuted", "inconclusive"]
    outcome: fields.ObjectOrText = None
    confidence: fields.Probability | None = Field(None, description="The final confidence.")
    with_null_rival: bool = Field(False, description="Conclude its null rival too, the other way.")


def _as_in_a_patch(value: Any) -> Any:
    """The verdict may stand alone, or go by `status` as it does when concluding."""
    if isinstance(value, dict) and "status" in value:
        return {"verdict": value["status"], **value}
    return {"verdict": value} if isinstance(value, str) else value


class NewRequest(BaseModel):
    stage: Stage
    reviewer: fields.OptionalName = Field(None, description="Left out, any member.")
    note: fields.OptionalText = None
    proposed: BaseModel | None = None


class HypothesisRequest(NewRequest):
    proposed: Annotated[ProposedConclusion, BeforeValidator(_as_in_a_patch)] | None = Field(
        None, description="The verdict that a person's approval gives, through the gate."
    )


class InvestigationRequest(NewRequest):
    proposed: NewVerdict | None = Field(
        None, description="The verdict that a person's approval gives, through the gate."
    )


class NewReview(Versioned):
    stage: Stage
    decision: Decision
    note: fields.OptionalText = Field(
        None, description="Required to object, and to ask for a check: it says what to check."
    )
    outcomes: Outcomes = Field(
        ["yes", "no"], description="Of a check that is asked for on an investigation."
    )


class Withdrawal(BaseModel):
    note: fields.OptionalText = None


class Handover(BaseModel):
    owner: fields.Name
    note: fields.OptionalText = None
