"""Insights that the scored record suggests, for someone to save."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from statistics import fmean
from typing import Any

from tracker.method import scoring
from tracker.method.confidence import percent
from tracker.models import InsightType
from tracker.queries.calibration.rows import CalibrationFilter, scored
from tracker.queries.heartbeat.step import HeartbeatScope, Note

LATEST = 1_000
# One that was saved is offered again when its rows have grown by this much, or it is this old.
GROWTH = 1.5
STALE = timedelta(days=90)
NO_CHANNEL = "general"


def _latest(scope: HeartbeatScope, author: str | None) -> list[Any]:
    wanted = CalibrationFilter(channel=scope.channel, created_by=author)
    latest = scored(scope.workspace, wanted).order_by("-concluded_at")
    columns = ("hypothesis_id", "forecaster", "channel", "probability", "hit")
    return list(latest.values_list(*columns, named=True)[:LATEST])


def _priors(rows: list[Any]) -> Iterator[Note]:
    outcomes: dict[str, list[int]] = defaultdict(list)
    for row in {each.hypothesis_id: each for each in rows if each.channel}.values():
        outcomes[row.channel].append(row.hit)
    for channel, found in sorted(outcomes.items()):
        if (n := len(found)) >= scoring.ENOUGH_ROWS:
            rate = fmean(found)
            content = (
                f"{percent(rate)} of the last {n} settled claims here came true: start from that."
            )
            metadata = {"suggested": f"prior {channel}", "n": n, "prior": round(rate, 2)}
            yield Note(InsightType.PRIOR, channel, content, metadata=metadata)


def _leanings(rows: list[Any]) -> Iterator[Note]:
    scores: dict[tuple[str, str], scoring.Score] = defaultdict(scoring.Score)
    groups = Counter((row.forecaster, row.channel or NO_CHANNEL) for row in rows)
    for row in rows:
        if groups[group := (row.forecaster, row.channel or NO_CHANNEL)] >= scoring.ENOUGH_ROWS:
            scores[group].add(row.probability, bool(row.hit))
    for (author, channel), score in sorted(scores.items()):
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
    everyone = _latest(scope, None)
    return [
        *_priors(everyone),
        *_leanings(_latest(scope, scope.author) if scope.author else everyone),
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
