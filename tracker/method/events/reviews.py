"""Events on reviews and on who is to do what, about a hypothesis or an investigation."""

from typing import Any
from uuid import UUID

from tracker.method.events.base import Payload, WithContent, WithReason
from tracker.method.review import Decision, Stage, in_words

_NOUNS = {
    Decision.APPROVE: "approval",
    Decision.OBJECT: "objection",
    Decision.ASK_FOR_CHECK: "request for a check",
}


class WithNote(Payload):
    note: str | None = None

    def remark(self) -> str | None:
        return self.note


class ReviewRequested(WithNote):
    event_type, icon = "review_requested", "review"
    request_id: UUID
    stage: Stage
    reviewer: str | None = None
    proposed: dict[str, Any] | None = None
    mentions: list[str] = []

    def describe(self) -> str:
        whom = f"asked {self.reviewer} to review" if self.reviewer else "asked for a review of"
        return f"{whom} the {self.stage}"


class ReviewRequestWithdrawn(Payload):
    event_type, icon, wording = "review_request_withdrawn", "review", "withdrew a review request"
    request_id: UUID


class ReviewGiven(WithNote):
    event_type = "review_given"
    review_id: UUID
    stage: Stage
    decision: Decision
    by_person: bool
    after_conclusion: bool = False
    # On an investigation, the check that it asks for.
    check_id: UUID | None = None
    # The verdict that the approval gave.
    gives: str | None = None
    mentions: list[str] = []

    def describe(self) -> str:
        if self.gives:
            return f"approved the verdict: {self.gives.replace('_', ' ')}"
        return in_words(
            self.decision,
            self.stage,
            by_person=self.by_person,
            after_conclusion=self.after_conclusion,
        )

    def symbol(self) -> str:
        icons = {Decision.APPROVE: "approved", Decision.OBJECT: "disputed"}
        return icons.get(self.decision, "review")


class ReviewEnded(Payload):
    icon = "review"
    review_id: UUID
    reviewer: str
    stage: Stage
    decision: Decision


class ReviewWithdrawn(ReviewEnded, WithNote):
    event_type = "review_withdrawn"

    def describe(self) -> str:
        return f"withdrew their {_NOUNS[self.decision]}"


class ReviewDismissed(ReviewEnded, WithReason):
    event_type = "review_dismissed"

    def describe(self) -> str:
        return f"dismissed {self.reviewer}’s {_NOUNS[self.decision]}"


class ApprovalWentStale(ReviewEnded):
    event_type, icon = "approval_went_stale", "warning"

    def describe(self) -> str:
        return f"made {self.reviewer}’s approval of the {self.stage} stale"


class CheckAnswered(ReviewEnded, WithContent):
    """Its content is what was found."""

    event_type = "check_answered"

    def describe(self) -> str:
        return f"answered the check that {self.reviewer} asked for"


class CheckAssigned(WithContent):
    """Its content is the check's question."""

    event_type, icon = "check_assigned", "people"
    check_id: UUID
    assignee: str

    def describe(self) -> str:
        return f"assigned a check to {self.assignee}"


class HandedOver(WithNote):
    event_type, icon = "handed_over", "people"
    old_owner: str
    new_owner: str

    def describe(self) -> str:
        return f"handed it over to {self.new_owner}"
