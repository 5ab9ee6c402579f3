"""What the team has been doing and concluding lately."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tracker.method.notifications import prominence
from tracker.models import Event, InvestigationStatus, Subject, Workspace
from tracker.queries.stories import Story, news, tell

EVENTS_READ = 80
LINES_EACH = 3


class Thread(NamedTuple):
    # None for what is about no hypothesis or investigation, such as an insight.
    subject: Subject | None
    stories: list[Story]
    more: int


def one_for_each_action(events: Iterable[Event]) -> list[Event]:
    actions = defaultdict(list)
    for event in events:
        actions[event.action_id or event.id].append(event)
    return [
        min(each, key=lambda event: (prominence(event.payload), event.sequence))
        for each in actions.values()
    ]


def recent_activity(workspace: Workspace, most: int) -> list[Thread]:
    """The latest first, with one line for each action."""
    groups = defaultdict(list)
    for event in one_for_each_action(news(workspace.event_set.all())[:EVENTS_READ]):
        groups[event.hypothesis_id or event.investigation_id or event.id].append(event)
    shown = list(groups.values())[:most]
    told = tell(workspace, [event for group in shown for event in group[:LINES_EACH]])
    stories = {story.event.id: story for story in told}
    return [
        Thread(
            stories[group[0].id].subject,
            [stories[event.id] for event in group[:LINES_EACH]],
            len(group[LINES_EACH:]),
        )
        for group in shown
    ]


def concluded_lately(workspace: Workspace, most: int) -> list[Subject]:
    """A board's verdict stands for those of its explanations."""
    hypotheses = workspace.hypothesis_set.filter(
        verdict__isnull=False, board=None, imported_at=None, is_archived=False
    )
    answered = workspace.investigation_set.exclude(status=InvestigationStatus.OPEN)
    found = [
        *hypotheses.order_by("-concluded_at", "-id")[:most],
        *answered.order_by("-updated_at", "-id")[:most],
    ]
    return sorted(found, key=lambda each: each.verdict_given_at or each.created_at)[::-1][:most]
