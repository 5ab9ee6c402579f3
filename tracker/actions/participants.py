"""Keeping a row for each name in a workspace."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q

from tracker.access.actor import Actor
from tracker.access.names import Namesake
from tracker.method.errors import InvalidField
from tracker.method.names import ParticipantKind, kind_of_author, match_key
from tracker.models import CredentialKind, Event, Participant, User, Workspace


def _kinds_of_authors(events: Iterable[Event]) -> dict[str, ParticipantKind]:
    kinds: dict[str, ParticipantKind] = {}
    for event in events:
        account = event.credential if event.credential_kind == CredentialKind.USER else None
        kind = kind_of_author(
            is_own_account=account == event.created_by, is_imported=event.payload.is_imported()
        )
        if event.created_by not in kinds or kind.outranks(kinds[event.created_by]):
            kinds[event.created_by] = kind
    return kinds


def enrol(workspace: Workspace, kinds: dict[str, ParticipantKind]) -> None:
    # In order of name, so that two actions never wait on each other.
    new = [
        Participant(workspace=workspace, name=name, match_key=match_key(name), kind=kind.value)
        for name, kind in sorted(kinds.items())
    ]
    Participant.objects.bulk_create(new, ignore_conflicts=True)
    for kind in set(kinds.values()):
        names = [name for name in kinds if kinds[name] == kind]
        lower = [each for each in ParticipantKind if kind.outranks(each)]
        workspace.participants.filter(name__in=names, kind__in=lower).update(kind=kind.value)


def _is_known(actor: Actor, kind: ParticipantKind, namesakes: list[Namesake]) -> bool:
    return any(
        each.name == actor.name
        and not kind.outranks(each.kind)
        and (each.has_used_key or actor.key is None)
        for each in namesakes
    )


def enrol_authors(actor: Actor, events: list[Event], namesakes: list[Namesake]) -> None:
    """Costs no query in the usual case, where only the actor wrote and has written before."""
    kinds = _kinds_of_authors(events)
    if actor.name in kinds and _is_known(actor, kinds[actor.name], namesakes):
        del kinds[actor.name]
    if not kinds:
        return
    enrol(actor.workspace, kinds)
    if actor.name in kinds:
        own = actor.workspace.participants.filter(name=actor.name)
        if actor.key:
            own.get().keys.add(actor.key)
        # A superuser writes without being a member. The demo's people have no account.
        elif actor.user and actor.user.pk and actor.user.username == actor.name:
            own.update(user=actor.user)


def check_name_is_free(workspace: Workspace, user: User) -> None:
    """Refuses a username that an agent here writes under, which would lock that agent out."""
    agents = workspace.participants.filter(
        match_key=match_key(user.username), kind=ParticipantKind.AGENT
    )
    if user.pk:
        agents = agents.exclude(keys__owner=user)
    # One that came in an export has no key here, and may be this very person's own.
    by_command = workspace.event_set.filter(credential_kind=CredentialKind.COMMAND)
    wrote_by_command = Exists(by_command.filter(created_by=OuterRef("name")))
    if agents.filter(Q(keys__isnull=False) | wrote_by_command).exists():
        raise InvalidField(
            "username",
            f"An agent in this workspace writes as {user.username}. Use another username.",
        )


def enrol_member(workspace: Workspace, user: User) -> None:
    enrol(workspace, {user.username: ParticipantKind.PERSON})
    workspace.participants.filter(name=user.username).update(user=user)
