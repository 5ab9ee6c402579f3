"""Insights and channels."""

from django.db.models import Prefetch, QuerySet

from tracker.method.errors import NotFound
from tracker.method.tallies import Counted
from tracker.models import Channel, Hypothesis, Insight, InsightType, Workspace
from tracker.queries.lookup import Id, find
from tracker.queries.tallies import tallies_of


def list_insights(
    workspace: Workspace,
    *,
    channel: str | None = None,
    insight_type: str | None = None,
    created_by: str | None = None,
) -> QuerySet[Insight]:
    wanted = {"channel": channel, "insight_type": insight_type, "created_by": created_by}
    insights = workspace.insight_set.filter(**{name: v for name, v in wanted.items() if v})
    tied = Prefetch("hypotheses", Hypothesis.objects.only("statement"))
    return insights.prefetch_related(tied).order_by("-updated_at", "-id")


def get_insight(workspace: Workspace, insight_id: Id) -> Insight:
    return find(list_insights(workspace), insight_id, "insight")


def newest_prior(workspace: Workspace, channel: str) -> Insight | None:
    priors = workspace.insight_set.filter(
        channel=channel, insight_type=InsightType.PRIOR, metadata__has_key="prior"
    )
    return priors.order_by("-updated_at").first()


def list_channels(workspace: Workspace, name: str | None = None) -> QuerySet[Channel]:
    channels = workspace.channel_set.order_by("name")
    return channels.filter(name=name) if name else channels


def get_channel(channels: QuerySet[Channel], name: str) -> Channel:
    for channel in channels.filter(name=name):
        return channel
    raise NotFound(f"The channel {name} has no goal on record. Define it to give it one.")


def channel_names(workspace: Workspace) -> list[str]:
    """Every channel in use, defined or not."""
    used = tallies_of(workspace, Counted.HYPOTHESES, Counted.ARCHIVED).values_list(
        "channel", flat=True
    )
    names = used.union(
        workspace.insight_set.values_list("channel"), workspace.channel_set.values_list("name")
    )
    return sorted(name for name in names if name)
