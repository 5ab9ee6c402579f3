"""Issuing and revoking keys."""

import ipaddress
import math
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac
from pydantic import BaseModel

from tracker.access.actor import Actor
from tracker.access.keys import join_by_id_is_on
from tracker.access.names import check_name, namesakes_of
from tracker.access.people import role_in
from tracker.access.secrets import KEY_PREFIX, SHOWN_CHARS, hash_secret, new_token
from tracker.actions.access_log import administering, log_access
from tracker.actions.workspaces import open_agent_workspace, set_join_by_id
from tracker.method import fields
from tracker.method.errors import (
    InvalidField,
    NotAllowed,
    NotFound,
    TooManyRequests,
    Unauthenticated,
)
from tracker.method.events import access
from tracker.method.policy import LENIENT
from tracker.method.roles import Power, Scope
from tracker.method.times import OptionalMoment, as_deadline
from tracker.models import ApiKey, User, Workspace
from tracker.models.locking import lock_name, write_transaction
from tracker.queries.lookup import Id, find
from tracker.queries.people import with_offspring

CANNOT_JOIN = (
    "No workspace can be joined with that id. Send a write key of that workspace, "
    "or ask one of its admins to turn join by id on."
)


class KeyRequest(BaseModel):
    label: fields.OptionalName = None
    tenant_id: UUID | None = None


class NewKey(BaseModel):
    label: fields.OptionalName = None
    scope: Scope = Scope.WRITE
    owner: fields.OptionalName = None
    expires_at: OptionalMoment = None
    can_probe: bool = False
    limited: bool = False


class IssuedKey(NamedTuple):
    key: ApiKey
    secret: str


def _issue(actor: Actor, **values: Any) -> IssuedKey:
    secret = KEY_PREFIX + new_token()
    key = ApiKey.objects.create(
        workspace=actor.workspace,
        secret_hash=hash_secret(secret),
        prefix=secret[:SHOWN_CHARS],
        **values,
    )
    log_access(
        actor,
        access.KeyCreated(
            prefix=key.prefix,
            label=key.label,
            scope=key.scope,
            owner=key.owner_name,
            expires_at=key.expires_at,
            can_probe=key.can_probe,
            limited=key.limited,
        ),
    )
    return IssuedKey(key, secret)


def create_key(actor: Actor, new: NewKey) -> IssuedKey:
    with administering(actor) as actor:
        owner = User.objects.filter(username=new.owner).first()
        if new.owner and not (owner and role_in(actor.workspace, owner)):
            raise InvalidField("owner", f"{new.owner} is not a member of this workspace.")
        if new.label:
            holder = Actor(actor.workspace, new.label, Power.READ, LENIENT, key=ApiKey(owner=owner))
            check_name(holder, namesakes_of(holder), partial(InvalidField, "label"))
        expires_at = new.expires_at and as_deadline(new.expires_at, actor.workspace.zone)
        if expires_at and expires_at <= timezone.now():
            raise InvalidField("expires_at", "Choose an expiry that is still ahead.")
        return _issue(
            actor,
            label=new.label,
            scope=new.scope.value,
            owner=owner,
            expires_at=expires_at,
            can_probe=new.can_probe,
            limited=new.limited,
            # The demo's people have no account, and so no id.
            made_by_id=actor.user and actor.user.pk,
        )


def _count_anonymous_request(address: str) -> str:
    """Refuses an address that has had its share; returns the hash to store on its new key."""
    allowed = settings.ANONYMOUS_KEYS_PER_HOUR
    if not allowed:
        raise NotAllowed("This server gives out no anonymous keys. Ask a workspace admin for one.")
    if ":" in address and not ipaddress.IPv6Address(address).ipv4_mapped:
        # One IPv6 subscriber holds a whole /64.
        address = str(ipaddress.ip_network(f"{address}/64", strict=False))
    requester = salted_hmac("anonymous keys", address, algorithm="sha256").hexdigest()
    lock_name(requester)
    hour_ago = timezone.now() - timedelta(hours=1)
    recent = ApiKey.objects.filter(requester_hash=requester, created_at__gt=hour_ago)
    for last_counted in recent.order_by("-created_at")[allowed - 1 : allowed]:
        wait = math.ceil((last_counted.created_at - hour_ago).total_seconds())
        raise TooManyRequests(
            f"This address has had its {allowed} keys this hour. Reuse one, or wait {wait} s.", wait
        )
    return requester


def _issue_from_key(caller: Actor, request: KeyRequest) -> IssuedKey:
    assert caller.key
    issuer_id = caller.key.id
    if caller.workspace.tenant_id != request.tenant_id or not caller.can_write:
        raise NotFound(CANNOT_JOIN)
    with administering(caller, Power.WRITE) as caller:
        # Read again under the lock: a key revoked a moment ago must leave no offspring.
        issuer = caller.workspace.keys.filter(id=issuer_id, revoked_at=None).first()
        if issuer is None:
            raise Unauthenticated("This key was revoked. Ask a workspace admin for a new one.")
        return _issue(
            caller,
            label=request.label,
            issued_by=issuer,
            first_issuer=issuer.family_id,
            owner=issuer.owner,
            made_by=issuer.made_by,
            limited=issuer.limited,
            expires_at=issuer.expires_at,
        )


def request_key(caller: Actor | None, request: KeyRequest, address: str) -> IssuedKey:
    """A key that an agent asks for: to a new workspace, or to the one with `tenant_id`."""
    if caller and request.tenant_id:
        return _issue_from_key(caller, request)
    with write_transaction():
        requester = _count_anonymous_request(address)
        if request.tenant_id is None:
            workspace = open_agent_workspace()
        else:
            wanted = Workspace.objects.filter(tenant_id=request.tenant_id)
            found = wanted.select_for_update(no_key=True).first()
            if not (found and join_by_id_is_on(found)):
                raise NotFound(CANNOT_JOIN)
            workspace = found
        return _issue(Actor.of_stranger(workspace), label=request.label, requester_hash=requester)


def revoke_keys(actor: Actor, ids: set[UUID]) -> None:
    """A step of other actions, under the workspace's lock."""
    family = with_offspring(actor.workspace, ids)
    working = list(actor.workspace.keys.filter(id__in=family, revoked_at=None))
    # Whoever held the key may know the workspace's id, and could otherwise walk back in.
    if working:
        set_join_by_id(actor, False)
    for key in working:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
        log_access(actor, access.KeyRevoked(prefix=key.prefix, label=key.label))


def revoke_key(actor: Actor, key_id: Id) -> None:
    with administering(actor, Power.READ) as actor:
        key = find(actor.workspace.keys.all(), key_id, "key")
        if actor.key is None:
            actor.require(Power.ADMINISTER)
        elif key.id not in with_offspring(actor.workspace, {actor.key.id}):
            raise NotAllowed("A key may revoke only itself and the keys it issued.")
        revoke_keys(actor, {key.id})
