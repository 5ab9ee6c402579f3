"""Whose name a caller may write under."""

from collections.abc import Callable
from typing import NamedTuple

from tracker.access.actor import Actor
from tracker.method.errors import NotAllowed, Refusal
from tracker.method.names import match_key
from tracker.models.direct import fetch

_NAMESAKES = """
    SELECT p.name, p.kind, p.user_id, k.id IS NOT NULL FROM tracker_participant p
    LEFT JOIN tracker_participant_keys k ON k.participant_id = p.id AND k.apikey_id = %s
    WHERE p.workspace_id = %s AND p.match_key = %s
"""


class Namesake(NamedTuple):
    """A participant whose name reads the same as the actor's."""

    name: str
    kind: str
    # Kept after they leave, so that their name stays theirs.
    user_id: int | None
    has_used_key: bool


def namesakes_of(actor: Actor) -> list[Namesake]:
    key_id = actor.key.id if actor.key else None
    rows = fetch(_NAMESAKES, key_id, actor.workspace.pk, match_key(actor.name))
    return [Namesake(*row) for row in rows]


def check_name(
    actor: Actor, namesakes: list[Namesake], refusal: Callable[[str], Refusal] = NotAllowed
) -> None:
    """A key may claim any name but that of a member, past or present, who doesn't own it."""
    if actor.key is None or actor.is_run:
        return
    if any(each.user_id not in (None, actor.key.owner_id) for each in namesakes):
        raise refusal(
            f"{actor.name} is a member of this workspace, or was, and doesn't own this key. "
            "Act under a name of your own."
        )
