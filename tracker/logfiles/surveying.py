"""What changed in a folder of logs: patterns that are new, surging, gone or rare."""

import math
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise

from tracker.logfiles.census import Census, Occurrences
from tracker.logfiles.clock import TIME_FIELDS
from tracker.logfiles.files import Folder, list_files
from tracker.logfiles.patterns import LEVEL_FIELDS, ORIGIN_FIELDS, LinePattern, Severity
from tracker.logfiles.text import MESSAGE_FIELDS, as_seen, fields_of
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.findings import Candidate, Finding, FindingKind, Surveyed, Window
from tracker.method.periods import Period

_NOT_A_PLACE = {*TIME_FIELDS, *LEVEL_FIELDS, *ORIGIN_FIELDS, *MESSAGE_FIELDS, "status"}
_FILES_NAMED = 10
_SAMPLE_CHARS = 500
_SURGE, _RARE = 3, 3
# Silence means something once this many lines were due.
_DUE = 5
_NOUNS = {Severity.ORDINARY: "line", Severity.WARNING: "warning", Severity.ERROR: "error"}


def _values_in(lines: list[str]) -> Counter[tuple[str, str]]:
    return Counter(pair for line in lines for pair in fields_of(line).items())


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


class Comparison:
    """Trouble starts before anyone is told, so the first half of the time before is the usual."""

    def __init__(self, census: Census, window: Window) -> None:
        self.census, self.window = census, window
        self.recorded = Period.around(span for span, _ in census.files.values())
        self.since = min(census.since, self.recorded.end)
        self.usual = Period(self.recorded.start, (self.recorded.start + self.since) / 2)
        self.usual_values = _values_in(census.everything.lines)

    def _where(self, seen: Occurrences) -> str:
        """The values that nearly all its lines have, and most lines don't."""
        lines, everything = seen.sample.lines, len(self.census.everything.lines)
        places = [
            (count / len(lines) - self.usual_values[name, value] / everything, name, value, count)
            for (name, value), count in _values_in(lines).items()
            if count >= max(3, 0.8 * len(lines)) and name not in _NOT_A_PLACE and len(value) <= 60
        ]
        told = [
            f"{'all' if count == len(lines) else 'most'} have {name}={value}"
            for lift, name, value, count in sorted(places, reverse=True)[:3]
            if lift >= 0.2
        ]
        return f" Of those sampled, {', '.join(told)}." if told else ""

    def _candidate(
        self, kind: FindingKind, seen: Occurrences, text: str, at: float, weight: float
    ) -> Candidate:
        finding = Finding(
            kind=kind,
            text=text,
            first_seen=datetime.fromtimestamp(at, UTC),
            before=seen.before,
            after=seen.after,
            sample=as_seen(seen.first_line)[:_SAMPLE_CHARS],
            names=[name for name, _ in seen.by_file.most_common(_FILES_NAMED)],
        )
        return Candidate(finding, weight)

    def _surge(self, seen: Occurrences) -> tuple[float, float, float] | None:
        """When it began, and its rates a minute before and since."""
        seconds = self.census.slice_seconds
        middle, last = int(self.usual.end // seconds), int(self.recorded.end // seconds)
        usual_slices = middle - int(self.usual.start // seconds)
        if usual_slices < 1:
            return None
        usual = sum(n for at, n in seen.by_slice.items() if at < middle) / usual_slices
        # The start from which the count most exceeds twice the usual.
        excess, best, onset = 0.0, 0.0, last
        for at in range(last, middle - 1, -1):
            if (excess := excess + seen.by_slice[at] - 2 * usual) > best:
                best, onset = excess, at
        end = max(seen.by_slice)
        count, slices = (
            sum(seen.by_slice[at] for at in range(onset, end + 1)),
            max(1, end - onset + 1),
        )
        due = usual * slices
        if not best or count < max(_SURGE * due, due + 5 * math.sqrt(due + 1)):
            return None
        return onset * seconds, usual * 60 / seconds, count / slices * 60 / seconds

    def _has_stopped(self, span: Period, lines: int) -> bool:
        usual_gap = max(span.seconds, self.usual.seconds) / lines
        quiet = self.recorded.end - span.end
        return lines >= _DUE and span.end > self.usual.end and quiet > max(_DUE * usual_gap, 60)

    def of_pattern(self, pattern: LinePattern, seen: Occurrences) -> Candidate | None:
        clock, total, level = self.window.clock, seen.before + seen.after, pattern.severity
        what = f"{_NOUNS[level]} from {pattern.origin}: “{pattern}”"
        is_recent = seen.first > self.usual.end and self.usual.seconds > 0
        # One that recurs says more, and so does one that came before the rest.
        weight = 3 + 1.5 * level + min(1, math.log10(total) / 2) + (seen.first < self.since) / 2
        if is_recent and (seen.after or total > _RARE):
            text = f"New {what}, {_times(total)} from {clock(seen.first)}.{self._where(seen)}"
            if (began := self.census.files[seen.file][0].start) > self.usual.end:
                text += f" {seen.file} has no line before {clock(began)}, so it may only seem new."
                weight -= 2 * (level == Severity.ORDINARY)
            return self._candidate(FindingKind.NEW, seen, text, seen.first, weight)
        if total > _RARE and (surge := self._surge(seen)):
            onset, usual, now = surge
            text = (
                f"Surging {what}, from {usual:.3g} to {now:.3g} a minute at {clock(onset)}."
                + self._where(seen)
            )
            return self._candidate(FindingKind.SURGE, seen, text, onset, weight - 0.5)
        # A whole file's silence is one finding, and not one for each of its patterns.
        is_file_silent = self._has_stopped(*self.census.files[seen.file])
        if self._has_stopped(Period(seen.first, seen.last), total) and not is_file_silent:
            text = f"No more of this {what}. It came {_times(total)}, last at {clock(seen.last)}."
            return self._candidate(FindingKind.GONE, seen, text, seen.last, 3 + min(1, total / 100))
        if total <= _RARE or (level and (total <= 10 * _RARE or not self.usual.seconds > 0)):
            text = f"Rare {what}, {_times(total)} from {clock(seen.first)}."
            text = text if total <= 10 * _RARE else f"Frequent {text.removeprefix('Rare ')}"
            return self._candidate(
                FindingKind.RARE, seen, text, seen.first, 2 + level + is_recent * 1.5
            )
        return None

    def _pause_in(self, name: str) -> Period | None:
        """The longest, in a log that otherwise has lines nearly all the time."""
        slices, seconds = sorted(self.census.slices_with_lines[name]), self.census.slice_seconds
        empty, last = max(((b - a - 1, a) for a, b in pairwise(slices)), default=(0, 0))
        is_steady = len(slices) >= max(2 * _DUE, 0.8 * (slices[-1] - slices[0] + 1 - empty))
        pause = Period((last + 1) * seconds, (last + 1 + empty) * seconds)
        return pause if is_steady and empty >= _DUE and pause.end > self.usual.end else None

    def silent_files(self) -> Iterator[Candidate]:
        clock = self.window.clock
        for name, (span, lines) in self.census.files.items():
            # With every log quiet since before the trouble, there is none to compare it with.
            has_ended = self.recorded.end < self.census.since
            quiet = self.window.period.end - self.recorded.end if has_ended else 0
            are_all_quiet = lines >= _DUE and quiet > _DUE * max(60, span.seconds / lines)
            if are_all_quiet or self._has_stopped(span, lines):
                text, at = f"{name} fell silent after {clock(span.end)}.", span.end
                counts = {"before": lines, "after": 0}
            elif pause := self._pause_in(name):
                text = f"{name} was silent from about {clock(pause.start)} to {clock(pause.end)}."
                at, counts = pause.start, {}
            else:
                continue
            told = {"kind": FindingKind.SILENT, "text": text, "first_seen": at, **counts}
            yield Candidate(Finding.model_validate({**told, "names": [name]}), 6.5)


def survey_files(folder: Folder, window: Window, deadline: Deadline) -> Surveyed:
    listing, census = list_files(folder, None, deadline), Census(folder, window)
    left_out = [f"{link} is a link out of the folder." for link in listing.links_out]
    unread = set()
    # The latest first, in case time runs out. One last written before the window has nothing in it.
    for file in sorted(listing.chosen, key=lambda each: -each.modified_at):
        try:
            if file.modified_at >= window.period.start:
                census.read(file, deadline)
        except CouldNotCheck as failure:
            unread.add(file.family)
            left_out.append(failure.reason if deadline.left else f"Time ran out on {file.name}.")
    left_out += [f"{name} has lines with {why}." for name, why in census.undated.items()]
    if len(left_out) > 5:
        left_out[5:] = [f"{len(left_out) - 5:,} more files were not read in full."]
    if not census.files:
        raise CouldNotCheck(" ".join([f"there is no data from {window.period}.", *left_out]))
    comparison = Comparison(census, window)
    found = [*filter(None, (comparison.of_pattern(*each) for each in census.patterns.items()))]
    found += comparison.silent_files()
    if unread:
        # What wasn't read to its end would seem to have stopped.
        found = [each for each in found if each.finding.kind not in ("gone", "silent")]
    if census.forgotten:
        left_out.append(
            f"{census.forgotten:,} rare patterns, so an ordinary one may only seem new."
        )
    if not comparison.usual.seconds > 0:
        left_out.append("The logs have nothing from before, so nothing could be compared.")
    lines = sum(count for _, count in census.files.values())
    names = ", ".join(sorted(census.files)[:20])
    read = f"{lines:,} lines of {names}, from {comparison.recorded}."
    return Surveyed(
        found, read + " Times with no zone were read as UTC." * census.assumed_utc, left_out
    )
