"""What waits for a reviewer: open requests, and agents' verdicts that nobody has looked at."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from tracker.method import weakness
from tracker.method.events.boards import VerdictGiven
from tracker.method.events.hypotheses import StatusChanged
from tracker.method.hints import Notice
from tracker.method.review import Decision, ReviewState, ReviewStatus
from tracker.models import (
    CredentialKind,
    Event,
    Explanation,
    Hypothesis,
    Investigation,
    InvestigationStatus,
    Review,
    ReviewRequest,
    Subject,
    Workspace,
)
from tracker.queries.notifications import requests_told_of, unread_by
from tracker.queries.participants import spelled

# Of hypotheses and of investigations, the latest so many are ranked.
MOST_RANKED = 500


def open_requests_in(workspace: Workspace, reviewer: str | None = None) -> QuerySet[ReviewRequest]:
    """The longest waiting first. A reviewer's include those to any member that they may answer.

    Each carries `is_with_author`: an objection or a request for a check awaits an answer.
    """
    unanswered = Review.objects.filter(
        Q(hypothesis=OuterRef("hypothesis")) | Q(investigation=OuterRef("investigation")),
        state=ReviewState.STANDING,
        by_person=True,
    ).exclude(decision=Decision.APPROVE)
    requests = (
        workspace.reviewrequest_set.filter(closed_at=None)
        .exclude(hypothesis__is_archived=True)
        .annotate(is_with_author=Exists(unanswered))
        .select_related("hypothesis__workspace", "investigation__workspace")
        .order_by("created_at", "id")
    )
    if not reviewer:
        return requests
    name = spelled(workspace, reviewer)
    own = Q(created_by=name) | Q(hypothesis__concluded_by=name)
    for subject in (Hypothesis.noun, Investigation.noun):
        own |= Q(**{f"{subject}__created_by": name}) | Q(**{f"{subject}__owner": name})
    return requests.filter(Q(reviewer=name) | Q(reviewer=None) & ~own)


def waiting_for(workspace: Workspace, reviewer: str) -> QuerySet[ReviewRequest]:
    return open_requests_in(workspace, reviewer).filter(Q(is_with_author=False))


def waiting_unannounced(workspace: Workspace, reviewer: str) -> QuerySet[ReviewRequest]:
    """A request still waits for someone who cleared its notification, or joined after it."""
    announced = requests_told_of(unread_by(workspace, reviewer))
    return waiting_for(workspace, reviewer).exclude(id__in=announced)


def disputed(workspace: Workspace, most: int) -> list[Subject]:
    in_dispute = {"review_status": ReviewStatus.DISPUTED, "voided_at": None}
    hypotheses = workspace.hypothesis_set.filter(has_reviews=True, is_archived=False, **in_dispute)
    investigations = workspace.investigation_set.filter(**in_dispute)
    return [*investigations.order_by("-updated_at")[:most], *hypotheses.order_by("-id")[:most]]


@dataclass
class UnreviewedVerdict:
    subject: Subject
    verdict: str
    given_by: str
    given_at: datetime
    weaknesses: list[Notice]


def _of_hypotheses(workspace: Workspace) -> list[UnreviewedVerdict]:
    by_program = Event.objects.filter(
        hypothesis=OuterRef("pk"),
        event_type=StatusChanged.event_type,
        created_at=OuterRef("concluded_at"),
    ).exclude(credential_kind=CredentialKind.USER)
    # A board's verdict is reviewed as a whole.
    with_a_board = Explanation.objects.filter(
        hypothesis=OuterRef("pk"), investigation__final_verdict__isnull=False
    )
    concluded = workspace.hypothesis_set.filter(
        Exists(by_program),
        ~Exists(with_a_board),
        verdict__isnull=False,
        review_status=None,
        voided_at=None,
        imported_at=None,
        is_archived=False,
    )
    return [
        UnreviewedVerdict(
            each, each.verdict, each.concluded_by, each.concluded_at, weakness.of_hypothesis(each)
        )
        for each in concluded.order_by("-concluded_at", "-id")[:MOST_RANKED]
        if each.verdict and each.concluded_by and each.concluded_at
    ]


def _of_investigations(workspace: Workspace) -> list[UnreviewedVerdict]:
    verdicts = Event.objects.filter(
        investigation=OuterRef("pk"), event_type=VerdictGiven.event_type
    ).order_by("-sequence")
    answered = (
        workspace.investigation_set.filter(review_status=None, voided_at=None)
        .exclude(status=InvestigationStatus.OPEN)
        .annotate(given_with=Subquery(verdicts.values("credential_kind")[:1]))
        .exclude(given_with=CredentialKind.USER)
    )
    return [
        UnreviewedVerdict(
            each,
            verdict["result"],
            verdict["created_by"],
            datetime.fromisoformat(verdict["created_at"]),
            weakness.of_board_verdict(verdict),
        )
        for each in answered.order_by("-updated_at", "-id")[:MOST_RANKED]
        if (verdict := each.latest_verdict)
    ]


def unreviewed_verdicts(workspace: Workspace) -> list[UnreviewedVerdict]:
    """Given through a key or a command, the weakest first, and among equals the latest."""
    found = _of_hypotheses(workspace) + _of_investigations(workspace)
    return sorted(
        found, key=lambda each: (weakness.total(each.weaknesses), each.given_at), reverse=True
    )
