"""Whether a series of numbers moved, and when. Its earliest values say what is usual."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import median

from tracker.method.findings import Candidate, Finding, FindingKind, Window

Points = Sequence[tuple[float, float]]
# By its title, and the names that a query for it would use.
Series = dict[tuple[str, tuple[str, ...]], Points]
_FEWEST_POINTS = 3
# A move must be this many times the usual spread, and this share of the usual level.
_SPREADS, _SHARE = 4, 0.2


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1_000 else f"{value:.3g}"


def _finding(
    kind: FindingKind, text: str, at: float, names: Sequence[str], **more: float
) -> Finding:
    first_seen = datetime.fromtimestamp(at, UTC)
    return Finding.model_validate(
        {"kind": kind, "text": text, "first_seen": first_seen, "names": names, **more}
    )


def _smoothed(values: Sequence[float]) -> list[float]:
    """One stray value is no shift. The last has no later one to gainsay it, so it stays."""
    inner = [median(values[at - 1 : at + 2]) for at in range(1, len(values) - 1)]
    return [values[0], *inner, values[-1]]


def _came_or_went(
    title: str, names: Sequence[str], points: Points, window: Window, recorded: tuple[float, float]
) -> Candidate | None:
    (first, _), (last, value) = points[0], points[-1]
    since, (began, ended) = window.since.timestamp(), recorded
    slack = max(_SPREADS * (last - first) / (len(points) - 1), 60)
    if ended - last > slack and last > (began + since) / 2:
        text = f"{title} stopped reporting after {window.clock(last)}, at {_number(value)}."
        return Candidate(_finding(FindingKind.SILENT, text, last, names, before=value), 5)
    if first - began > slack and first > (began + since) / 2:
        text = f"{title} first appeared at {window.clock(first)}, and reached {_number(value)}."
        return Candidate(_finding(FindingKind.NEW, text, first, names, after=value), 3)
    return None


def _shape(moved: Sequence[float], usual: float, peak: float) -> tuple[FindingKind, str]:
    """From the values since it left its usual level."""
    near = abs(peak - usual) / 50
    at_peak = [abs(value - peak) <= near for value in moved]
    is_gradual = sum(abs(value - usual) < 0.7 * abs(peak - usual) for value in moved) >= 3
    if peak > usual and is_gradual and len(moved) > 3 and all(at_peak[-3:]):
        return FindingKind.CEILING, "climbed to a ceiling"
    if is_gradual:
        return FindingKind.SHIFT, "climbed" if peak > usual else "sank"
    return FindingKind.SHIFT, "jumped" if peak > usual else "dropped"


def _moved(title: str, names: Sequence[str], points: Points, window: Window) -> Candidate | None:
    since = window.since.timestamp()
    before = sum(moment < since for moment, _ in points)
    early = max(_FEWEST_POINTS, before // 4)
    values = _smoothed([value for _, value in points])
    if before < _FEWEST_POINTS or len(values) <= early:
        return None
    reference = [value for _, value in points[:early]]
    usual = median(reference)
    spread = max(abs(each - usual) for each in values[:early])
    spread = max(spread, 1.5 * median(abs(each - usual) for each in reference))
    # Trouble often peaks shortly before anyone is told of it.
    lately = max(early, min(before * 3 // 4, len(values) - 1))
    at_peak = max(range(lately, len(values)), key=lambda at: abs(values[at] - usual))
    peak = values[at_peak]
    if abs(peak - usual) <= max(_SPREADS * spread, _SHARE * abs(usual)):
        return None
    away = math.copysign(1, peak - usual)
    margin = max(1.5 * spread, abs(peak - usual) / 20)
    onset = at_peak
    while onset > 1 and (values[onset - 1] - usual) * away > margin:
        onset -= 1
    kind, verb = _shape(values[onset:], usual, peak)
    has_left = abs(values[-1] - peak) > abs(peak - usual) / 2
    text = (
        f"{title} {verb}, from {_number(usual)} to {_number(peak)}, "
        f"starting at {window.clock(points[onset][0])}."
        + f" It was last at {_number(values[-1])}."
        * has_left
    )
    size = abs(peak - usual) / max(min(abs(usual), abs(peak)), abs(peak - usual) / 100)
    # What moved first is nearer the cause.
    head_start = min(1, max(0, since - points[onset][0]) / 900)
    weight = 3 + min(2.5, math.log1p(size) * 0.7) + head_start + (kind == FindingKind.CEILING)
    finding = _finding(kind, text, points[onset][0], names, before=usual, after=peak)
    return Candidate(finding, weight)


def shifts_among(series: Series, window: Window) -> list[Candidate]:
    usable = {
        key: kept
        for key, points in series.items()
        if len(kept := sorted(p for p in points if math.isfinite(p[1]))) >= _FEWEST_POINTS
    }
    if not usable:
        return []
    recorded = min(p[0][0] for p in usable.values()), max(p[-1][0] for p in usable.values())
    found = (
        _moved(title, names, points, window)
        or _came_or_went(title, names, points, window, recorded)
        for (title, names), points in usable.items()
    )
    return list(filter(None, found))
