"""Events on members, keys and settings. Only admins read them."""

from datetime import datetime

from tracker.method.events.base import Change, Payload


class WorkspaceCreated(Payload):
    event_type, wording = "workspace_created", "created the workspace"

    slug: str


class WorkspaceClaimed(Payload):
    event_type, wording = "workspace_claimed", "claimed the workspace"

    prefix: str


class SettingsChanged(Payload):
    event_type, wording = "settings_changed", "changed the settings"

    name: Change | None = None
    gate_mode: Change | None = None
    require_review: Change | None = None
    time_zone: Change | None = None
    join_by_id: Change | None = None
    on_alert: Change | None = None
    alert_starts_per_hour: Change | None = None
    alerts_per_hour: Change | None = None


class AboutKey(Payload):
    prefix: str
    label: str | None


class KeyCreated(AboutKey):
    event_type, wording = "key_created", "created a key"

    scope: str
    owner: str | None
    expires_at: datetime | None
    can_probe: bool


class KeyRevoked(AboutKey):
    event_type, wording = "key_revoked", "revoked a key"


class MemberAdded(Payload):
    event_type, wording = "member_added", "added a member"

    username: str
    role: str


class MemberRoleChanged(Payload):
    event_type, wording = "member_role_changed", "changed a member’s role"

    username: str
    role: Change | None = None
    can_probe: Change | None = None


class MemberRemoved(Payload):
    event_type, wording = "member_removed", "removed a member"

    username: str


class AboutSource(Payload):
    source: str
    kind: str


class SourceGranted(AboutSource):
    event_type, wording = "source_granted", "granted a source"


class SourceWithdrawn(AboutSource):
    event_type, wording = "source_withdrawn", "withdrew a source"


class AboutInvitation(Payload):
    role: str
    note: str | None


class InvitationCreated(AboutInvitation):
    event_type, wording = "invitation_created", "made an invitation"


class InvitationRevoked(AboutInvitation):
    event_type, wording = "invitation_revoked", "withdrew an invitation"


class AboutWebhook(Payload):
    """The rest of its address is a secret."""

    host: str
    label: str | None


class WebhookCreated(AboutWebhook):
    event_type, wording = "webhook_created", "added a webhook"

    kind: str
    events: list[str]
    channel: str | None


class WebhookChanged(Payload):
    event_type, wording = "webhook_changed", "changed a webhook"

    host: str
    label: Change | None = None
    events: Change | None = None
    channel: Change | None = None
    enabled: Change | None = None
    reason: str | None = None


class WebhookRemoved(AboutWebhook):
    event_type, wording = "webhook_removed", "removed a webhook"
