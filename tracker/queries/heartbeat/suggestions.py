"""Insights that the scored record suggests, for someone to save."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from statistics import fmean
from typing import Any

from tracker.method import scoring
from tracker.method.confidence import percent
from tracker.method.lifecycle import Status
from tracker.models import InsightType
from tracker.queries.calibration import SCORED, CalibrationFilter, forecasts
from tracker.queries.heartbeat.step import HeartbeatScope, Note

LATEST = 1_000
# One that was saved is offered again when its rows have grown by this much, or it is this old.
GROWTH = 1.5
STALE = timedelta(days=90)
NO_CHANNEL = "general"


def _records(scope: HeartbeatScope, author: str | None) -> dict[tuple[str, str | None], list[Any]]:
    """The latest scored forecasts, as (forecast, came true), by author and channel."""
    wanted = CalibrationFilter(channel=scope.channel, created_by=author)
    latest = (
        forecasts(scope.workspace, wanted).filter(verdict__isnull=False).order_by("-updated_at")
    )
    columns = ("created_by", "channel", "standing", "forecast", "verdict")
    records = defaultdict(list)
    # Sifted here: given that condition, PostgreSQL expects few rows and reads the whole table.
    for *key, standing, forecast, verdict in latest.values_list(*columns)[:LATEST]:
        if standing == SCORED:
            records[tuple(key)].append((forecast, verdict == Status.SUPPORTED))
    return records


def _priors(records: dict[tuple[str, str | None], list[Any]]) -> Iterator[Note]:
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for (_, channel), record in records.items():
        if channel:
            outcomes[channel] += [came_true for _, came_true in record]
    for channel, found in sorted(outcomes.items()):
        if (n := len(found)) >= scoring.ENOUGH_ROWS:
            rate = fmean(found)
            content = (
                f"{percent(rate)} of the last {n} settled claims here came true: start from that."
            )
            metadata = {"suggested": f"prior {channel}", "n": n, "prior": round(rate, 2)}
            yield Note(InsightType.PRIOR, channel, content, metadata=metadata)


def _leanings(records: dict[tuple[str, str | None], list[Any]]) -> Iterator[Note]:
    for (author, where), record in sorted(records.items(), key=lambda each: str(each[0])):
        score, channel = scoring.Score(), where or NO_CHANNEL
        for forecast, came_true in record:
            score.add(forecast, came_true)
        if score.leaning:
            content = (
                f"{author} is {score.leaning} here: {percent(score.certainty or 0)} sure on "
                f"average, and right {percent(score.favoured_won or 0)} of the last "
                f"{score.sided} times."
            )
            name = f"calibration {channel} {author}"
            metadata = {"suggested": name, "n": score.n, "leaning": score.leaning}
            yield Note(InsightType.CALIBRATION, channel, content, metadata=metadata)


def _candidates(scope: HeartbeatScope) -> list[Note]:
    if not scope.hypotheses.exists():
        return []
    everyone = _records(scope, None)
    return [
        *_priors(everyone),
        *_leanings(_records(scope, scope.author) if scope.author else everyone),
    ]


def suggested_insights(scope: HeartbeatScope) -> list[Note]:
    earlier = scope.workspace.insight_set.filter(
        insight_type__in=(InsightType.PRIOR, InsightType.CALIBRATION),
        metadata__has_key="suggested",
        created_at__gte=scope.now - STALE,
    ).order_by("created_at")
    saved = {
        str(each["suggested"]): each for each in earlier.values_list("metadata", flat=True) if each
    }

    def is_due(metadata: dict) -> bool:
        last = saved.get(metadata["suggested"], {})
        rows = last.get("n")
        says_the_same = last.get("leaning") == metadata.get("leaning")
        return not (says_the_same and isinstance(rows, int)) or metadata["n"] >= rows * GROWTH

    return [note for note in _candidates(scope) if is_due(note.metadata or {})]
