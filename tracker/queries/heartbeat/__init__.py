"""The heartbeat: seven steps that show an author, or the team, what they have let slip."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tracker.method.review import RequireReview
from tracker.queries.agents import portfolio
from tracker.queries.heartbeat.alone import audit, deadlines, inbox, insights, lessons
from tracker.queries.heartbeat.asked import asked
from tracker.queries.heartbeat.related import parents, rivals
from tracker.queries.heartbeat.step import HeartbeatRow, HeartbeatScope, Note, Step

__all__ = [
    "STEPS",
    "Heartbeat",
    "HeartbeatRow",
    "HeartbeatScope",
    "Note",
    "Step",
    "agent_heartbeat",
    "heartbeat",
]

STEPS = {
    "insights": insights,
    "inbox": inbox,
    "deadlines": deadlines,
    "parents": parents,
    "rivals": rivals,
    "audit": audit,
    "lessons": lessons,
}
_NEEDS_APPROVAL = (
    "Here an agent's verdict needs a person's approval: ask for review, with it as `proposed`."
)


@dataclass
class Heartbeat:
    scope: HeartbeatScope
    steps: list[Step]

    @cached_property
    def portfolio(self) -> dict[str, Any]:
        return portfolio(self.scope.workspace, self.scope.author, self.scope.channel)

    @property
    def to_do(self) -> int:
        return sum(step.to_do for step in self.steps)

    @property
    def review_rule(self) -> str | None:
        """So that an agent knows before it has a verdict to give."""
        is_required = RequireReview(self.scope.workspace.require_review).applies(to_person=False)
        return _NEEDS_APPROVAL if is_required else None

    @property
    def truncated(self) -> bool:
        return any(step.truncated for step in self.steps)


def heartbeat(scope: HeartbeatScope) -> Heartbeat:
    return Heartbeat(scope, [step(scope) for step in STEPS.values()])


def agent_heartbeat(scope: HeartbeatScope) -> Heartbeat:
    """With a last step in place of the Inbox page, which an agent doesn't have."""
    return Heartbeat(scope, [*heartbeat(scope).steps, asked(scope)])
