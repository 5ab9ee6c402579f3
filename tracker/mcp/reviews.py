"""Tools for talking with colleagues, on a hypothesis or an investigation."""

from typing import Any
from uuid import UUID

from pydantic import Field

from tracker.access.actor import Actor
from tracker.actions import comments, inputs
from tracker.actions.journal import Written
from tracker.actions.reviews import decisions, requests
from tracker.actions.reviews.inputs import (
    HypothesisRequest,
    InvestigationRequest,
    NewReview,
    Withdrawal,
)
from tracker.mcp.shapes import PublicId, find_evidence, find_hypothesis
from tracker.mcp.tool import Arguments, Json, Toolbox
from tracker.method import fields
from tracker.method.errors import Refusal
from tracker.method.review import Decision, Stage
from tracker.models import Hypothesis, Subject
from tracker.queries.reviews import comments_on, open_requests, standing_reviews
from tracker.queries.shapes import without_blanks
from tracker.queries.subjects import SubjectId, find_investigation

tools = Toolbox()

LATEST_COMMENTS = 10


def _brief(row: object, *names: str) -> Json:
    return without_blanks({name: getattr(row, name) for name in ("id", "created_by", *names)})


def discussion_of(subject: Subject) -> Json:
    latest = comments_on(subject).filter(deleted_at=None).reverse()[:LATEST_COMMENTS]
    return without_blanks(
        {
            "review_status": subject.review_status,
            "review_requests": [
                _brief(each, "stage", "reviewer", "proposed") for each in open_requests(subject)
            ],
            "reviews": [_brief(each, "did", "note") for each in standing_reviews(subject)],
            "comments": [_brief(each, "content", "reply_to") for each in list(latest)[::-1]],
        }
    )


class OnEither(Arguments):
    id: PublicId = Field(description="Of a hypothesis or an investigation")


def _subject(actor: Actor, arguments: OnEither) -> Subject:
    workspace = actor.workspace
    return find_investigation(workspace, arguments.id) or find_hypothesis(workspace, arguments.id)


def _topic(subject: Subject, about: str | None) -> Json:
    if not (about and isinstance(subject, Hypothesis)):
        return {"check_id": about}
    return {"evidence_id": find_evidence(subject, about).id}


class AddComment(OnEither):
    content: fields.Text = Field(description="@name mentions someone")
    reply_to: UUID | None = Field(None, description="A comment or a review")
    about: PublicId | None = Field(None, description="Evidence, or a check")


@tools.add("adds")
def comment_add(actor: Actor, arguments: AddComment) -> Written[Json]:
    """Ask, answer or explain. A comment is not evidence."""
    subject = _subject(actor, arguments)
    new = inputs.NewComment.model_validate({**dict(arguments), **_topic(subject, arguments.about)})
    comment, warnings = comments.add_comment(actor, SubjectId.of(subject), new)
    return Written(_brief(comment, "mentions"), warnings)


class RequestReview(OnEither):
    stage: Stage
    reviewer: fields.OptionalName = Field(None, description="Left out, any member")
    note: fields.OptionalText = None
    proposed: dict[str, Any] | None = Field(
        None,
        description="{verdict: supported|refuted|inconclusive, outcome}, or for an investigation "
        "{result, summary, cause_ids}",
    )


@tools.add("adds")
def review_request(actor: Actor, arguments: RequestReview) -> Written[Json]:
    """Ask a person to review a plan or a conclusion. Their approval gives the proposed verdict."""
    subject = _subject(actor, arguments)
    asked = HypothesisRequest if isinstance(subject, Hypothesis) else InvestigationRequest
    new = asked.model_validate(dict(arguments))
    request, warnings = requests.request_review(actor, SubjectId.of(subject), new)
    return Written(_brief(request, "stage", "reviewer", "proposed"), warnings)


class GiveReview(OnEither):
    stage: Stage = Stage.CONCLUSION
    decision: Decision | None = None
    note: fields.OptionalText = None
    withdraw: UUID | None = Field(None, description="In place of decision: your review's id")


@tools.add("adds")
def review_give(actor: Actor, arguments: GiveReview) -> Written[Json]:
    """Review another's work. An objection holds its verdict; your approval is only advice."""
    wanted = SubjectId.of(_subject(actor, arguments))
    if bool(arguments.decision) == bool(arguments.withdraw):
        raise Refusal("Give a decision, or the id of a review to withdraw.")
    if arguments.withdraw:
        withdrawal = Withdrawal(note=arguments.note)
        review, warnings = decisions.withdraw_review(actor, wanted, arguments.withdraw, withdrawal)
    else:
        new = NewReview.model_validate(dict(arguments))
        review, warnings = decisions.give_review(actor, wanted, new)
    return Written(_brief(review, "did", "state"), warnings)
