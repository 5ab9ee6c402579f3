"""Who is here, what waits for a reviewer, and each reader's news."""

from typing import Any

from ninja import Query
from pydantic import Field

from tracker.actions import following, heartbeat, inputs
from tracker.api.agents import Acknowledged, as_acknowledged
from tracker.api.routing import ListOf, MaybeBy, Request, Routes
from tracker.api.subjects import Follow, Following, as_following
from tracker.method import fields
from tracker.method.names import ParticipantKind
from tracker.method.roles import Power, Role
from tracker.queries import notifications, participants, review_queue, review_shapes, shapes
from tracker.queries.lookup import Paging, page_of, page_of_list

routes = Routes("Comments and reviews")


class RequestQuery(Paging):
    reviewer: fields.OptionalName = Field(
        None, description="Those that name this reviewer, or ask any member."
    )


class NotificationQuery(Paging):
    agent: fields.Name
    include_read: bool = False


class ClearNotifications(MaybeBy):
    agent: fields.Name
    ids: inputs.Ids


class FollowChannel(Follow):
    channel: fields.ChannelName


class Participant(shapes.Shape):
    name: str
    kind: ParticipantKind
    role: Role | None = Field(description="Null unless it is a member.")


@routes.get("/participants", ListOf[Participant])
def list_participants(request: Request, query: Query[Paging]) -> Any:
    """People, then agents, then imported names."""
    return page_of(participants.list_participants(request.auth.workspace), query)


@routes.get("/review-requests", ListOf[review_shapes.ReviewRequest])
def list_open_requests(request: Request, query: Query[RequestQuery]) -> Any:
    """The longest waiting first."""
    return page_of(review_queue.open_requests_in(request.auth.workspace, query.reviewer), query)


@routes.get("/unreviewed-verdicts", ListOf[review_shapes.UnreviewedVerdict])
def list_unreviewed_verdicts(request: Request, query: Query[Paging]) -> Any:
    """Agents' latest verdicts that no person has reviewed, the weakest first."""
    return page_of_list(review_queue.unreviewed_verdicts(request.auth.workspace), query)


@routes.get("/notifications", ListOf[shapes.Notification])
def list_notifications(request: Request, query: Query[NotificationQuery]) -> Any:
    """One for each action: what is asked of this reader, then what it follows, then signals."""
    workspace = request.auth.workspace
    wanted = notifications.delivered_to if query.include_read else notifications.unread_by
    items = wanted(workspace, participants.spelled(workspace, query.agent))
    return notifications.page_of_notifications(workspace, items, query)


@routes.post("/notifications/ack", Acknowledged, status=200, needs=Power.COMMENT)
def clear_notifications(request: Request, body: ClearNotifications) -> Any:
    """Answers with how many were cleared. Any other id is passed over."""
    reader = request.auth.named(participants.spelled(request.auth.workspace, body.agent))
    return as_acknowledged(heartbeat.clear_notifications(reader, body.ids))


@routes.post("/follow-channel", Following, status=200, needs=Power.COMMENT)
def follow_channel(request: Request, body: FollowChannel) -> Any:
    """To hear of every verdict and comment in it. `following: false` stops that."""
    actor = request.auth.named(body.created_by)
    return as_following(following.follow_channel(actor, body.channel, body.following))
