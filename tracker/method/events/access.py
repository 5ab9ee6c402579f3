"""The events of the access log. Only admins read them."""

from datetime import datetime
from enum import StrEnum
from typing import ClassVar

from tracker.method.events.base import Change, Payload


class Area(StrEnum):
    """What the log can be narrowed to."""

    SIGN_INS = "sign-ins"
    FAILURES = "failures"
    PEOPLE = "people"
    KEYS = "keys"
    SETTINGS = "settings"
    IMPORTS = "imports"
    EXPORTS = "exports"
    REDACTIONS = "redactions"


class Access(Payload):
    area: ClassVar[Area] = Area.SETTINGS


class WorkspaceCreated(Access):
    event_type, wording = "workspace_created", "created the workspace"

    slug: str


class WorkspaceDeleted(Access):
    event_type, wording = "workspace_deleted", "deleted a workspace"

    slug: str


class WorkspaceClaimed(Access):
    event_type, wording = "workspace_claimed", "claimed the workspace"

    prefix: str


class SettingsChanged(Access):
    event_type, wording = "settings_changed", "changed the settings"

    name: Change | None = None
    gate_mode: Change | None = None
    require_review: Change | None = None
    time_zone: Change | None = None
    join_by_id: Change | None = None
    on_alert: Change | None = None
    alert_starts_per_hour: Change | None = None
    alerts_per_hour: Change | None = None


class AboutKey(Access):
    area = Area.KEYS

    prefix: str
    label: str | None


class KeyCreated(AboutKey):
    event_type, wording = "key_created", "created a key"

    scope: str
    owner: str | None
    expires_at: datetime | None
    can_probe: bool
    limited: bool = False


class KeyRevoked(AboutKey):
    event_type, wording = "key_revoked", "revoked a key"


class AboutPerson(Access):
    area = Area.PEOPLE

    username: str


class MemberAdded(AboutPerson):
    event_type, wording = "member_added", "added a member"

    role: str


class MemberRoleChanged(AboutPerson):
    event_type, wording = "member_role_changed", "changed a member’s role"

    role: Change | None = None
    can_probe: Change | None = None


class MemberRemoved(AboutPerson):
    event_type, wording = "member_removed", "removed a member"


class AccountChanged(AboutPerson):
    event_type, wording = "account_changed", "changed an account"

    change: str


class SignedIn(Access):
    event_type, wording, area = "signed_in", "signed in", Area.SIGN_INS

    method: str
    second_factor: bool
    address: str


class SignInFailed(Access):
    event_type, wording, area = "sign_in_failed", "failed to sign in", Area.FAILURES

    reason: str
    address: str


class AboutSource(Access):
    source: str
    kind: str


class SourceGranted(AboutSource):
    event_type, wording = "source_granted", "granted a source"


class SourceWithdrawn(AboutSource):
    event_type, wording = "source_withdrawn", "withdrew a source"


class AboutInvitation(Access):
    area = Area.PEOPLE

    role: str
    note: str | None


class InvitationCreated(AboutInvitation):
    event_type, wording = "invitation_created", "made an invitation"


class InvitationRevoked(AboutInvitation):
    event_type, wording = "invitation_revoked", "withdrew an invitation"


class AboutWebhook(Access):
    """The rest of its address is a secret."""

    host: str
    label: str | None


class WebhookCreated(AboutWebhook):
    event_type, wording = "webhook_created", "added a webhook"

    kind: str
    events: list[str]
    channel: str | None


class WebhookChanged(Access):
    event_type, wording = "webhook_changed", "changed a webhook"

    host: str
    label: Change | None = None
    events: Change | None = None
    channel: Change | None = None
    enabled: Change | None = None
    reason: str | None = None


class WebhookRemoved(AboutWebhook):
    event_type, wording = "webhook_removed", "removed a webhook"


class ImportStarted(Access):
    event_type, wording, area = "import_started", "began an import", Area.IMPORTS

    file: str


class ImportFinished(Access):
    event_type, wording, area = "import_finished", "finished an import", Area.IMPORTS

    file: str
    format: str
    added: str


class ImportUndone(Access):
    event_type, wording, area = "import_undone", "undid an import", Area.IMPORTS

    file: str
    result: str


class Exported(Access):
    event_type, wording, area = "exported", "exported a file", Area.EXPORTS

    file: str


class Redacted(Access):
    """It says who and why, and never what."""

    event_type, wording, area = "redacted", "redacted something", Area.REDACTIONS

    marker: str
    reason: str
    places: int
    files: int
