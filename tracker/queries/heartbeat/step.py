"""What every step of the heartbeat takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tracker.method.hints import Notice
from tracker.models import Event, Hypothesis, Workspace
from tracker.queries.hypotheses import hypotheses_in


@dataclass
class Review:
    """Whose work to review: one author's, or with none the team's."""

    workspace: Workspace
    author: str | None = None
    channel: str | None = None
    limit: int = 20
    only: UUID | None = None
    now: datetime = field(default_factory=timezone.now)

    @property
    def hypotheses(self) -> QuerySet[Hypothesis]:
        wanted = {"created_by": self.author, "channel": self.channel, "id": self.only}
        rows = hypotheses_in(self.workspace).filter(is_archived=False)
        return rows.filter(**{name: value for name, value in wanted.items() if value})


@dataclass
class Row:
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
    items: Sequence[Row | Note]
    # How many of the total are only for reading.
    optional: int = 0

    @property
    def to_do(self) -> int:
        return self.total - self.optional
