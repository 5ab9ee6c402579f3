"""Events on insights, channels, inboxes and heartbeats."""

from typing import Any
from uuid import UUID

from tracker.method.events.base import Change, Payload, WithContent
from tracker.method.hints import Notice


class WholeInsight(WithContent):
    icon = "insight"

    insight_id: UUID
    channel: str
    insight_type: str
    metadata: dict[str, Any] | None
    hypothesis_ids: list[UUID]


class InsightCreated(WholeInsight):
    event_type, wording = "insight_created", "recorded an insight"


class InsightDeleted(WholeInsight):
    event_type, wording = "insight_deleted", "deleted an insight"


class InsightUpdated(Payload):
    event_type, icon, wording = "insight_updated", "insight", "edited an insight"

    insight_id: UUID
    content: Change | None = None
    metadata: Change | None = None
    insight_type: Change | None = None
    channel: Change | None = None
    hypothesis_ids: Change | None = None


class WholeChannel(Payload):
    icon = "insight"

    name: str
    goal: str

    def remark(self) -> str | None:
        return self.goal


class ChannelCreated(WholeChannel):
    event_type, wording = "channel_created", "gave a channel a goal"


class ChannelDeleted(WholeChannel):
    event_type, wording = "channel_deleted", "removed a channel’s goal"


class ChannelUpdated(Payload):
    event_type, icon, wording = "channel_updated", "insight", "changed a channel’s goal"

    name: str
    goal: Change


class InboxAcknowledged(Payload):
    event_type, icon, wording = "inbox_acknowledged", "heartbeat", "cleared inbox items"

    event_ids: list[UUID]


class FlagAcknowledged(Payload):
    event_type, icon, wording = "flag_acknowledged", "heartbeat", "acknowledged a heartbeat flag"

    step: str
    flags: list[Notice]


class HeartbeatFinished(Payload):
    event_type, icon, wording = "heartbeat_finished", "heartbeat", "finished a heartbeat"

    channel: str | None
    left_to_do: int


class RecordRedacted(Payload):
    """Everyone sees that the record was altered. Admins read why in the access log."""

    event_type, icon, wording = "record_redacted", "warning", "redacted something"

    marker: str
