"""What a folder holds: for each file, how it writes the time, and how much of it is dated."""

from collections import Counter

from tracker.logfiles.clock import Clock
from tracker.logfiles.files import Folder, LogFile, blocks_of, list_files
from tracker.logfiles.moments import NO_TIME, Undated
from tracker.logfiles.scan import SHOWN_CHARS
from tracker.logfiles.text import as_seen
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.periods import Period

_FILES = 40


def _times_in(folder: Folder, file: LogFile, deadline: Deadline) -> list[str]:
    """From its first and last blocks."""
    blocks = blocks_of(file, deadline)
    if not (first := next(blocks, None)):
        return ["It is empty."]
    lines = first.lines
    for last in blocks:
        lines = first.lines + last.lines
    clock = Clock(folder.times, file.modified_at, Period.between(None, None), first.lines)
    moments: list[float] = []
    failures: Counter[str] = Counter()
    current: float | Undated = NO_TIME
    for line in filter(str.strip, lines):
        if isinstance(current := clock.time_of(line) or current, Undated):
            failures[current] += 1
        else:
            moments.append(current)
    told = []
    if moments:
        share = len(moments) * 100 // (len(moments) + failures.total())
        told.append(
            f"Times: {', '.join(clock.found)}, from {Period(min(moments), max(moments))}. "
            f"{share}% of {'lines' if lines is first.lines else 'its first and last lines'} "
            f"are dated.{' With no zone, they are read as UTC.' * clock.calendar.assumed_utc}"
        )
    told += [f"{count:,} lines have {why}." for why, count in failures.most_common(1)]
    return [*told, f"It begins: {as_seen(first.lines[0])[:SHOWN_CHARS]}"]


def describe_files(folder: Folder, deadline: Deadline) -> list[str]:
    listing = list_files(folder, None, deadline)
    lines = [f"Files: {len(listing.chosen):,}."]
    lines += [f"{link} is a link out of the folder, and is not read." for link in listing.links_out]
    for file in sorted(listing.chosen, key=lambda each: -each.modified_at)[:_FILES]:
        try:
            told = _times_in(folder, file, deadline)
        except CouldNotCheck as failure:
            told = [f"It can't be read: {failure.reason}"]
        lines += [f"{file.name}, {file.size:,} bytes", *(f"  {each}" for each in told)]
    return lines
