"""A caller, once a door has worked out who it is."""

from dataclasses import dataclass, replace
from datetime import datetime

from tracker.method.errors import NotAllowed
from tracker.method.policy import LENIENT, STRICT, Policy
from tracker.method.review import Concluder
from tracker.method.roles import Power, Scope
from tracker.models import ApiKey, CredentialKind, User, Workspace


@dataclass(frozen=True)
class Actor:
    workspace: Workspace
    name: str
    power: Power
    policy: Policy
    user: User | None = None
    key: ApiKey | None = None
    # Whether it was given the permission to probe, which also takes the power to write.
    probing_allowed: bool = False
    # The server names a run, so its name isn't checked against the members'.
    is_run: bool = False
    # Only the demo acts in the past.
    at: datetime | None = None

    @classmethod
    def of_command(cls, workspace: Workspace, name: str = "command line") -> "Actor":
        """Whoever can run a command can also open the database, so nothing is withheld."""
        return cls(workspace, name, Power.ADMINISTER, LENIENT, probing_allowed=True)

    @classmethod
    def of_stranger(cls, workspace: Workspace) -> "Actor":
        """Someone with no credential yet, as the log names them."""
        return cls(workspace, "anonymous", Power.READ, LENIENT)

    @classmethod
    def of_person(
        cls, workspace: Workspace, user: User, power: Power, *, may_probe: bool = False
    ) -> "Actor":
        return cls(workspace, user.username, power, STRICT, user=user, probing_allowed=may_probe)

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
    def caller(self) -> object:
        """Who shares a limit: a person, or a key and all that it issued."""
        return self.key.family_id if self.key else self.user

    @property
    def is_person(self) -> bool:
        """Signed in, as opposed to a key, a command or a run, whatever name those give."""
        return self.user is not None and self.key is None and not self.is_run

    @property
    def as_concluder(self) -> Concluder:
        return Concluder(self.name, self.is_person, self.workspace.require_review)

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
        if power == Power.ADMINISTER and self.key and self.key.limited:
            raise NotAllowed("This key was made without admin powers. Ask an admin for another.")
        if power == Power.ADMINISTER:
            who = "a key owned by a workspace admin" if self.key else "a workspace admin"
            raise NotAllowed(f"Only {who} can do this.")
        raise NotAllowed("A viewer can read and comment. Ask a workspace admin for more.")
