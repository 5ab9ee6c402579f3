"""Why a verdict should not be taken at its word. Every copy of the verdict says so."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from tracker.method.review import ReviewStatus

WAIT_FOR_DOUBT = "that verdict is in doubt, so build nothing on it until it is settled."


class Distrust(StrEnum):
    """The gravest first."""

    VOIDED = "voided"
    DISPUTED = "disputed"
    RETRACTED_EVIDENCE = "retracted_evidence"


_OWN = {
    Distrust.VOIDED: "This verdict was voided.",
    Distrust.DISPUTED: "This verdict is disputed.",
    Distrust.RETRACTED_EVIDENCE: "This verdict leaned on evidence that was later retracted.",
}
_INHERITED = {
    Distrust.VOIDED: "This rests on a verdict that was voided.",
    Distrust.DISPUTED: "This rests on a verdict that is disputed.",
    Distrust.RETRACTED_EVIDENCE: "This rests on a verdict whose evidence was later retracted.",
}


def gravest(reasons: Iterable[str | None]) -> Distrust | None:
    given = set(reasons)
    return next((each for each in Distrust if each in given), None)


def _own(row: Any, leans_on_retracted: bool) -> Distrust | None:
    if row.voided_at:
        return Distrust.VOIDED
    if row.review_status == ReviewStatus.DISPUTED:
        return Distrust.DISPUTED
    return Distrust.RETRACTED_EVIDENCE if leans_on_retracted else None


def of_hypothesis(row: Any) -> Distrust | None:
    """By its own columns, leaving aside what it rests on."""
    return _own(row, row.leans_on_retracted) if row.verdict else None


def of_investigation(row: Any) -> Distrust | None:
    verdict = row.final_verdict or row.provisional_verdict
    return _own(row, verdict["leans_on_retracted"]) if verdict else None


def in_words(distrust: str, own: str | None) -> str:
    return (_OWN if distrust == own else _INHERITED)[Distrust(distrust)]
