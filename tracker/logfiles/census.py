"""Counting a window's lines by their pattern, in one pass and in bounded memory."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tracker.logfiles.clock import Clock
from tracker.logfiles.files import BLOCK_CHARS, Folder, LogFile, blocks_of
from tracker.logfiles.matching import times_said
from tracker.logfiles.moments import NO_TIME, Undated
from tracker.logfiles.patterns import LinePattern, pattern_of
from tracker.method.deadline import Deadline
from tracker.method.findings import Window
from tracker.method.periods import Period

MOST_PATTERNS = 4_000
_SAMPLE_CHARS = 2_000
_SLICES = 720


class Sample:
    """Lines drawn evenly from all that it is offered, the same each time."""

    def __init__(self, size: int, chance: random.Random) -> None:
        self.size, self.chance, self.offered = size, chance, 0
        self.lines: list[str] = []

    def offer(self, line: str) -> None:
        self.offered += 1
        if self.offered <= self.size:
            self.lines.append(line[:_SAMPLE_CHARS])
        elif (place := int(self.chance.random() * self.offered)) < self.size:
            self.lines[place] = line[:_SAMPLE_CHARS]


@dataclass
class Occurrences:
    first: float
    last: float
    first_line: str
    file: str
    # Of those since the trouble began.
    sample: Sample
    before: int = 0
    after: int = 0
    by_slice: Counter[int] = field(default_factory=Counter)
    by_file: Counter[str] = field(default_factory=Counter)


class Census:
    def __init__(self, folder: Folder, window: Window) -> None:
        self.folder, self.period, self.since = folder, window.period, window.since.timestamp()
        self.slice_seconds = max(60, self.period.seconds // _SLICES // 60 * 60)
        self._chance = random.Random(0)
        self.patterns: dict[LinePattern, Occurrences] = {}
        self.everything = Sample(1_000, self._chance)
        # By the name that rotated files share: when it has lines, and how many.
        self.files: dict[str, tuple[Period, int]] = {}
        self.slices_with_lines: dict[str, set[int]] = defaultdict(set)
        self.undated: dict[str, Undated] = {}
        self.forgotten = 0
        self.assumed_utc = False

    def read(self, file: LogFile, deadline: Deadline) -> None:
        clock, family = None, file.family
        moment: float | Undated = NO_TIME
        for block in blocks_of(file, deadline):
            clock = clock or Clock(self.folder.times, file.modified_at, self.period, block.lines)
            span = len(block.text) >= BLOCK_CHARS and clock.span_of(block)
            if span and not self.period.overlaps(span):
                moment = span.start
                continue
            moments = []
            for line in block.lines:
                own, said = clock.read(line)
                if isinstance(moment := own or moment, Undated):
                    if line.strip() and line[0] != "#":
                        self.undated.setdefault(file.name, moment)
                # The frames of a stack trace say less than the lines around them.
                elif self.period.holds(moment) and (own or line[:1].strip()):
                    self._count(pattern_of(said, line, family), family, line, moment)
                    moments.append(moment)
            if moments:
                span = Period(min(moments), max(moments))
                known, lines = self.files.get(family, (span, 0))
                self.files[family] = Period.around([known, span]), lines + len(moments)
                self.slices_with_lines[family] |= {int(at // self.slice_seconds) for at in moments}
            self.assumed_utc |= clock.calendar.assumed_utc

    def _count(self, pattern: LinePattern, file: str, line: str, moment: float) -> None:
        if not (seen := self.patterns.get(pattern)):
            if len(self.patterns) >= MOST_PATTERNS:
                self._forget_the_least_telling()
            sample = Sample(20, self._chance)
            seen = self.patterns[pattern] = Occurrences(
                moment, moment, line[:_SAMPLE_CHARS], file, sample
            )
        if moment < seen.first:
            seen.first, seen.first_line = moment, line[:_SAMPLE_CHARS]
        elif moment > seen.last:
            seen.last = moment
        times = times_said(line)
        seen.by_slice[int(moment // self.slice_seconds)] += times
        seen.by_file[file] += times
        if moment < self.since:
            seen.before += times
        else:
            seen.after += times
            seen.sample.offer(line)
            self.everything.offer(line)

    def _forget_the_least_telling(self) -> None:
        def worth(pattern: LinePattern) -> tuple[int, int]:
            return pattern.severity, self.patterns[pattern].before + self.patterns[pattern].after

        for pattern in sorted(self.patterns, key=worth)[: MOST_PATTERNS // 2]:
            del self.patterns[pattern]
            self.forgotten += 1
