"""A review as a line of a Markdown report."""

from tracker.method.markdown import inline, utc_time
from tracker.models import Review


def review_line(review: Review, remark: str = "") -> str:
    said = f"- {inline(review.created_by)} {review.did}, {utc_time(review.created_at)}{remark}"
    return f"{said}: {inline(review.note)}" if review.note else f"{said}."
