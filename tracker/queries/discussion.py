"""A subject's comments and reviews as threads, and where its review stands for one reader."""

from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID

from django.db.models import QuerySet

from tracker.method.review import Decision, ReviewState, Stage, is_among
from tracker.models import (
    Check,
    Comment,
    Event,
    Evidence,
    Hypothesis,
    Review,
    ReviewRequest,
    Subject,
)
from tracker.queries import reviews
from tracker.queries.followers import followers_of
from tracker.queries.participants import kinds_of
from tracker.queries.stories import worth_telling


@dataclass
class Thread:
    first: Comment | Review
    replies: list[Comment] = field(default_factory=list)
    about: Evidence | Check | None = None

    @property
    def review(self) -> Review | None:
        return self.first if isinstance(self.first, Review) else None


@dataclass
class Discussion:
    subject: Subject
    reader: str

    @cached_property
    def comments(self) -> list[Comment]:
        return list(reviews.comments_on(self.subject))

    @cached_property
    def reviews(self) -> list[Review]:
        return list(reviews.reviews_of(self.subject)) if self.subject.has_reviews else []

    @cached_property
    def requests(self) -> list[ReviewRequest]:
        return reviews.open_requests(self.subject)

    @cached_property
    def threads(self) -> list[Thread]:
        """Oldest first. A reply to a reply joins the same thread."""
        topics: dict[UUID | None, Evidence | Check] = {
            **Evidence.objects.in_bulk({each.evidence_id for each in self.comments} - {None}),
            **Check.objects.in_bulk({each.check_id for each in self.comments} - {None}),
        }
        threads = [Thread(review) for review in self.reviews]
        thread_of: dict[UUID | None, Thread] = {each.first.id: each for each in threads}
        for comment in self.comments:
            if thread := thread_of.get(comment.reply_to):
                thread.replies.append(comment)
            else:
                thread = Thread(comment, about=topics.get(comment.evidence_id or comment.check_id))
                threads.append(thread)
            thread_of[comment.id] = thread
        return sorted(threads, key=lambda each: each.first.created_at)

    @cached_property
    def comments_by_topic(self) -> dict[UUID | None, list[Comment]]:
        """Those that stand, by the id of the evidence or the check that they are about."""
        found: dict[UUID | None, list[Comment]] = {}
        for each in self.comments:
            if not each.deleted_at:
                found.setdefault(each.evidence_id or each.check_id, []).append(each)
        return found

    @cached_property
    def kinds(self) -> dict[str, str]:
        said: list[Comment | Review] = [*self.comments, *self.reviews]
        return kinds_of(self.subject.workspace, {each.created_by for each in said})

    @property
    def latest_reviews(self) -> list[Review]:
        """Those that stand, and each stale approval that its reviewer has yet to give again."""
        last = {(each.created_by, each.stage): each for each in self.reviews}.values()
        stale = [each for each in last if each.state == ReviewState.STALE]
        return [each for each in self.reviews if each.stands or each in stale]

    @property
    def objections(self) -> list[Review]:
        return [each for each in self.reviews if each.stands and each.decision == Decision.OBJECT]

    @property
    def proposal(self) -> ReviewRequest | None:
        return reviews.proposal_among(self.requests)

    @property
    def why_not_review(self) -> str | None:
        return reviews.why_not_review(self.reader, self.subject, self.proposal)

    @property
    def is_open_to_review(self) -> bool:
        return not reviews.why_closed_to_review(self.subject)

    @property
    def is_asked_of_reader(self) -> bool:
        return bool(self._asked_of_reader) and not self.why_not_review

    @property
    def _asked_of_reader(self) -> list[ReviewRequest]:
        return [r for r in self.requests if not r.reviewer or is_among(self.reader, [r.reviewer])]

    @property
    def likely_stage(self) -> Stage:
        """Before anything has been found, only the plan can be judged."""
        subject = self.subject
        if isinstance(subject, Hypothesis):
            has_findings = bool(subject.evidence_total)
        else:
            has_findings = Check.objects.filter(
                investigation=subject.id, result__isnull=False
            ).exists()
        return Stage.CONCLUSION if has_findings or subject.verdict else Stage.PLAN

    @property
    def stage_to_review(self) -> Stage:
        asked = self._asked_of_reader or self.requests
        return Stage(asked[-1].stage) if asked else self.likely_stage

    @cached_property
    def is_followed(self) -> bool:
        return self.reader in followers_of(self.subject.workspace, [self.subject])[self.subject.id]


def since_last_look(subject: Subject, name: str) -> tuple[Event | None, QuerySet[Event]]:
    """The reader's last review or comment, and what others have done since. Reads leave no mark."""
    log = Event.objects.filter(**subject.as_subject)
    last = log.filter(created_by=name).order_by("-sequence").first()
    later = log.filter(sequence__gt=last.sequence) if last else log.none()
    return last, worth_telling(later)
