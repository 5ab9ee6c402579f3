"""What each kind of caller may do."""

from enum import IntEnum, StrEnum


class Power(IntEnum):
    """Each power includes the ones before it."""

    READ = 1
    COMMENT = 2
    WRITE = 3
    ADMINISTER = 4


class Role(StrEnum):
    VIEWER = "viewer"
    MEMBER = "member"
    ADMIN = "admin"

    @property
    def power(self) -> Power:
        return _POWERS[self]


class Scope(StrEnum):
    READ = "read"
    WRITE = "write"


_POWERS = {Role.VIEWER: Power.COMMENT, Role.MEMBER: Power.WRITE, Role.ADMIN: Power.ADMINISTER}


def power_of_key(scope: Scope, owner_role: Role | None, *, limited: bool = False) -> Power:
    """A key never outranks its owner, and one without an owner never administers."""
    if scope == Scope.READ:
        return Power.READ
    power = owner_role.power if owner_role else Power.WRITE
    return min(power, Power.WRITE) if limited else power
