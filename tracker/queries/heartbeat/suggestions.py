"""Insights that the scored record suggests, for someone to save."""

from django.db.models import Avg, Count, Q

from tracker.method import scoring
from tracker.method.confidence import percent
from tracker.method.lifecycle import Status
from tracker.models import InsightType
from tracker.queries.calibration import SCORED, CalibrationFilter, forecasts
from tracker.queries.heartbeat.step import Note, Review

# One that was saved is offered again only when its rows have grown by this much.
GROWTH = 1.5
NO_CHANNEL = "general"


def _candidates(review: Review) -> list[Note]:
    rows = forecasts(review.workspace, CalibrationFilter(channel=review.channel)).filter(
        standing=SCORED
    )
    totals = {"n": Count("id"), "hits": Count("id", filter=Q(verdict=Status.SUPPORTED))}
    notes = []
    enough = {"n__gte": scoring.ENOUGH_ROWS}
    if not review.hypotheses.exists():
        return []
    for row in (
        rows.exclude(channel=None)
        .values("channel")
        .annotate(**totals)
        .filter(**enough)
        .order_by("channel")
    ):
        rate = row["hits"] / row["n"]
        content = (
            f"{percent(rate)} of the {row['n']} settled claims here came true: start from that."
        )
        metadata = {"suggested": f"prior {row['channel']}", "n": row["n"], "prior": round(rate, 2)}
        notes.append(Note(InsightType.PRIOR, row["channel"], content, metadata=metadata))
    authors = rows.filter(created_by=review.author) if review.author else rows
    records = authors.values("created_by", "channel").annotate(**totals, mean=Avg("forecast"))
    for row in records.filter(**enough).order_by("created_by", "channel"):
        if leaning := scoring.leaning(row["mean"], row["hits"], row["n"]):
            author, channel = row["created_by"], row["channel"] or NO_CHANNEL
            content = (
                f"{author} is {leaning} here: {percent(row['mean'])} on average, "
                f"and {percent(row['hits'] / row['n'])} of {row['n']} came true."
            )
            metadata = {"suggested": f"calibration {channel} {author}", "n": row["n"]}
            notes.append(Note(InsightType.CALIBRATION, channel, content, metadata=metadata))
    return notes


def suggested_insights(review: Review) -> list[Note]:
    earlier = review.workspace.insight_set.filter(metadata__has_key="suggested").order_by(
        "created_at"
    )
    saved = {
        str(each["suggested"]): each.get("n")
        for each in earlier.values_list("metadata", flat=True)
        if each
    }

    def is_due(metadata: dict) -> bool:
        rows = saved.get(metadata["suggested"])
        return not isinstance(rows, int) or metadata["n"] >= rows * GROWTH

    return [note for note in _candidates(review) if is_due(note.metadata or {})]
