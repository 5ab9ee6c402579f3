"""Which moves and edits a hypothesis allows in each status."""

from collections.abc import Collection
from datetime import timedelta
from enum import StrEnum

from tracker.method.errors import Conflict


class Status(StrEnum):
    DRAFT = "draft"
    ACTIVE = "active"
    TESTING = "testing"
    SUPPORTED = "supported"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    REVISED = "revised"


# Archiving is a flag over the status, but it reads as one.
ARCHIVED = "archived"
# What a signal gives as the new status when a conclusion is voided.
VOIDED = "voided"

BEFORE_TESTING = (Status.DRAFT, Status.ACTIVE)
OPEN = (*BEFORE_TESTING, Status.TESTING)
VERDICTS = (Status.SUPPORTED, Status.REFUTED, Status.INCONCLUSIVE)

NEXT_STEPS: dict[str, tuple[Status, ...]] = {
    Status.DRAFT: (Status.ACTIVE,),
    Status.ACTIVE: (Status.TESTING,),
    Status.TESTING: VERDICTS,
}

# What decides whether a test has failed.
CRITERIA = (
    "falsification_criteria",
    "null_hypothesis",
    "experimental_design",
    "significance_level",
)
# Editing one of these while testing moves the goalposts, so it is shown beside the original.
AMENDABLE = ("statement", *CRITERIA, "deadline")
ALWAYS_EDITABLE = ("tags", "channel", "metadata")

# When the heartbeat calls a deadline near, a test neglected and a conclusion recent.
DUE_SOON = timedelta(days=3)
QUIET = timedelta(days=14)
FRESH = timedelta(days=14)


def _closed(status: str) -> str:
    if status == Status.REVISED:
        return "This hypothesis was revised: work on its successor, which its lineage names."
    return (
        f"This hypothesis was concluded as {status}, and a conclusion is permanent. "
        "Revise it to carry the work on, or edit it to fill in an empty outcome."
    )


def check_open(status: str) -> None:
    if status not in OPEN:
        raise Conflict(_closed(status))


def check_not_revised(status: str) -> None:
    if status == Status.REVISED:
        raise Conflict(_closed(status))


def check_not_archived(is_archived: bool, subject: str = "This hypothesis") -> None:
    if is_archived:
        raise Conflict(f"{subject} is archived, which freezes it. Restore it first.")


def check_move(old: str, new: str) -> None:
    check_open(old)
    if new not in NEXT_STEPS[old]:
        raise Conflict(
            f"A hypothesis can't go from {old} to {new}. From {old} it can move to "
            f"{' or '.join(NEXT_STEPS[old])}, or be revised with a new statement and a rationale."
        )


def editable_when_closed(*, has_outcome: bool) -> tuple[str, ...]:
    return ALWAYS_EDITABLE if has_outcome else (*ALWAYS_EDITABLE, "outcome")


def check_edit(status: str, fields: Collection[str], *, has_outcome: bool) -> None:
    if status in OPEN:
        return
    allowed = editable_when_closed(has_outcome=has_outcome)
    if locked := [field for field in fields if field not in allowed]:
        raise Conflict(
            f"Can't change {', '.join(locked)}. {_closed(status)} "
            f"Only {', '.join(allowed)} can still change."
        )


def is_amendment(status: str, fields: Collection[str]) -> bool:
    return status == Status.TESTING and any(field in AMENDABLE for field in fields)


def check_board_open(is_open_for_work: bool) -> None:
    if not is_open_for_work:
        raise Conflict("This investigation has its final verdict. Re-investigate to carry on.")
