"""What a survey finds, and the order in which it is worth reading."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple, Self

from pydantic import BaseModel, Field

from tracker.method import limits
from tracker.method.periods import Period

_SHORTEST_AFTER, _LONGEST = timedelta(minutes=10), timedelta(hours=24)
_SHORTEST_BEFORE = timedelta(hours=6)
# Each further finding of one kind from one source counts for this much of the one before.
_MORE_OF_THE_SAME = 0.8
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_HASH = re.compile(r"\b[0-9a-f]{7,40}\b")
_COMMON = re.compile(
    "the|and|for|with|from|that|this|not|have|what|when|since|before|after|began|lines?|times|utc"
    "|about|than|none|first|last|errors?|return|func|null|true|false|string|const|import|status"
    "|commit|warning|starting|those|sampled"
)


class Window(NamedTuple):
    """A survey compares the time from `since` to `until` with that from `start` to `since`."""

    start: datetime
    since: datetime
    until: datetime

    @classmethod
    def of(
        cls, began: datetime, since: datetime | None, until: datetime | None, now: datetime
    ) -> Self:
        """An investigation that was only just opened still gets some minutes to compare."""
        until = min(until or (since or began) + _LONGEST, now)
        since = since or min(began, until - _SHORTEST_AFTER)
        return cls(since - min(max(until - since, _SHORTEST_BEFORE), _LONGEST), since, until)

    @property
    def period(self) -> Period:
        return Period.between(self.start, self.until)

    def clock(self, moment: float) -> str:
        """A time, with its day only where that is not the day on which it began."""
        when = datetime.fromtimestamp(moment, UTC)
        is_same_day = when.date() == self.since.astimezone(UTC).date()
        return f"{when:%H:%M:%S} UTC" if is_same_day else f"{when:%Y-%m-%d %H:%M:%S} UTC"


class FindingKind(StrEnum):
    NEW = "new"
    SURGE = "surge"
    GONE = "gone"
    RARE = "rare"
    SILENT = "silent"
    SHIFT = "shift"
    CEILING = "ceiling"
    ROWS = "rows"
    COMMIT = "commit"
    # These two say what a source holds, and not what changed.
    TABLE = "table"
    TOOL = "tool"

    @property
    def is_change(self) -> bool:
        return self not in (FindingKind.TABLE, FindingKind.TOOL)


class Finding(BaseModel):
    kind: FindingKind
    text: str
    first_seen: datetime | None = None
    before: float | None = Field(None, description="Its count or its level before `since`.")
    after: float | None = None
    sample: str | None = Field(None, description="A line, some rows, or part of a diff.")
    rank: int = Field(0, description="Its place among the findings of all the sources.")
    names: list[str] = Field(
        [], description="The metric and labels of a series, or a line's files."
    )

    @property
    def as_explanation(self) -> str:
        is_a_change = self.kind in (FindingKind.COMMIT, FindingKind.ROWS)
        return f"{'This change is the cause' if is_a_change else 'It starts here'}: {self.text}"


class Candidate(NamedTuple):
    """A finding with what it takes to rank it."""

    finding: Finding
    weight: float
    # A commit's changed lines.
    changes: Sequence[str] = ()


class Surveyed(NamedTuple):
    """What one source gave."""

    candidates: list[Candidate]
    read: str
    left_out: Sequence[str] = ()


class SourceSurvey(BaseModel):
    name: str
    findings: list[Finding] = []
    could_not_check: str | None = None
    read: str | None = Field(None, description="What was read to find them.")
    left_out: str | None = None


def _words(text: str) -> set[str]:
    return {
        word.lower().removesuffix("s")
        for word in _WORD.findall(text)
        if not _COMMON.fullmatch(word.lower())
    }


def _said(candidate: Candidate) -> str:
    return f"{candidate.finding.text} {candidate.finding.sample or ''}"


def _with_relevance(
    commits: list[Candidate], others: list[Candidate], question: str
) -> list[Candidate]:
    """A commit counts for more when it shares unusual words with what went wrong."""
    trouble = _words(question).union(*(_words(_said(each)) for each in others if each.weight >= 3))
    named = {found[:7] for each in others for found in _HASH.findall(_said(each))}
    own = [_words(" ".join([each.finding.text, *each.changes])) for each in commits]
    seen_in = Counter(word for words in own for word in words)
    weighed = []
    for candidate, words in zip(commits, own, strict=True):
        shared = words & trouble
        relevance = sum(1 / seen_in[word] for word in shared)
        is_named = not named.isdisjoint(
            found[:7] for found in _HASH.findall(candidate.finding.text)[:1]
        )
        if shared:
            lines = [line for line in candidate.changes if _words(line) & shared]
            candidate.finding.sample = "\n".join(line[:160] for line in lines[:4]) or None
        weighed.append(
            candidate._replace(weight=candidate.weight + 2 * math.log1p(relevance) + is_named / 2)
        )
    return weighed


def _in_order(candidates: Iterable[Candidate]) -> list[tuple[float, Finding]]:
    taken: Counter[str] = Counter()
    scored = []
    for candidate in sorted(candidates, key=lambda each: -each.weight):
        scored.append(
            (
                candidate.weight * _MORE_OF_THE_SAME ** taken[candidate.finding.kind],
                candidate.finding,
            )
        )
        taken[candidate.finding.kind] += 1
    return sorted(scored, key=lambda each: -each[0])


def ranked(found: dict[str, Surveyed | str], question: str) -> list[SourceSurvey]:
    """From what each source gave, or why it gave nothing."""
    answers = {name: each for name, each in found.items() if isinstance(each, Surveyed)}
    others = [
        candidate
        for each in answers.values()
        for candidate in each.candidates
        if candidate.finding.kind != "commit"
    ]
    surveys = {
        name: SourceSurvey(name=name, could_not_check=str(each)) for name, each in found.items()
    }
    everything = []
    for name, answer in answers.items():
        commits = [
            candidate
            for candidate in answer.candidates
            if candidate.finding.kind == FindingKind.COMMIT
        ]
        candidates = _with_relevance(commits, others, question) if commits else answer.candidates
        changes = _in_order(
            candidate for candidate in candidates if candidate.finding.kind.is_change
        )
        contents = [
            (0.0, candidate.finding)
            for candidate in candidates
            if not candidate.finding.kind.is_change
        ]
        kept = changes[: limits.FINDINGS] + contents[: limits.FINDINGS]
        lesser = len(candidates) - len(kept)
        left_out = [*answer.left_out, *[f"{lesser:,} lesser findings."] * bool(lesser)]
        surveys[name] = SourceSurvey(
            name=name,
            findings=[finding for _, finding in kept],
            read=answer.read,
            left_out=" ".join(left_out) or None,
        )
        everything += kept
    for rank, (_, finding) in enumerate(sorted(everything, key=lambda each: -each[0]), start=1):
        finding.rank = rank
    return list(surveys.values())
