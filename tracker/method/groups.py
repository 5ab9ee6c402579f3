"""From a person's groups at the sign-on provider to their roles here."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from tracker.method.roles import Role

# A group's name may hold commas and equals signs, as a directory's do.
_GRANT = re.compile(r"\s*(.+?)\s*=\s*([\w-]+):(\w+)\s*(?:,|$)")


class Grant(NamedTuple):
    group: str
    workspace: str
    role: Role


def read_grants(text: str) -> list[Grant]:
    """From `group=workspace:role`, separated by commas."""
    if _GRANT.sub("", text).strip():
        raise ValueError
    return [
        Grant(group, slug.lower(), Role(role.lower())) for group, slug, role in _GRANT.findall(text)
    ]


def roles_from(groups: Collection[str], grants: Iterable[Grant]) -> dict[str, Role]:
    """By workspace. Of several, the highest counts."""
    lowest_first = sorted(grants, key=lambda grant: grant.role.power)
    return {grant.workspace: grant.role for grant in lowest_first if grant.group in groups}
