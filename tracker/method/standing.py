"""Whether an explanation still stands on its board. Ranks and confidences both go by this."""

from enum import Enum, auto
from typing import Protocol

from tracker.method.board_data import Cell
from tracker.method.lifecycle import Status
from tracker.method.ranking import CellRating


class Standing(Enum):
    STANDS = auto()
    RULED_OUT = auto()
    # Archived while open, revised without a verdict, inconclusive or voided.
    WITHDRAWN = auto()


class Claim(Protocol):
    @property
    def is_open(self) -> bool: ...

    @property
    def valid_verdict(self) -> str | None: ...


def is_failure(cell: Cell) -> bool:
    """Only a prediction can fail. A rating given after the fact rules nothing out by itself."""
    return cell["rating"] == CellRating.II and not cell["after_the_fact"]


def standing_of(claim: Claim, *, has_ruling: bool = False, has_failed: bool = False) -> Standing:
    if has_failed or has_ruling or claim.valid_verdict == Status.REFUTED:
        return Standing.RULED_OUT
    is_candidate = claim.is_open or claim.valid_verdict == Status.SUPPORTED
    return Standing.STANDS if is_candidate else Standing.WITHDRAWN
