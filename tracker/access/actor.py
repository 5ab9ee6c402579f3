"""A caller, once a door has worked out who it is."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from tracker.method.errors import NotAllowed, Refusal
from tracker.method.gate import GateMode
from tracker.method.roles import Power, Scope
from tracker.models import ApiKey, CredentialKind, User, Workspace
from tracker.models.direct import fetch

_MEMBERS = """
    SELECT u.id, u.username FROM tracker_membership m JOIN tracker_user u ON u.id = m.user_id
    WHERE m.workspace_id = %s
"""


def _folded(name: str) -> str:
    """A name with everything removed that a reader would not see as a difference."""
    normal = unicodedata.normalize("NFKC", name).casefold()
    return "".join(char for char in normal if unicodedata.category(char) != "Cf").strip()


@dataclass(frozen=True)
class Actor:
    workspace: Workspace
    name: str
    power: Power
    user: User | None = None
    key: ApiKey | None = None
    # Whether it was given the permission to probe, which also takes the power to write.
    probing_allowed: bool = False
    # A run is named by the server, so its name is no claim.
    is_run: bool = False
    # Only the demo acts in the past.
    at: datetime | None = None

    @classmethod
    def of_command(cls, workspace: Workspace, name: str = "command line") -> "Actor":
        """Whoever can run a command can also open the database, so nothing is withheld."""
        return cls(workspace, name, Power.ADMINISTER, probing_allowed=True)

    @classmethod
    def of_stranger(cls, workspace: Workspace) -> "Actor":
        """Someone with no credential yet, as the log names them."""
        return cls(workspace, "anonymous", Power.READ)

    def named(self, name: str | None) -> "Actor":
        return replace(self, name=name) if name else self

    @property
    def credential(self) -> tuple[CredentialKind, str | None]:
        if self.user:
            return CredentialKind.USER, self.user.username
        if self.key:
            return CredentialKind.KEY, self.key.prefix
        return CredentialKind.COMMAND if self.can_write else CredentialKind.ANONYMOUS, None

    @property
    def in_browser(self) -> bool:
        return self.user is not None

    @property
    def bound_by_gate(self) -> bool:
        return self.in_browser or self.workspace.gate_mode == GateMode.ENFORCED

    @property
    def can_write(self) -> bool:
        return self.power >= Power.WRITE

    @property
    def is_admin(self) -> bool:
        return self.power >= Power.ADMINISTER

    @property
    def can_probe(self) -> bool:
        return self.probing_allowed and self.can_write

    def require_probing(self) -> None:
        self.require(Power.WRITE)
        if not self.can_probe:
            how = (
                "Ask a workspace admin." if self.user or self.key else "Start mcp with --can-probe."
            )
            raise NotAllowed(f"Writing and running probes is a permission of its own. {how}")

    def require(self, power: Power) -> None:
        if self.power >= power:
            return
        if self.key and self.key.scope == Scope.READ:
            raise NotAllowed("This key is read-only. Ask a workspace admin for a write key.")
        if power == Power.ADMINISTER:
            who = "a key owned by a workspace admin" if self.key else "a workspace admin"
            raise NotAllowed(f"Only {who} can do this.")
        raise NotAllowed("A viewer can read and comment. Ask a workspace admin for more.")

    def check_name(self, refusal: Callable[[str], Refusal] = NotAllowed) -> None:
        """A key may claim any name but that of a member who doesn't own it."""
        if self.key is None or self.is_run:
            return
        claimed = _folded(self.name)
        for user_id, username in fetch(_MEMBERS, self.workspace.pk):
            if user_id != self.key.owner_id and _folded(username) == claimed:
                raise refusal(
                    f"{self.name} is a member of this workspace and doesn't own this key. "
                    "Act under a name of your own."
                )
