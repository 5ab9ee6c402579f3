"""A colleague's review: its words, whose counts, and what it holds back."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from tracker.method.hints import Notice
from tracker.method.names import match_key
from tracker.method.wording import quoted


class Stage(StrEnum):
    PLAN = "plan"
    CONCLUSION = "conclusion"


class Decision(StrEnum):
    APPROVE = "approve"
    OBJECT = "object"
    ASK_FOR_CHECK = "ask_for_check"


class ReviewState(StrEnum):
    STANDING = "standing"
    # What was approved has changed since.
    STALE = "stale"
    WITHDRAWN = "withdrawn"
    DISMISSED = "dismissed"
    # Its reviewer has since decided otherwise.
    REPLACED = "replaced"
    # The check that it asked for was done.
    ANSWERED = "answered"


class ReviewStatus(StrEnum):
    REQUESTED = "requested"
    APPROVED = "approved"
    CONFIRMED = "confirmed"
    DISPUTED = "disputed"


class RequireReview(StrEnum):
    OFF = "off"
    AGENTS = "agents"
    ALL = "all"

    def applies(self, *, to_person: bool) -> bool:
        return self == RequireReview.ALL or (self == RequireReview.AGENTS and not to_person)


class HoldCode(StrEnum):
    NOTHING_IN_FAVOUR = "nothing_in_favour"
    OPEN_OBJECTION = "open_objection"
    AWAITING_APPROVAL = "awaiting_approval"


class StandingReview(Protocol):
    @property
    def created_by(self) -> str: ...
    @property
    def stage(self) -> str: ...
    @property
    def decision(self) -> str: ...
    @property
    def note(self) -> str | None: ...
    @property
    def by_person(self) -> bool: ...
    @property
    def before_evidence(self) -> bool: ...
    @property
    def after_conclusion(self) -> bool: ...
    @property
    def cause_ids(self) -> list[str] | None: ...


@dataclass(frozen=True)
class Concluder:
    name: str
    is_person: bool
    # The workspace's `require_review`.
    rule: str


_ASK_ON_A_PAGE = "A colleague has to approve this conclusion first. Ask for a review."
_ASK_AS_A_PROGRAM = (
    "A person has to approve this conclusion first. Unless you have asked, ask for review with "
    'stage "conclusion" and your verdict as `proposed`: POST to its /review-requests, or over MCP '
    "call review_request. Their approval then gives the verdict, if it passes the gate."
)


@dataclass
class Opinions:
    """The reviews that stand on one hypothesis or investigation."""

    reviews: list[StandingReview] = field(default_factory=list)

    @property
    def objections(self) -> list[StandingReview]:
        return [each for each in self.reviews if each.decision == Decision.OBJECT]

    def approvals(self, stage: Stage) -> list[StandingReview]:
        """Only a person's counts, since an agent can get a second key."""
        return [
            each
            for each in self.reviews
            if each.decision == Decision.APPROVE and each.by_person and each.stage == stage
        ]

    @property
    def early_plan_approvers(self) -> list[str]:
        return [each.created_by for each in self.approvals(Stage.PLAN) if each.before_evidence]

    def _has_approved(self, concluder: Concluder, cause_ids: Collection[str]) -> bool:
        return any(
            match_key(each.created_by) != match_key(concluder.name)
            and (each.cause_ids is None or set(each.cause_ids) == set(cause_ids))
            for each in self.approvals(Stage.CONCLUSION)
        )

    def holds(self, concluder: Concluder | None, cause_ids: Collection[str] = ()) -> list[Notice]:
        """With no concluder, only the objections: the approval is asked for somewhere else."""
        found = [
            Notice(
                code=HoldCode.OPEN_OBJECTION,
                message=f"{each.created_by} objects: {quoted(each.note or '')}",
            )
            for each in self.objections
        ]
        if concluder and self.awaits_approval(concluder, cause_ids):
            message = _ASK_ON_A_PAGE if concluder.is_person else _ASK_AS_A_PROGRAM
            found.append(Notice(code=HoldCode.AWAITING_APPROVAL, message=message))
        return found

    def awaits_approval(self, concluder: Concluder, cause_ids: Collection[str] = ()) -> bool:
        is_required = RequireReview(concluder.rule).applies(to_person=concluder.is_person)
        return is_required and not self._has_approved(concluder, cause_ids)

    def status(
        self, *, has_verdict: bool, is_concluded: bool, is_requested: bool
    ) -> ReviewStatus | None:
        """A provisional verdict can be disputed, but is not concluded."""
        approvals = self.approvals(Stage.CONCLUSION)
        if self.objections and has_verdict:
            return ReviewStatus.DISPUTED
        if is_concluded and any(each.after_conclusion for each in approvals):
            return ReviewStatus.CONFIRMED
        if is_requested:
            return ReviewStatus.REQUESTED
        # Beside a verdict, "approved" would read as if someone had looked at the verdict.
        approvals += [] if has_verdict else self.approvals(Stage.PLAN)
        return ReviewStatus.APPROVED if approvals and not self.objections else None


def in_words(decision: str, stage: str, *, by_person: bool, after_conclusion: bool) -> str:
    """What a reviewer did."""
    if decision == Decision.ASK_FOR_CHECK:
        return "asked for a further check"
    if decision == Decision.OBJECT:
        verb = "disputed" if after_conclusion else "objected to"
    elif by_person:
        verb = "confirmed" if after_conclusion else "approved"
    else:
        verb = "advised approving"
    return f"{verb} the {stage}"


def is_among(name: str, others: Iterable[str | None]) -> bool:
    return match_key(name) in {match_key(each) for each in others if each}
