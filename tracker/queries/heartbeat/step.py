"""What every step of the heartbeat takes and gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tracker.method.hints import Notice
from tracker.method.lifecycle import OPEN
from tracker.models import Event, Hypothesis, Workspace
from tracker.models.hypothesis import OPEN_OR_IN_DOUBT
from tracker.queries.hypotheses import hypotheses_in
from tracker.queries.notifications import Notification

Item = TypeVar("Item")


@dataclass
class HeartbeatScope:
    """Whose work to go through: one author's, or with none the team's."""

    workspace: Workspace
    author: str | None = None
    channel: str | None = None
    limit: int = 20
    # A step stops looking once it has found this many rows, so a backlog doesn't slow it.
    counted: int = 100
    only: UUID | None = None
    now: datetime = field(default_factory=timezone.now)

    @cached_property
    def _filters(self) -> dict[str, Any]:
        wanted = {"owner": self.author, "channel": self.channel, "id": self.only}
        return {"is_archived": False, **{name: value for name, value in wanted.items() if value}}

    def covers(self, hypothesis: Hypothesis) -> bool:
        return all(getattr(hypothesis, name) == value for name, value in self._filters.items())

    @property
    def hypotheses(self) -> QuerySet[Hypothesis]:
        return hypotheses_in(self.workspace).filter(**self._filters)

    @property
    def open_or_in_doubt(self) -> QuerySet[Hypothesis]:
        """The latest change first."""
        return self.hypotheses.filter(OPEN_OR_IN_DOUBT).order_by("-updated_at", "-id")

    @property
    def open(self) -> QuerySet[Hypothesis]:
        return self.open_or_in_doubt.filter(status__in=OPEN)

    @property
    def most(self) -> int:
        return max(self.counted, self.limit)

    def enough_of(self, found: Iterable[Item]) -> list[Item]:
        """One more than are counted, to tell whether there are more."""
        return list(islice(found, self.most + 1))

    def step(self, step_id: str, found: int, items: Sequence["HeartbeatRow"]) -> "Step":
        return Step(
            step_id, min(found, self.most), items[: self.limit], truncated=found > self.most
        )


@dataclass
class HeartbeatRow:
    hypothesis: Hypothesis
    flags: list[Notice]
    # An acknowledged row stays away until this number changes.
    state: int = 0
    ceiling: float | None = None
    priority: str | None = None
    event: Event | None = None
    event_ids: list[UUID] = field(default_factory=list)
    related_ids: list[UUID] = field(default_factory=list)

    @property
    def codes(self) -> list[str]:
        return [flag.code for flag in self.flags]


@dataclass
class Note:
    """Something to read: a channel's goal or an insight. A suggested insight has no id yet."""

    kind: str
    channel: str | None
    content: str
    id: UUID | None = None
    metadata: dict[str, Any] | None = None


@dataclass
class Step:
    id: str
    total: int
    items: Sequence[HeartbeatRow | Note | Notification]
    # How many of the total are only for reading.
    optional: int = 0
    # There are more than `total`.
    truncated: bool = False

    @property
    def to_do(self) -> int:
        return self.total - self.optional
