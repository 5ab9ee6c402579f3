"""From a request's key to an actor."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.utils import timezone

from tracker.access.actor import Actor
from tracker.access.people import role_in
from tracker.access.secrets import hash_secret
from tracker.access.throttle import throttle
from tracker.method.errors import Unauthenticated, Unavailable
from tracker.method.policy import LENIENT
from tracker.method.roles import Scope, power_of_key
from tracker.models import ApiKey, User, Workspace
from tracker.models.direct import Columns, fetch
from tracker.models.locking import write_transaction

LAST_USE_PRECISION = timedelta(minutes=1)

_KEY, _WORKSPACE, _OWNER = Columns(ApiKey, "k"), Columns(Workspace, "w"), Columns(User, "u")
_BY_HASH = f"""
    SELECT {_KEY}, {_WORKSPACE}, {_OWNER} FROM tracker_apikey k
    JOIN tracker_workspace w ON w.id = k.workspace_id LEFT JOIN tracker_user u ON u.id = k.owner_id
    WHERE k.secret_hash = %s
"""


def presented_key(headers: Mapping[str, str]) -> str | None:
    scheme, _, token = headers.get("Authorization", "").partition(" ")
    bearer = token.strip() if scheme.lower() == "bearer" else ""
    return headers.get("X-API-Key", "").strip() or bearer or None


def find_key(secret: str) -> ApiKey:
    found = fetch(_BY_HASH, hash_secret(secret))
    if not found:
        raise Unauthenticated("This key is not known. Check that it was copied whole.")
    values = iter(found[0])
    key = _KEY.take(values)
    key.workspace = _WORKSPACE.take(values)
    if key.owner_id:
        key.owner = _OWNER.take(values)
    _check_in_force(key)
    return key


def _check_in_force(key: ApiKey) -> None:
    if key.revoked_at:
        raise Unauthenticated("This key was revoked. Ask a workspace admin for a new one.")
    if key.is_expired:
        raise Unauthenticated("This key has expired. Ask a workspace admin for a new one.")


def acting_with(key: ApiKey) -> Actor:
    _check_in_force(key)
    owner_role = None
    if key.owner:
        owner_role = role_in(key.workspace, key.owner) if key.owner.is_active else None
        if owner_role is None:
            raise Unauthenticated("This key's owner has lost access. Ask for a new key.")
    power = power_of_key(Scope(key.scope), owner_role, limited=key.limited)
    return Actor(key.workspace, str(key), power, LENIENT, key=key, probing_allowed=key.can_probe)


def actor_of_key(secret: str | None) -> Actor:
    if not secret:
        raise Unauthenticated(
            "Send a key in X-API-Key or Authorization: Bearer. POST /api/v1/keys makes one."
        )
    key = find_key(secret)
    throttle.admit(key.family_id)
    actor = acting_with(key)
    _note_use(key)
    return actor


def _note_use(key: ApiKey) -> None:
    now = timezone.now()
    if key.last_used_at and now - key.last_used_at < LAST_USE_PRECISION:
        return
    # A read never fails or queues for this: a later request will note it instead.
    with suppress(Unavailable, DatabaseError), write_transaction(wait=0.02):
        ApiKey.objects.filter(id=key.id).update(last_used_at=now)


def join_by_id_is_on(workspace: Workspace) -> bool:
    """It goes off when any key expires. That is worked out here, so no timer is needed."""
    if workspace.join_opened_at is None:
        return False
    lapsed = workspace.keys.filter(
        revoked_at=None, expires_at__range=(workspace.join_opened_at, timezone.now())
    )
    return not lapsed.exists()
