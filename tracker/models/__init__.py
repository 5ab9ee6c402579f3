"""Tables and constraints. The rules live in `tracker.method`, the writes in `tracker.actions`."""

from tracker.models.event import AccessEvent, CredentialKind, Event
from tracker.models.evidence import Evidence
from tracker.models.hypothesis import Hypothesis, Tag
from tracker.models.idempotency import StoredAnswer
from tracker.models.inbox import AcknowledgedFlag, InboxItem
from tracker.models.insight import Channel, Insight, InsightType
from tracker.models.key import ApiKey
from tracker.models.relationship import Relationship
from tracker.models.workspace import Invitation, Membership, User, Workspace

__all__ = [
    "AccessEvent",
    "AcknowledgedFlag",
    "ApiKey",
    "Channel",
    "CredentialKind",
    "Event",
    "Evidence",
    "Hypothesis",
    "InboxItem",
    "Insight",
    "InsightType",
    "Invitation",
    "Membership",
    "Relationship",
    "StoredAnswer",
    "Tag",
    "User",
    "Workspace",
]
