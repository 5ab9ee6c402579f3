"""Whether the files that a query read were being written throughout its period."""

import time
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from tracker.logfiles.files import LogFile
from tracker.logfiles.scan import Scan
from tracker.method.errors import CouldNotCheck
from tracker.method.periods import ENOUGH_FOR_A_RATE, Period, unrecorded

# Many logs give their times in whole seconds.
_SHORTEST_GAP = 1


class Gap(NamedTuple):
    period: Period
    advice: str
    # Set if only one log, with its rotated copies, has the gap.
    log: str | None = None

    def __str__(self) -> str:
        return f"{self.period} in {self.log}" if self.log else str(self.period)


def _spans_of_others(scan: Scan, files: list[LogFile]) -> dict[LogFile, Period]:
    spans = {}
    for file in files:
        with suppress(CouldNotCheck):
            if span := scan.span_of(file):
                spans[file] = span
    scan.deadline.check()
    return spans


def _usual_gap(scan: Scan, files: list[LogFile]) -> float:
    logged = sum(scan.spans[file].seconds for file in files)
    return max(_SHORTEST_GAP, logged / max(1, sum(scan.lines_of[file] - 1 for file in files)))


def _gap_in_all(scan: Scan) -> Gap | None:
    """Silence is covered for as long as the source's other logs went on."""
    covered, files = list(scan.spans.values()), list(scan.spans)
    usual_gap = _usual_gap(scan, files) if scan.lines_in_period else 0
    gap, whole = unrecorded(scan.period, covered, usual_gap, time.time()), Period.around(covered)
    if gap and gap.start >= whole.end:
        families = {file.family for file in scan.listing.chosen}
        others = [file for file in scan.listing.others if file.family not in families]
        later = [span for span in _spans_of_others(scan, others).values() if span.end > whole.end]
        covered += [Period(max(span.start, whole.end), span.end) for span in later]
        gap = unrecorded(scan.period, covered, usual_gap, time.time())
    zone = ", or give the source its --zone" * scan.assumed_utc
    advice = f"The files reach from {whole}: keep the period to what they cover{zone}."
    return gap and Gap(gap, advice)


def _gap_in_one(scan: Scan, family: str, files: list[LogFile]) -> Gap | None:
    """One log's lines don't show that another's were kept. It may have fallen silent, though."""
    covered = [scan.spans[file] for file in files]
    if not (gap := unrecorded(scan.period, covered, _usual_gap(scan, files), time.time())):
        return None
    copies = [file for file in scan.listing.others if file.family == family]
    for file, span in _spans_of_others(scan, copies).items():
        if span.overlaps(gap):
            return Gap(gap, f"`files` leaves out {file.name}, which has lines then.", family)
    is_regular = sum(scan.lines_of[file] for file in files) >= ENOUGH_FOR_A_RATE
    if is_regular and gap.start < Period.around(covered).end:
        return Gap(gap, "It may have been rotated away. Narrow the period, or `files`.", family)
    return None


def uncovered(scan: Scan) -> Gap | None:
    """The first stretch of the period for which nothing shows that the source was recording."""
    if not (scan.period.has_a_limit and scan.spans):
        return None
    families = defaultdict(list)
    for file in scan.spans:
        families[file.family].append(file)
    own_gaps = (_gap_in_one(scan, *each) for each in families.items())
    return _gap_in_all(scan) or next(filter(None, own_gaps), None)
