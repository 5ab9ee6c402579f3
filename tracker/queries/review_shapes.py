"""Comments, reviews and requests for them, as programs see them."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from tracker.method.hints import Notice
from tracker.method.review import Decision, ReviewState, Stage
from tracker.queries.shapes import Json, PageUrl, Shape, source


class Said(Shape):
    id: UUID
    content: str = Field(description="Empty once it is deleted.")
    reply_to: UUID | None = Field(description="A comment, or a review.")
    mentions: list[str]
    created_by: str
    created_at: datetime
    edited_at: datetime | None
    deleted_at: datetime | None


class Comment(Said):
    hypothesis_id: UUID
    evidence_id: UUID | None


class InvestigationComment(Said):
    investigation_id: UUID
    check_id: UUID | None


class AboutSubject(Shape):
    id: UUID
    hypothesis_id: UUID | None
    investigation_id: UUID | None
    stage: Stage
    note: str | None
    created_by: str
    created_at: datetime


class ReviewRequest(AboutSubject):
    title: str = source("subject", "title")
    reviewer: str | None = Field(description="Null asks any member.")
    proposed: Json | None
    url: PageUrl = source("page_path")
    closed_at: datetime | None


class Review(AboutSubject):
    decision: Decision
    state: ReviewState
    by_person: bool
    is_advice: bool = Field(description="An approval that came through a key, and doesn't count.")
    after_conclusion: bool
    check_id: UUID | None = Field(description="On an investigation: the check that it asked for.")
    ended_by: str | None
    ended_at: datetime | None
    end_reason: str | None


class UnreviewedVerdict(Shape):
    kind: str = source("subject", "noun")
    id: UUID = source("subject", "id")
    title: str = source("subject", "title")
    url: PageUrl = source("subject", "page_path")
    verdict: str
    weaknesses: list[Notice]
    given_by: str
    given_at: datetime
