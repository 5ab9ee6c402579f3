"""The commits on a clone's branch, each dated by when it reached that branch."""

import math
import re
from datetime import UTC, datetime

from tracker.investigator.sources.base import Measured
from tracker.investigator.sources.git_clone import MOST_COMMITS, Clone, Commit
from tracker.method import limits
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.findings import Candidate, Finding, FindingKind, Surveyed, Window
from tracker.method.periods import Period, in_utc
from tracker.method.probes import LookQuery, Query
from tracker.models import Source

_HASHES = re.compile(r"(?:[0-9a-f]{7,64}(?:[\s,]+|$)){1,10}")
_EXCERPT_COMMITS, _SURVEYED_COMMITS, _FILES_NAMED = 5, 100, 6
# A commit can take some days to be released.
_RECENT_SECONDS = 7 * 86_400
_FETCH_SLACK_SECONDS = 300


def _title(commit: Commit) -> str:
    return f"{in_utc(commit.committed_at)} {commit.hash[:8]} {commit.subject}"


def _files(clone: Clone, commit: Commit) -> str:
    files = clone.files_of(commit.hash)
    more = f", and {len(files) - _FILES_NAMED:,} more" * (len(files) > _FILES_NAMED)
    return ", ".join(files[:_FILES_NAMED]) + more


def _within(
    clone: Clone, commits: list[Commit], period: Period
) -> tuple[list[Commit], list[Commit]]:
    """Those in the period, and older ones that the clone got later and so may have come in it."""
    # Dates are compared here: git's own --since stops at the first commit that is out of order.
    arrivals = clone.arrivals(period.start) if math.isfinite(period.start) else {}
    within, unclear = [], []
    for commit in commits:
        arrival = arrivals.get(commit.hash)
        if period.holds(commit.committed_at) or (arrival and period.holds(arrival.by)):
            within.append(commit)
        elif arrival and clone.fetched_at and max(commit.committed_at, arrival.after) < period.end:
            unclear.append(commit)
    return within, unclear


def _require_proof_of_zero(clone: Clone, period: Period, unclear: list[Commit]) -> None:
    needed = min(period.end, datetime.now(UTC).timestamp()) - _FETCH_SLACK_SECONDS
    if clone.fetched_at and clone.fetched_at < needed and period.has_a_limit:
        raise CouldNotCheck(
            f"the clone was last fetched {in_utc(clone.fetched_at)}, before the period's end. "
            "Fetch it, or end the period there."
        )
    if unclear:
        raise CouldNotCheck(
            f"{unclear[0].hash[:8]} is dated before the period and was fetched after it, "
            "so it may have reached the branch in it."
        )


def measure(source: Source, query: Query, deadline: Deadline) -> Measured:
    clone = Clone(source, deadline)
    commits = clone.commits(query.query, exclude=query.exclude)
    if not (commits or (query.exclude and clone.commits(query.query, most=1))):
        raise CouldNotCheck("there is no data: no commit has ever touched that path.")
    is_shallow = clone.lines("rev-parse", "--is-shallow-repository") == ["true"]
    reaches_back = commits and commits[-1].committed_at < query.period.start
    if (is_shallow or len(commits) == MOST_COMMITS) and not reaches_back:
        raise CouldNotCheck("the history at hand doesn't reach back to the start of the period.")
    within, unclear = _within(clone, commits, query.period)
    if not within:
        _require_proof_of_zero(clone, query.period, unclear)
    heading = f"{len(within):,} of its {len(commits):,} commits are in the period."
    shown = map(_title, within[:_EXCERPT_COMMITS])
    return len(within), "\n".join([f"{heading} {clone.freshness()}", *shown])


def _diffs(clone: Clone, hashes: list[str]) -> list[str]:
    lines = []
    for name in hashes:
        # Other branches and stashes are not part of the source.
        if not clone.reaches(f"{name}^{{commit}}", clone.branch):
            lines.append(f"{name} is not a commit on this branch.")
            continue
        [seconds, subject] = clone.lines("show", "--no-patch", "--format=%ct%n%H %s", name, "--")
        commit = Commit(float(seconds), *subject.split(" ", 1))
        room = limits.LOOK_CHARS // len(hashes) - 200
        diff = "\n".join(clone.diff_of(commit.hash, 4 * room))
        lines += [_title(commit), diff if len(diff) <= room else f"{diff[:room]}… (cut short)", ""]
    return lines


def look(source: Source, query: LookQuery, deadline: Deadline) -> list[str]:
    clone, text = Clone(source, deadline), query.query.strip()
    if _HASHES.fullmatch(text):
        return _diffs(clone, re.findall(r"\w+", text))
    if text.startswith("search "):
        commits = clone.search(text.removeprefix("search ").strip(), 10 * limits.LOOK_ROWS)
    else:
        commits = clone.commits(text, exclude=query.exclude)
    within, _ = _within(clone, commits, query.period)
    return [
        f"Commits: {len(within):,}, latest first. {clone.freshness()}",
        *(f"{_title(each)} [{_files(clone, each)}]" for each in within[: limits.LOOK_ROWS]),
    ]


def survey(source: Source, window: Window, deadline: Deadline) -> Surveyed:
    clone, since = Clone(source, deadline), window.since.timestamp()
    recent = Period(since - _RECENT_SECONDS, window.until.timestamp())
    commits, _ = _within(clone, clone.commits("."), recent)
    commits.sort(key=lambda each: (each.committed_at > since, abs(since - each.committed_at)))
    found = []
    for commit in commits[:_SURVEYED_COMMITS]:
        finding = Finding(
            kind=FindingKind.COMMIT,
            text=f"Commit {commit.hash[:8]} at {window.clock(commit.committed_at)}: "
            f"{commit.subject} [{_files(clone, commit)}]",
            first_seen=datetime.fromtimestamp(commit.committed_at, UTC),
        )
        diff = clone.diff_of(commit.hash, 2**14)
        changes = [line for line in diff if line[0] in "+-" and not line.startswith("+++ ")]
        age = since - commit.committed_at
        found.append(Candidate(finding, 1.5 + (age >= 0) / (1 + abs(age) / 86_400), changes))
    older = len(commits) - len(found)
    read = f"{len(found):,} commits, from a week before it began. {clone.freshness()}"
    return Surveyed(found, read, [f"{older:,} more commits."] * bool(older))


def describe(source: Source, deadline: Deadline) -> list[str]:
    clone = Clone(source, deadline)
    top = clone.lines("ls-tree", "--name-only", clone.branch)
    latest = map(_title, clone.commits(".", most=10))
    return [clone.freshness(), f"Top level: {', '.join(top)}", "Latest:", *latest]
