"""What hypotheses and investigations both offer: comments, reviews, following and handing over."""

from typing import Any

from ninja import Query

from tracker.actions import comments, following
from tracker.actions.inputs import CommentChanges, NewComment, Reason
from tracker.actions.journal import Written
from tracker.actions.reviews import decisions, inputs, requests
from tracker.api.routing import By, ListOf, MaybeBy, Request, Routes, Warned
from tracker.method.roles import Power
from tracker.models import Hypothesis, Investigation
from tracker.queries import review_shapes as shapes
from tracker.queries import reviews
from tracker.queries.lookup import Paging, page_of
from tracker.queries.subjects import SubjectId, get_subject


class AddComment(NewComment, By): ...


class EditComment(CommentChanges, MaybeBy): ...


class RequestHypothesisReview(inputs.HypothesisRequest, MaybeBy): ...


class RequestInvestigationReview(inputs.InvestigationRequest, MaybeBy): ...


class GiveReview(inputs.NewReview, By): ...


class WithdrawReview(inputs.Withdrawal, MaybeBy): ...


class DismissReview(Reason, MaybeBy): ...


class HandOver(inputs.Handover, MaybeBy): ...


class Follow(MaybeBy):
    following: bool = True


class Following(Warned):
    following: bool


class Owned(Warned):
    owner: str


class WrittenComment(Warned, shapes.Comment): ...


class WrittenInvestigationComment(Warned, shapes.InvestigationComment): ...


class WrittenRequest(Warned, shapes.ReviewRequest): ...


class WrittenReview(Warned, shapes.Review): ...


def as_following(written: Written[bool]) -> Written[dict[str, bool]]:
    return Written({"following": written.value}, written.warnings)


def _comment_routes(routes: Routes, path: str, noun: str, shape: Any, written: Any) -> None:
    @routes.post(f"{path}/comments", written, needs=Power.COMMENT)
    def add_comment(request: Request, id: str, body: AddComment) -> Any:
        """It reaches the followers, anyone mentioned, and the author of what it replies to."""
        return comments.add_comment(request.auth.named(body.created_by), SubjectId(noun, id), body)

    @routes.get(f"{path}/comments", ListOf[shape])
    def list_comments(request: Request, id: str, query: Query[Paging]) -> Any:
        """Oldest first."""
        subject = get_subject(request.auth.workspace, SubjectId(noun, id))
        return page_of(reviews.comments_on(subject), query)

    @routes.patch(f"{path}/comments/{{comment_id}}", written, needs=Power.COMMENT)
    def edit_comment(request: Request, id: str, comment_id: str, body: EditComment) -> Any:
        """Only its author can."""
        actor = request.auth.named(body.created_by)
        return comments.edit_comment(actor, SubjectId(noun, id), comment_id, body)

    @routes.delete(f"{path}/comments/{{comment_id}}", needs=Power.COMMENT)
    def delete_comment(request: Request, id: str, comment_id: str, query: Query[MaybeBy]) -> None:
        """Only its author can. Its place stays, and the timeline keeps its words."""
        actor = request.auth.named(query.created_by)
        comments.delete_comment(actor, SubjectId(noun, id), comment_id)


def _request_routes(routes: Routes, path: str, noun: str, asked: Any) -> None:
    @routes.post(f"{path}/review-requests", WrittenRequest)
    def request_review(request: Request, id: str, body: asked) -> Any:
        """With `proposed`, a person's approval gives that verdict."""
        actor = request.auth.named(body.created_by)
        return requests.request_review(actor, SubjectId(noun, id), body)

    @routes.get(f"{path}/review-requests", ListOf[shapes.ReviewRequest])
    def list_requests(request: Request, id: str, query: Query[Paging]) -> Any:
        """Open and closed, oldest first."""
        subject = get_subject(request.auth.workspace, SubjectId(noun, id))
        found = reviews.requests_of(subject).select_related(f"{noun}__workspace")
        return page_of(found, query)

    @routes.post(f"{path}/review-requests/{{request_id}}/withdraw", WrittenRequest, status=200)
    def withdraw_request(
        request: Request, id: str, request_id: str, body: MaybeBy = MaybeBy()
    ) -> Any:
        actor = request.auth.named(body.created_by)
        return requests.withdraw_request(actor, SubjectId(noun, id), request_id)


def _review_routes(routes: Routes, path: str, noun: str) -> None:
    one = f"{path}/reviews/{{review_id}}"

    @routes.post(f"{path}/reviews", WrittenReview, needs=Power.COMMENT)
    def give_review(request: Request, id: str, body: GiveReview) -> Any:
        """An objection holds the gate. An approval through a key is only advice."""
        return decisions.give_review(request.auth.named(body.created_by), SubjectId(noun, id), body)

    @routes.get(f"{path}/reviews", ListOf[shapes.Review])
    def list_reviews(request: Request, id: str, query: Query[Paging]) -> Any:
        """Oldest first, with those that no longer stand."""
        subject = get_subject(request.auth.workspace, SubjectId(noun, id))
        return page_of(reviews.reviews_of(subject), query)

    @routes.post(f"{one}/withdraw", WrittenReview, status=200, needs=Power.COMMENT)
    def withdraw_review(
        request: Request, id: str, review_id: str, body: WithdrawReview = WithdrawReview()
    ) -> Any:
        """Only its reviewer can."""
        actor = request.auth.named(body.created_by)
        return decisions.withdraw_review(actor, SubjectId(noun, id), review_id, body)

    @routes.post(f"{one}/dismiss", WrittenReview, status=200, needs=Power.ADMINISTER)
    def dismiss_review(request: Request, id: str, review_id: str, body: DismissReview) -> Any:
        """Needs a key owned by an admin."""
        actor = request.auth.named(body.created_by)
        return decisions.dismiss_review(actor, SubjectId(noun, id), review_id, body)


def _people_routes(routes: Routes, path: str, noun: str) -> None:
    @routes.post(f"{path}/follow", Following, status=200, needs=Power.COMMENT)
    def follow(request: Request, id: str, body: Follow = Follow()) -> Any:
        """`following: false` leaves it. What is asked of you still arrives."""
        actor = request.auth.named(body.created_by)
        return as_following(following.follow_subject(actor, SubjectId(noun, id), body.following))

    @routes.post(f"{path}/hand-over", Owned, status=200)
    def hand_over(request: Request, id: str, body: HandOver) -> Any:
        """Its author and its scores stay."""
        return following.hand_over(request.auth.named(body.created_by), SubjectId(noun, id), body)


def _routes(
    path: str, noun: str, comment: tuple[Any, Any], asked: Any, name_suffix: str = ""
) -> Routes:
    routes = Routes("Comments and reviews", name_suffix)
    _comment_routes(routes, path, noun, *comment)
    _request_routes(routes, path, noun, asked)
    _review_routes(routes, path, noun)
    _people_routes(routes, path, noun)
    return routes


on_hypotheses = _routes(
    "/hypotheses/{id}", Hypothesis.noun, (shapes.Comment, WrittenComment), RequestHypothesisReview
)
on_investigations = _routes(
    "/investigations/{id}",
    Investigation.noun,
    (shapes.InvestigationComment, WrittenInvestigationComment),
    RequestInvestigationReview,
    "_on_investigation",
)
