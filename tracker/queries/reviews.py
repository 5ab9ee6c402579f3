"""The reviews, requests and comments of a hypothesis or an investigation."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet

from tracker.method.review import Opinions, ReviewState, Stage, is_among
from tracker.models import Comment, Hypothesis, Review, ReviewRequest, Subject
from tracker.queries.subjects import about_any

_OLDEST_FIRST = ("created_at", "id")


def comments_on(subject: Subject) -> QuerySet[Comment]:
    return Comment.objects.filter(**subject.as_subject).order_by(*_OLDEST_FIRST)


def reviews_of(subject: Subject) -> QuerySet[Review]:
    return Review.objects.filter(**subject.as_subject).order_by(*_OLDEST_FIRST)


def requests_of(subject: Subject) -> QuerySet[ReviewRequest]:
    return ReviewRequest.objects.filter(**subject.as_subject).order_by(*_OLDEST_FIRST)


def standing_reviews(subject: Subject) -> list[Review]:
    if not subject.has_reviews:
        return []
    return list(reviews_of(subject).filter(state=ReviewState.STANDING))


def reviews_standing_at(subject: Subject, moment: datetime | None) -> list[Review]:
    if moment is None:
        return standing_reviews(subject)
    return list(reviews_of(subject).filter(created_at__lte=moment).exclude(ended_at__lte=moment))


def open_requests(subject: Subject) -> list[ReviewRequest]:
    return list(requests_of(subject).filter(closed_at=None)) if subject.has_reviews else []


def proposal_among(requests: Iterable[ReviewRequest]) -> ReviewRequest | None:
    """Open requests never disagree on the verdict, since a new proposal closes any other."""
    proposing = [each for each in requests if each.proposed and each.stage == Stage.CONCLUSION]
    return proposing[-1] if proposing else None


def opinions_of(subject: Subject) -> Opinions:
    return opinions_by_id([subject])[subject.id]


def opinions_by_id(subjects: Iterable[Subject]) -> dict[UUID, Opinions]:
    found: dict[UUID, Opinions] = defaultdict(Opinions)
    if reviewed := [each for each in subjects if each.has_reviews]:
        standing = Review.objects.filter(about_any(reviewed), state=ReviewState.STANDING)
        for review in standing.order_by(*_OLDEST_FIRST):
            found[review.subject_id].reviews.append(review)
    return found


def confirmers_of(subject: Subject) -> list[str]:
    """The people whose approval of its verdict stands, or that of its board once that is final."""
    about = Q(**subject.as_subject)
    if isinstance(subject, Hypothesis) and subject.board_id:
        about |= Q(investigation=subject.board_id, investigation__final_verdict__isnull=False)
    standing = Opinions(list(Review.objects.filter(about, state=ReviewState.STANDING)))
    return sorted({each.created_by for each in standing.approvals(Stage.CONCLUSION)})


def why_not_review(
    name: str, subject: Subject, proposal: ReviewRequest | None = None
) -> str | None:
    """Nobody reviews their own work, or a conclusion that they gave or propose."""
    if is_among(name, [subject.created_by, subject.owner]):
        return f"This is {name}’s own work, so someone else has to review it."
    if is_among(name, [subject.verdict_giver, proposal.created_by if proposal else None]):
        return f"This is {name}’s own conclusion, so someone else has to review it."
    return None


def why_closed_to_review(subject: Subject) -> str | None:
    if isinstance(subject, Hypothesis) and subject.is_archived:
        return "This is archived. Restore it to have it reviewed."
    if isinstance(subject, Hypothesis) and not (subject.is_open or subject.is_concluded):
        return "This was revised before any conclusion. Review its successor."
    return (
        "This verdict was voided, so there is nothing left to review."
        if subject.voided_at
        else None
    )
