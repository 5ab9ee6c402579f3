"""Gentle warnings that go with a write. None of them refuses anything."""

import difflib
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from pydantic import BaseModel

from tracker.method.confidence import CAP, FLOOR, NEAR_CERTAIN, EvidenceType, percent, rounded

LARGE_STEP = 0.15
# Two pieces of evidence are alike when their strengths are this close.
LIKE_STRENGTH = 0.1
_UNKNOWN_FIELDS_NAMED = 20


class Notice(BaseModel, frozen=True):
    code: str
    message: str


class StepSize(NamedTuple):
    size: float
    strength: float


def compound_statement(statement: str) -> list[Notice]:
    # "Between 2 and 3" is a range, not two claims.
    claim = re.sub(r"\bbetween\s+(\S+\s+){1,3}?and\b", "", statement, flags=re.IGNORECASE)
    joiner = re.search(r"\s(and|or|and/or)\s(?!(more|less|fewer)\b)", claim, re.IGNORECASE)
    if not joiner:
        return []
    message = (
        f'The statement joins claims with "{joiner[1].lower()}". If one could be true without '
        "the other, split it."
    )
    return [Notice(code="compound_statement", message=message)]


def no_criteria(criteria: str | None) -> list[Notice]:
    if criteria:
        return []
    message = "No falsification criteria yet. Say what would prove this wrong before you look."
    return [Notice(code="no_criteria", message=message)]


def no_rival(has_rival: bool) -> list[Notice]:
    if has_rival:
        return []
    message = "No rival yet. Name one other explanation that would fit the same facts."
    return [Notice(code="no_rival", message=message)]


def near_certain(confidence: float, searched: bool) -> list[Notice]:
    if searched or rounded(confidence) < NEAR_CERTAIN:
        return []
    message = (
        f"{percent(confidence)} is near certain, with no search for the opposite on record. "
        "Say what you checked."
    )
    return [Notice(code="near_certain_without_search", message=message)]


def large_step(old: float, new: float) -> list[Notice]:
    if rounded(abs(new - old)) <= LARGE_STEP:
        return []
    message = (
        f"{percent(old)} to {percent(new)} is a large step. "
        f"One finding is rarely worth more than {LARGE_STEP * 100:.0f} points."
    )
    return [Notice(code="large_step", message=message)]


def lopsided_step(up: StepSize, steps_down: list[StepSize]) -> list[Notice]:
    alike = [
        down.size
        for down in steps_down
        if rounded(abs(down.strength - up.strength)) <= LIKE_STRENGTH
    ]
    if not alike or rounded(up.size - max(alike)) <= 0:
        return []
    message = (
        f"This moved confidence up {up.size * 100:.0f} points, while contradicting evidence of "
        f"like strength moved it down {max(alike) * 100:.0f}. Weigh both sides alike."
    )
    return [Notice(code="lopsided_step", message=message)]


def rise_on_contradiction(evidence_type: str, old: float, new: float) -> list[Notice]:
    if evidence_type != EvidenceType.CONTRADICTING or new <= max(old, FLOOR):
        return []
    message = (
        f"Confidence rose from {percent(old)} to {percent(new)} on contradicting evidence. "
        "This may be confirmation bias."
    )
    return [Notice(code="confidence_contradiction_warning", message=message)]


def fall_on_support(evidence_type: str, old: float, new: float) -> list[Notice]:
    if evidence_type != EvidenceType.SUPPORTING or new >= min(old, CAP):
        return []
    message = (
        f"Confidence fell from {percent(old)} to {percent(new)} on supporting evidence. "
        "Check its type and its number: a likelihood ratio below 1 tells against the claim."
    )
    return [Notice(code="fall_on_support", message=message)]


def nearest(name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name[:100].lower(), known, n=1, cutoff=0.55)
    return f" Did you mean {close[0]}?" if close else ""


def unknown_fields(sent: Any, known: Collection[str]) -> list[Notice]:
    unknown = [name for name in sent if name not in known] if isinstance(sent, dict) else []
    messages = [
        f"{name[:100]!r} is not a field here and was ignored.{nearest(name, known)}"
        for name in unknown[:_UNKNOWN_FIELDS_NAMED]
    ]
    if more := len(unknown) - len(messages):
        messages.append(f"{more} more fields were not recognised.")
    return [Notice(code="unknown_field", message=message) for message in messages]
