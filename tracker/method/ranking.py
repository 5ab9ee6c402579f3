"""Reading a board of explanations against checks: who leads, and what to look at next."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from enum import StrEnum
from typing import TypeVar

from tracker.method.confidence import EvidenceType, rounded

Id = TypeVar("Id", bound=Hashable)
Key = TypeVar("Key", bound=Hashable)

OTHER = "other"
COULD_NOT_CHECK = "could not check"


class CellRating(StrEnum):
    CC = "CC"
    C = "C"
    N = "N"
    I = "I"  # noqa: E741 (the method's own name for "inconsistent")
    II = "II"
    NA = "NA"


class Level(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


_LEVELS: dict[str, float] = {Level.LOW: 1 / math.sqrt(2), Level.MEDIUM: 1, Level.HIGH: math.sqrt(2)}
COSTS: dict[str, int] = {CellRating.I: 1, CellRating.II: 2}
# NA is missing on purpose: it is no evidence at all.
EVIDENCE_TYPES: dict[str, EvidenceType] = {
    CellRating.CC: EvidenceType.SUPPORTING,
    CellRating.C: EvidenceType.SUPPORTING,
    CellRating.N: EvidenceType.NEUTRAL,
    CellRating.I: EvidenceType.CONTRADICTING,
    CellRating.II: EvidenceType.CONTRADICTING,
}


RATING_WORDS: dict[str, str] = {
    CellRating.C: "Fits",
    CellRating.CC: "Fits well",
    CellRating.N: "Neutral",
    CellRating.I: "Against",
    CellRating.II: "Strongly against",
    CellRating.NA: "Doesn’t apply",
}


def rating_in_words(rating: str, *, after_the_fact: bool) -> str:
    if after_the_fact:
        return RATING_WORDS[rating]
    return "Failed" if rating == CellRating.II else "Held"


def outcome_in_words(outcome: str) -> str:
    return "None of these" if outcome == OTHER else outcome


def weight(credibility: str, relevance: str) -> float:
    return _LEVELS[credibility] * _LEVELS[relevance]


def risks_something(allowed: Collection[str], outcomes: Collection[str]) -> bool:
    return 0 < len(allowed) < len(outcomes)


def ranks(scores: Mapping[Id, float]) -> dict[Id, int]:
    """The least inconsistent is first. Equal scores share a rank, as in a race."""
    even = {name: rounded(score) for name, score in scores.items()}
    return {name: 1 + sum(s < score for s in even.values()) for name, score in even.items()}


def leaders(scores: Mapping[Id, float]) -> set[Id]:
    least = rounded(min(scores.values(), default=0))
    return {name for name, score in scores.items() if rounded(score) == least}


def _information(
    chances: Sequence[float], allowed: Sequence[Collection[str]], outcomes: Sequence[str]
) -> float:
    """Bits that the outcome is expected to give about which case holds.

    Each case is taken to spread evenly over the outcomes it allows, or over all if it is silent.
    """
    total = sum(chances)
    cases = [(p / total, each or outcomes) for p, each in zip(chances, allowed, strict=True)]
    overall = [sum(p / len(each) for p, each in cases if outcome in each) for outcome in outcomes]
    uncertainty = -sum(p * math.log2(p) for p in overall if p)
    return uncertainty - sum(p * math.log2(len(each)) for p, each in cases)


def expected_gain(
    standing: Mapping[Id, float],
    something_else: float | None,
    predictions: Mapping[Id, Collection[str]],
    outcomes: Sequence[str],
) -> float:
    """Where several may be true there is no `something_else`, and each is its own question."""
    if not (outcomes and standing):
        return 0
    allowed = [predictions.get(name, ()) for name in standing]
    if something_else is not None:
        return rounded(_information([*standing.values(), something_else], [*allowed, ()], outcomes))
    return rounded(
        sum(
            _information([p, 1 - p], [each, ()], outcomes)
            for p, each in zip(standing.values(), allowed, strict=True)
        )
    )


def never_differ(views: Mapping[Id, Mapping[Key, object]]) -> list[tuple[Id, Id]]:
    """Pairs that share at least one check, and have the same prediction or rating on each."""
    names = list(views)
    return [
        (one, other)
        for index, one in enumerate(names)
        for other in names[index + 1 :]
        if (shared := views[one].keys() & views[other].keys())
        and all(views[one][check] == views[other][check] for check in shared)
    ]
