"""The names in a workspace, and finding one however it was typed."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When
from django.db.models.functions import Lower

from tracker.method.errors import InvalidField
from tracker.method.hints import nearest
from tracker.method.mentions import mentions_in
from tracker.method.names import KIND_TITLES, PSEUDONYM, RUN_AUTHOR, ParticipantKind, match_key
from tracker.method.wording import quoted
from tracker.models import Membership, Participant, Workspace

# How many names a list to pick from holds.
MOST_OFFERED = 500
_PEOPLE_FIRST = Case(
    When(kind=ParticipantKind.PERSON, then=0), When(kind=ParticipantKind.AGENT, then=1), default=2
)


def list_participants(workspace: Workspace) -> QuerySet[Participant]:
    """People, then agents, then imported names. Each carries `role`, null unless a member."""
    membership = Membership.objects.filter(workspace=workspace, user=OuterRef("user"))
    found = workspace.participants.annotate(role=membership.values("role"))
    return found.order_by(_PEOPLE_FIRST, Lower("name"), "name")


def reachable(workspace: Workspace) -> QuerySet[Participant]:
    """Those who can read an inbox here: not a former member, an imported name or a run."""
    membership = Membership.objects.filter(workspace=workspace, user=OuterRef("user"))
    is_here = Q(user=None) | Q(
        Exists(membership) | Q(user__is_superuser=True), user__is_active=True
    )
    found = list_participants(workspace).filter(is_here).exclude(kind=ParticipantKind.IMPORTED)
    return found.exclude(name=RUN_AUTHOR, kind=ParticipantKind.AGENT)


def members_of(workspace: Workspace) -> list[str]:
    people = reachable(workspace).filter(kind=ParticipantKind.PERSON, user__isnull=False)
    return list(people.values_list("name", flat=True))


def _by_typed_name(among: QuerySet[Participant], typed: Collection[str]) -> dict[str, Participant]:
    """The same spelling wins. Among other spellings, a person comes before an agent."""
    keys = {name: match_key(name) for name in typed}
    namesakes = list(among.filter(match_key__in=keys.values()))
    by_key = {each.match_key: each for each in reversed(namesakes)}
    by_name = {each.name: each for each in namesakes}
    return {name: by_name.get(name, by_key[key]) for name, key in keys.items() if key in by_key}


def spelled(workspace: Workspace, name: str) -> str:
    """As its participant spells it. An agent that has yet to write keeps the name as typed."""
    found = _by_typed_name(list_participants(workspace), [name])
    return found[name].name if found else name


def get_reachable(workspace: Workspace, name: str, field: str) -> Participant:
    if found := _by_typed_name(reachable(workspace), [name]):
        return found[name]
    known = reachable(workspace).values_list("name", flat=True)[:MOST_OFFERED]
    raise InvalidField(
        field, f"No member or agent here is called {quoted(name)}.{nearest(name, list(known))}"
    )


def mentioned_in(workspace: Workspace, text: str) -> tuple[list[str], list[str]]:
    """The participants that `text` mentions, and the mentions that name nobody."""
    mentions = mentions_in(text)
    found = _by_typed_name(reachable(workspace), [name for each in mentions for name in each])
    known, unknown = [], []
    for readings in mentions:
        if match := next((found[name] for name in readings if name in found), None):
            known.append(match.name)
        else:
            unknown.append(readings[-1])
    return list(dict.fromkeys(known)), list(dict.fromkeys(unknown))


def names_by_kind(workspace: Workspace) -> dict[str, list[str]]:
    """For a list to pick from."""
    found = defaultdict(list)
    for kind, name in list_participants(workspace).values_list("kind", "name")[:MOST_OFFERED]:
        found[KIND_TITLES[ParticipantKind(kind)]].append(name)
    return dict(found)


def kinds_of(workspace: Workspace, names: Collection[str]) -> dict[str, str]:
    return dict(workspace.participants.filter(name__in=names).values_list("name", "kind"))


def departed(workspace: Workspace) -> list[str]:
    """People who have left or came in an export, and imported names."""
    gone = Q(role__isnull=True) & ~Q(user__is_superuser=True) & ~Q(kind=ParticipantKind.AGENT)
    found = list_participants(workspace).filter(gone).exclude(name__startswith=PSEUDONYM)
    return list(found.values_list("name", flat=True)[:MOST_OFFERED])
