"""The names that people, agents and imported files write under."""

import hashlib
import unicodedata
from enum import StrEnum

# The name that the built-in investigator writes under.
RUN_AUTHOR = "investigator"
# With a number after it, it stands for someone whose name was redacted.
PSEUDONYM = "former-member-"


class ParticipantKind(StrEnum):
    """A name only ever moves down this list: a member may take over an imported name."""

    IMPORTED = "imported"
    AGENT = "agent"
    PERSON = "person"

    def outranks(self, other: str) -> bool:
        kinds = list(ParticipantKind)
        return kinds.index(self) > kinds.index(ParticipantKind(other))


KIND_TITLES = {
    ParticipantKind.PERSON: "People",
    ParticipantKind.AGENT: "Agents",
    ParticipantKind.IMPORTED: "Imported names",
}


def kind_of_author(*, is_own_account: bool, is_imported: bool) -> ParticipantKind:
    if is_own_account:
        return ParticipantKind.PERSON
    return ParticipantKind.IMPORTED if is_imported else ParticipantKind.AGENT


def match_key(name: str) -> str:
    """Equal for names that a reader would take for the same. Hashed, as folding can lengthen."""
    normal = unicodedata.normalize("NFKC", name).casefold()
    visible = "".join(char for char in normal if unicodedata.category(char) != "Cf").strip()
    return hashlib.sha256(visible.encode()).hexdigest()[:32]
