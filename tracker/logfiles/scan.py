"""Finding a query's lines within its period, and keeping account of what was read to find them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tracker.logfiles.blocks import Block
from tracker.logfiles.clock import Clock, Dated
from tracker.logfiles.files import BLOCK_CHARS, Folder, LogFile, blocks_of, list_files
from tracker.logfiles.matching import Pattern, times_said
from tracker.logfiles.moments import HOUR, NO_TIME, Undated
from tracker.logfiles.text import as_seen
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.periods import Period
from tracker.method.probes import Query

MOST_BYTES = 4 * 2**30
SHOWN_CHARS = 280
_LINES_TRIED, _FEW_MATCHES = 200, 20
_TRACE = re.compile(r"\s|Traceback|Caused by|goroutine |panic: ")


class Hit(NamedTuple):
    file: LogFile
    block: Block
    place: int
    moment: float | None

    @property
    def line(self) -> str:
        return self.block.lines[self.place]

    @property
    def times(self) -> int:
        return times_said(self.line)

    def shown(self, offset: int = 0, most: int = SHOWN_CHARS) -> str:
        place = self.place + offset
        line = as_seen(self.block.lines[place])
        cut = line if len(line) <= most else f"{line[:most]}…"
        return f"{self.file.name}:{self.block.first_number + place}: {cut}"


class BlockTimes:
    """The time of any line of a block, worked out only when it is asked for."""

    def __init__(self, clock: Clock, block: Block, carried: float | Undated) -> None:
        self.clock, self.block = clock, block
        # For each place that was asked about: where its entry begins, and its time.
        self._known: dict[int, tuple[int, float | Undated]] = {-1: (-1, carried)}

    def entry_at(self, place: int) -> tuple[int, float | Undated]:
        earlier = place
        while earlier not in self._known:
            if (own := self.clock.time_of(self.block.line(earlier))) is not None:
                self._known[earlier] = earlier, own
            else:
                earlier -= 1
        self._known[place] = self._known[earlier]
        return self._known[place]

    def at(self, place: int) -> float | Undated:
        return self.entry_at(place)[1]

    def first_among(self, places: Iterable[int]) -> float | None:
        dated: Iterator[Dated] = (self.clock.time_of(self.block.line(place)) for place in places)
        return next((each for each in dated if isinstance(each, float)), None)

    @cached_property
    def sampled_span(self) -> Period | None:
        """From its first and its last dated lines."""
        places = range(self.block.line_count)
        first = self.first_among(places[:_LINES_TRIED])
        last = self.first_among(places[::-1][:_LINES_TRIED])
        known = [each for each in (first, last) if each]
        return Period(min(known), max(known)) if known else None

    def may_be_later(self, place: int, than: float) -> bool:
        """A bare line that isn't part of a stack trace was written any time before the next."""
        start = self.entry_at(place)[0]
        around = self.block.lines[max(start + 1, place - _LINES_TRIED) : place + 2]
        if start == place or any(_TRACE.match(line) for line in around):
            return False
        later = self.first_among(range(place + 1, self.block.line_count)[:_LINES_TRIED])
        return later is None or later >= than


class Scan:
    """Every match is dated. The other lines are dated only as far as shows what was covered."""

    def __init__(self, folder: Folder, query: Query, deadline: Deadline) -> None:
        self.folder, self.period, self.deadline = folder, query.period, deadline
        self._wanted = Pattern(query.query)
        self._unwanted = Pattern(query.exclude) if query.exclude else None
        self.listing = list_files(folder, query.files, deadline)
        if self.listing.size > MOST_BYTES:
            raise CouldNotCheck("there is over 4 GB to read. Narrow `files`.")
        self.spans: dict[LogFile, Period] = {}
        self.lines_of: Counter[LogFile] = Counter()
        self.lines_in_period = self.matches_outside = self.excluded = 0
        self.is_estimate = self.skipped_some = self.assumed_utc = self.is_garbled = False
        # A match with no time of its own, which may or may not be in the period.
        self.doubtful: Hit | None = None
        self.undated: tuple[LogFile, Undated] | None = None

    @property
    def lines_read(self) -> int:
        return self.lines_of.total()

    def hits(self, *, dated: bool = False) -> Iterator[Hit]:
        """Without a period they get no time, unless `dated`."""
        for file in self.listing.chosen:
            for block, times in self._blocks(file):
                yield from self._hits_in(file, block, times, dated)

    def span_of(self, file: LogFile) -> Period | None:
        """For a file that the query doesn't choose."""
        spans = [times.sampled_span for _, times in self._dated_blocks(file)]
        return Period.around(filter(None, spans)) if any(spans) else None

    def _dated_blocks(self, file: LogFile) -> Iterator[tuple[Block, BlockTimes]]:
        clock = None
        carried: float | Undated = NO_TIME
        times: BlockTimes | None = None
        for block in blocks_of(file, self.deadline):
            clock = clock or Clock(self.folder.times, file.modified_at, self.period, block.lines)
            if times and self.period.has_a_limit:
                carried = times.at(times.block.line_count - 1)
            yield block, (times := BlockTimes(clock, block, carried))

    def _blocks(self, file: LogFile) -> Iterator[tuple[Block, BlockTimes]]:
        for block, times in self._dated_blocks(file):
            self._take_account(file, block, times)
            yield block, times
            self.assumed_utc |= times.clock.calendar.assumed_utc

    def _take_account(self, file: LogFile, block: Block, times: BlockTimes) -> None:
        lines = block.line_count if len(block.text) >= BLOCK_CHARS else _not_blank(block.lines)
        self.lines_of[file] += lines
        self.is_garbled |= "\ufffd" in block.text
        span = times.sampled_span
        is_small = block.first_number == 1 and len(block.text) < BLOCK_CHARS
        is_split = span and self.period.overlaps(span) and not self.period.contains(span)
        if not self.period.has_a_limit:
            self.lines_in_period += lines
        elif is_small or is_split:
            moments = [times.at(place) for place, line in enumerate(block.lines) if line.strip()]
            known = [each for each in moments if isinstance(each, float)]
            self.lines_in_period += sum(map(self.period.holds, known))
            span = Period(min(known), max(known)) if known else None
        elif span and self.period.contains(span):
            self.lines_in_period, self.is_estimate = self.lines_in_period + lines, True
        if span:
            self.spans[file] = Period.around([span, self.spans.get(file, span)])
            self._check_not_ahead(file, span, times.clock)
        elif self.period.has_a_limit and isinstance(why := times.at(block.line_count - 1), Undated):
            self.undated = file, why

    def _check_not_ahead(self, file: LogFile, span: Period, clock: Clock) -> None:
        """Local times, read as UTC, can lie hours after the file was last written."""
        ahead = span.end - file.modified_at
        if self.period.has_a_limit and clock.calendar.assumed_utc and HOUR / 2 < ahead < 15 * HOUR:
            raise CouldNotCheck(
                f"read as UTC, {file.name} has times later than its last change. "
                "Give the source its --zone."
            )

    def _hits_in(
        self, file: LogFile, block: Block, times: BlockTimes, dated: bool
    ) -> Iterator[Hit]:
        is_large = self.period.has_a_limit and len(block.text) >= BLOCK_CHARS
        if is_large and not (times.sampled_span and self.period.overlaps(times.sampled_span)):
            span = times.clock.span_of(block)
            if span and not self.period.overlaps(span):
                self.skipped_some = True
                return
        places = self._wanted.lines_in(block)
        # Dating a few matches is quicker than showing that the whole block is inside.
        span = times.clock.span_of(block) if is_large and len(places) > _FEW_MATCHES else None
        is_inside = not self.period.has_a_limit or bool(span and self.period.contains(span))
        unwanted = self._unwanted.lines_in(block) if self._unwanted and places else set()
        for place in sorted(places):
            moment = times.at(place) if dated or not is_inside else None
            hit = Hit(file, block, place, moment if isinstance(moment, float) else None)
            if place in unwanted:
                self.excluded += is_inside or bool(hit.moment and self.period.holds(hit.moment))
            elif is_inside or (hit.moment and self.period.holds(hit.moment)):
                yield hit
            elif hit.moment:
                self._note_outside(hit, hit.moment, times)
            elif hit.line.strip() and not hit.line.startswith("#"):
                line = block.first_number + place
                raise CouldNotCheck(f"{file.name}:{line} matches, but has {moment}.")

    def _note_outside(self, hit: Hit, moment: float, times: BlockTimes) -> None:
        self.matches_outside += 1
        since = self.period.start
        could_be = not self.doubtful and moment < since <= hit.file.modified_at
        if could_be and times.may_be_later(hit.place, since):
            self.doubtful = hit


def _not_blank(lines: list[str]) -> int:
    return sum(bool(line.strip()) for line in lines)
