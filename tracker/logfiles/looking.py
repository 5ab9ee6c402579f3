"""A look at logs: the lines that match, or how many there are of each sort."""

import heapq
from collections import Counter
from datetime import UTC, datetime

from tracker.logfiles.counting import account_of
from tracker.logfiles.coverage import uncovered
from tracker.logfiles.files import Folder
from tracker.logfiles.patterns import pattern_of
from tracker.logfiles.scan import Hit, Scan
from tracker.logfiles.text import entry_of, fields_of, without_colour
from tracker.method import limits
from tracker.method.deadline import Deadline
from tracker.method.probes import LookQuery
from tracker.method.secrets import HIDDEN, names_a_secret

_BY_TIME = {"minute": "%Y-%m-%d %H:%M", "hour": "%Y-%m-%d %H:00"}
_MOST_VALUES = 10_000
_LINE_CHARS = 600
_ACCOUNT_CHARS = 500
# Each has its place in time, then in the reading.
Shown = tuple[float, int, str]


def _value_of(hit: Hit, by: str) -> str:
    if by in _BY_TIME:
        moment = hit.moment and datetime.fromtimestamp(hit.moment, UTC)
        return moment.strftime(_BY_TIME[by]) if moment else "(no time)"
    if by == "file":
        return hit.file.name
    if by == "pattern":
        said = entry_of(hit.line) or without_colour(hit.line)
        pattern = pattern_of(said, hit.line, hit.file.family)
        return f"{pattern.origin}: {pattern}"
    return HIDDEN if names_a_secret(by) else fields_of(hit.line).get(by, f"(no {by})")[:200]


def _counts(scan: Scan, by: str) -> tuple[int, list[str]]:
    counts: Counter[str] = Counter()
    for hit in scan.hits(dated=by in _BY_TIME):
        value = _value_of(hit, by)
        counts[value if value in counts or len(counts) < _MOST_VALUES else "(others)"] += hit.times
    if by in _BY_TIME:
        return counts.total(), [
            f"By {by}, in UTC:",
            *(f"{k}  {n:,}" for k, n in sorted(counts.items())),
        ]
    lines = [f"{count:,}  {value}" for value, count in counts.most_common(limits.LOOK_ROWS)]
    if more := len(counts) - len(lines):
        lines.append(f"… and {more:,} more values.")
    return counts.total(), lines


def _with_context(hit: Hit, context: int) -> str:
    offsets = (n for n in range(-context, context + 1) if 0 <= hit.place + n < len(hit.block.lines))
    lines = [f"{'  ' if n else '> ' * bool(context)}{hit.shown(n, _LINE_CHARS)}" for n in offsets]
    return "\n".join(lines)


def _fitting(candidates: list[Shown], room: float) -> list[Shown]:
    taken: list[Shown] = []
    for each in candidates:
        if (room := room - len(each[2]) - 1) < 0 and taken:
            break
        taken.append(each)
    return taken


def _lines(scan: Scan, context: int) -> tuple[int, list[str]]:
    """All of them if they fit, and otherwise the earliest and the latest."""
    total = found = 0
    kept: list[Shown] = []
    for found, hit in enumerate(scan.hits(dated=True), start=1):
        total += hit.times
        kept.append((hit.moment or 0, found, _with_context(hit, context)))
        if len(kept) > 20 * limits.LOOK_ROWS:
            kept = heapq.nsmallest(limits.LOOK_ROWS, kept) + heapq.nlargest(limits.LOOK_ROWS, kept)
    kept.sort()
    room = limits.LOOK_CHARS - _ACCOUNT_CHARS
    if len(_fitting(kept[: limits.LOOK_ROWS], room)) == found:
        return total, [text for *_, text in kept]
    earliest = _fitting(kept[: limits.LOOK_ROWS * 2 // 3], room * 2 / 3)
    latest = _fitting(kept[len(earliest) :][::-1][: limits.LOOK_ROWS // 3], room / 3)[::-1]
    between = found - len(earliest) - len(latest)
    left_out = [f"… {between:,} more …"] * bool(between)
    return total, [*(each[2] for each in earliest), *left_out, *(each[2] for each in latest)]


def look_at_lines(folder: Folder, look: LookQuery, deadline: Deadline) -> list[str]:
    scan = Scan(folder, look, deadline)
    total, lines = _counts(scan, look.count_by) if look.count_by else _lines(scan, look.context)
    return [account_of(scan, total, uncovered(scan)), *lines]
