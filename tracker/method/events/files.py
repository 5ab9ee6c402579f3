"""Events on attached files, about a hypothesis or an investigation."""

from uuid import UUID

from tracker.method.events.base import Payload
from tracker.method.wording import quoted


class FileAttached(Payload):
    event_type, icon = "file_attached", "file"

    attachment_id: UUID
    name: str
    sha256: str
    in_plan: bool = False
    # It was added to the plan after testing began.
    amendment: bool = False
    reason: str | None = None
    # It came in one step with its evidence, result or comment, whose story shows it.
    along: bool = False

    def describe(self) -> str:
        if self.amendment:
            return f"amended the plan with {quoted(self.name)}"
        return f"attached {quoted(self.name)}{' to the plan' * self.in_plan}"

    def remark(self) -> str | None:
        return self.reason


class FileRemoved(Payload):
    event_type, icon = "file_removed", "file"

    attachment_id: UUID
    name: str

    def describe(self) -> str:
        return f"removed {quoted(self.name)}"
