"""Insights, and the channels they are kept on."""

from typing import Any

from ninja import Query

from tracker.actions import inputs
from tracker.actions import insights as actions
from tracker.api.hypotheses import InChannel
from tracker.api.routing import By, ListOf, MaybeBy, Request, Routes, Warned
from tracker.method import fields
from tracker.models import InsightType
from tracker.queries import insights as queries
from tracker.queries import shapes
from tracker.queries.lookup import Paging, page_of

routes = Routes("Insights and channels")


class CreateInsight(inputs.NewInsight, By): ...


class Editor(MaybeBy):
    updated_by: fields.OptionalName = None

    @property
    def editor(self) -> str | None:
        return self.updated_by or self.created_by


class UpdateInsight(inputs.InsightChanges, Editor): ...


class InsightQuery(InChannel, Paging):
    type: InsightType | None = None
    created_by: fields.OptionalName = None


class CreateChannel(inputs.NewChannel, By): ...


class UpdateChannel(inputs.ChannelChanges, Editor): ...


class WrittenInsight(Warned, shapes.Insight): ...


class WrittenChannel(Warned, shapes.Channel): ...


@routes.post("/insights", WrittenInsight)
def create_insight(request: Request, body: CreateInsight) -> Any:
    return actions.create_insight(request.auth.named(body.created_by), body)


@routes.get("/insights", ListOf[shapes.Insight])
def list_insights(request: Request, query: Query[InsightQuery]) -> Any:
    """Latest update first."""
    insights = queries.list_insights(
        request.auth.workspace,
        channel=query.channel,
        insight_type=query.type,
        created_by=query.created_by,
    )
    return page_of(insights, query)


@routes.get("/insights/{id}", shapes.Insight)
def get_insight(request: Request, id: str) -> Any:
    return queries.get_insight(request.auth.workspace, id)


@routes.patch("/insights/{id}", WrittenInsight)
def update_insight(request: Request, id: str, body: UpdateInsight) -> Any:
    return actions.update_insight(request.auth.named(body.editor), id, body)


@routes.delete("/insights/{id}")
def delete_insight(request: Request, id: str, query: Query[Editor]) -> None:
    """Its text stays in the event log."""
    actions.delete_insight(request.auth.named(query.editor), id)


@routes.post("/channels", WrittenChannel)
def create_channel(request: Request, body: CreateChannel) -> Any:
    """Gives a channel a goal. A channel can be used without one."""
    return actions.create_channel(request.auth.named(body.created_by), body)


@routes.get("/channels", ListOf[shapes.Channel])
def list_channels(request: Request, query: Query[Paging]) -> Any:
    """The channels that have a goal, by name."""
    return page_of(queries.list_channels(request.auth.workspace), query)


@routes.get("/channels/{path:name}", shapes.Channel)
def get_channel(request: Request, name: fields.ChannelName) -> Any:
    return queries.get_channel(queries.list_channels(request.auth.workspace), name)


@routes.patch("/channels/{path:name}", WrittenChannel)
def update_channel(request: Request, name: fields.ChannelName, body: UpdateChannel) -> Any:
    return actions.update_channel(request.auth.named(body.editor), name, body)


@routes.delete("/channels/{path:name}")
def delete_channel(request: Request, name: fields.ChannelName, query: Query[Editor]) -> None:
    """Removes the goal. Hypotheses and insights keep the channel."""
    actions.delete_channel(request.auth.named(query.editor), name)
