"""A probe's number: the lines that match, and for a zero the proof that the period was read."""

import math
import time
from contextlib import suppress

from tracker.logfiles.files import Folder
from tracker.logfiles.scan import Scan
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.periods import Period, first_gap
from tracker.method.probes import Query

EXCERPT_LINES = 5
# How much of a period may have no lines at all, as a share of it or in usual gaps between lines.
_SLACK_SHARE, _SLACK_GAPS = 0.05, 3


def _still_recording(scan: Scan, after: float) -> list[Period]:
    """What the source's other files show of the time after the chosen ones fell silent."""
    families = {file.family for file in scan.listing.chosen}
    spans = []
    for file in scan.listing.others:
        with suppress(CouldNotCheck):
            span = file.family not in families and scan.span_of(file)
            if span and span.end > after:
                spans.append(Period(max(span.start, after), span.end))
    scan.deadline.check()
    return spans


def _gap_in(scan: Scan, covered: list[Period]) -> Period | None:
    """An open end of the period reaches as far as the logs do."""
    whole, (start, end) = Period.around(covered), scan.period
    start = start if math.isfinite(start) else min(whole.start, end - 1)
    end = min(end, time.time()) if math.isfinite(end) else max(whole.end, start + 1)
    slack = _SLACK_SHARE * (end - start)
    if scan.lines_in_period:
        logged = sum(span.seconds for span in scan.spans.values())
        usual_gap = logged / max(1, scan.lines_read - len(scan.spans))
        slack = max(slack, _SLACK_GAPS * usual_gap, 1)
    return first_gap(Period(start, max(end, start + 1)), covered, slack)


def uncovered(scan: Scan) -> Period | None:
    """The first stretch of the period for which nothing shows that the source was recording."""
    if not (scan.period.has_a_limit and scan.spans):
        return None
    covered = list(scan.spans.values())
    gap, last = _gap_in(scan, covered), Period.around(covered).end
    if gap and gap.start >= last and scan.listing.others:
        return _gap_in(scan, covered + _still_recording(scan, last))
    return gap


def _require_proof_of_zero(scan: Scan, query: Query, gap: Period | None) -> None:
    if not scan.lines_read:
        links = "".join(
            f" {link} is a link out of the folder." for link in scan.listing.links_out[:1]
        )
        raise CouldNotCheck(f"there is no data: no line is in those files.{links}")
    if scan.period.has_a_limit and not scan.lines_in_period and scan.undated:
        file, why = scan.undated
        raise CouldNotCheck(f"there is no data for the period: {file.name} has {why}.")
    if scan.period.has_a_limit and not scan.spans:
        raise CouldNotCheck("there is no data: no line is in those files and that period.")
    if gap:
        zone = ", or give the source its --zone" * scan.assumed_utc
        raise CouldNotCheck(
            f"there is no data from {gap}. The files reach from "
            f"{Period.around(scan.spans.values())}: keep the period to what they cover{zone}."
        )
    for link in scan.listing.links_out:
        raise CouldNotCheck(
            f"nothing matches, but {link} is a link out of the folder, and was not followed."
        )
    if hit := scan.doubtful:
        raise CouldNotCheck(
            f"{hit.file.name}:{hit.block.first_number + hit.place} matches, but has no time of its "
            "own, and may have been written before the period or in it."
        )
    if scan.is_garbled and not query.query.isascii():
        raise CouldNotCheck("some text isn't UTF-8. Write . for each accented letter.")


def account_of(scan: Scan, matches: int, gap: Period | None) -> str:
    """What was read, in a few sentences."""
    lines = f"{'about ' * scan.is_estimate}{max(scan.lines_in_period, matches):,} lines"
    span = f", from {Period.around(scan.spans.values())}" if scan.spans else ""
    files = len(scan.listing.chosen)
    is_silent = scan.spans and not (scan.lines_in_period or matches or gap)
    told = {
        f"{matches:,} of {lines}{' in the period' * scan.period.has_a_limit} match.": True,
        "They were silent while the source was still recording.": is_silent,
        f"{scan.excluded:,} more were excluded.": scan.excluded,
        f"Read {scan.lines_read:,} lines in {files:,} file{'s' * (files != 1)}{span}.": True,
        f"Outside the period, {scan.matches_outside:,} match.": (
            scan.period.has_a_limit and not (matches or scan.skipped_some)
        ),
        f"The logs have nothing from {gap}.": gap,
        "Times with no zone were read as UTC.": scan.assumed_utc,
        "Another match has no time of its own, and may be in the period.": scan.doubtful,
        f"Links that were not followed: {len(scan.listing.links_out)}.": scan.listing.links_out,
    }
    return " ".join(sentence for sentence, applies in told.items() if applies)


def count_lines(folder: Folder, query: Query, deadline: Deadline) -> tuple[float, str]:
    scan, matches = Scan(folder, query, deadline), 0
    shown: list[str] = []
    for hit in scan.hits():
        matches += hit.times
        if len(shown) < EXCERPT_LINES:
            shown.append(hit.shown())
    gap = uncovered(scan)
    if not matches:
        _require_proof_of_zero(scan, query, gap)
    return matches, "\n".join([account_of(scan, matches, gap), *shown])
