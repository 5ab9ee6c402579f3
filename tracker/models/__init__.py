"""Tables and constraints. The rules live in `tracker.method`, the writes in `tracker.actions`."""

from tracker.models.alert import Alert, PagerDutyConnection
from tracker.models.attachment import Attachment, FilePiece
from tracker.models.comment import Comment
from tracker.models.delivery import Delivery, Webhook
from tracker.models.event import AccessEvent, CredentialKind, Event
from tracker.models.evidence import Evidence
from tracker.models.follow import Follow
from tracker.models.forecast import Forecast
from tracker.models.hypothesis import Hypothesis, Tag
from tracker.models.idempotency import StoredAnswer
from tracker.models.imports import Import, ImportedItem, ImportStatus, UploadPiece
from tracker.models.inbox import AcknowledgedFlag, InboxItem
from tracker.models.insight import Channel, Insight, InsightType
from tracker.models.investigation import Check, Explanation, Investigation, InvestigationStatus
from tracker.models.key import ApiKey
from tracker.models.participant import Participant
from tracker.models.relationship import Relationship
from tracker.models.review import Review, ReviewRequest
from tracker.models.run import Run, RunMode, RunStatus
from tracker.models.score import AuditRow, ScoreRow
from tracker.models.search import SearchEntry
from tracker.models.source import Source
from tracker.models.subject import Subject
from tracker.models.survey import Look, Survey
from tracker.models.tally import Tally
from tracker.models.workspace import Invitation, Membership, User, Workspace

__all__ = [
    "AccessEvent",
    "AcknowledgedFlag",
    "Alert",
    "ApiKey",
    "Attachment",
    "AuditRow",
    "Channel",
    "Check",
    "Comment",
    "CredentialKind",
    "Delivery",
    "Event",
    "Evidence",
    "Explanation",
    "FilePiece",
    "Follow",
    "Forecast",
    "Hypothesis",
    "Import",
    "ImportStatus",
    "ImportedItem",
    "InboxItem",
    "Insight",
    "InsightType",
    "Investigation",
    "InvestigationStatus",
    "Invitation",
    "Look",
    "Membership",
    "PagerDutyConnection",
    "Participant",
    "Relationship",
    "Review",
    "ReviewRequest",
    "Run",
    "RunMode",
    "RunStatus",
    "ScoreRow",
    "SearchEntry",
    "Source",
    "StoredAnswer",
    "Subject",
    "Survey",
    "Tag",
    "Tally",
    "UploadPiece",
    "User",
    "Webhook",
    "Workspace",
]
