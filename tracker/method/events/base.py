from functools import cache
from typing import Any, ClassVar
from uuid import UUID

from pydantic import BaseModel, ConfigDict


class Change(BaseModel):
    model_config = ConfigDict(defer_build=True)

    old: Any
    new: Any


class Payload(BaseModel):
    """An event's data. A subclass names its `event_type` and gives `wording` and `icon`.

    A field is left out of the stored JSON while it holds its default. A new field needs a default,
    since events that are already stored lack it.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    event_type: ClassVar[str]
    icon: ClassVar[str] = "edit"
    # What its author did, to follow their name. `describe` may say more.
    wording: ClassVar[str] = ""

    def stored(self) -> dict[str, Any]:
        at_default = {
            name for name, default in _defaults_of(type(self)) if getattr(self, name) == default
        }
        return self.model_dump(mode="json", exclude=at_default)

    def describe(self) -> str:
        return self.wording

    def symbol(self) -> str:
        return self.icon

    def edits(self) -> dict[str, Change]:
        return {name: value for name, value in self if isinstance(value, Change)}

    def remark(self) -> str | None:
        """The words that came with it, such as a reason or a comment."""
        return None

    def named_hypothesis(self) -> UUID | None:
        """Another hypothesis, whose statement completes the wording."""
        return None

    def named_evidence(self) -> UUID | None:
        return None

    def named_forecast(self) -> UUID | None:
        return None

    def is_imported(self) -> bool:
        return False


@cache
def _defaults_of(model: type[Payload]) -> list[tuple[str, Any]]:
    optional = {name: each for name, each in model.model_fields.items() if not each.is_required()}
    return [(name, field.default) for name, field in optional.items()]


class WithReason(Payload):
    reason: str

    def remark(self) -> str | None:
        return self.reason


class WithContent(Payload):
    content: str

    def remark(self) -> str | None:
        return self.content


class AboutEvidence(Payload):
    evidence_id: UUID

    def named_evidence(self) -> UUID | None:
        return self.evidence_id
