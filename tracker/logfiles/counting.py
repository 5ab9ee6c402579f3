"""A probe's number: the lines that match, and for a zero the proof that the period was read."""

from tracker.logfiles.coverage import Gap, uncovered
from tracker.logfiles.files import Folder
from tracker.logfiles.scan import Scan
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.method.periods import Period
from tracker.method.probes import ComparedQuery, Query

EXCERPT_LINES = 5


def _require_no_gap(gap: Gap | None) -> None:
    if gap:
        raise CouldNotCheck(f"there is no data from {gap}. {gap.advice}")


def _require_proof_of_zero(scan: Scan, query: Query, gap: Gap | None) -> None:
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
    _require_no_gap(gap)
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


def account_of(scan: Scan, matches: int, gap: Gap | None) -> str:
    """What was read, in a few sentences."""
    lines = f"{'about ' * scan.is_estimate}{max(scan.lines_in_period, matches):,} lines"
    span = f", from {Period.around(scan.spans.values())}" if scan.spans else ""
    files = len(scan.listing.chosen)
    is_silent = scan.spans and not (scan.lines_in_period or matches or gap)
    told = {
        f"{matches:,} of {lines}{' in the period' * scan.period.has_a_limit} match.": True,
        "They were silent then, and the source has lines from before and after.": is_silent,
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
    elif isinstance(query, ComparedQuery):
        _require_no_gap(gap)
    return matches, "\n".join([account_of(scan, matches, gap), *shown])
