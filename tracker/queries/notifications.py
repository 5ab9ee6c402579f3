"""A reader's news. The events of one action are one notification, led by the weightiest."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Case, Max, Q, QuerySet, When
from django.db.models.functions import Coalesce

from tracker.method.notifications import SIGNAL, Asked, advice_on, kind_of, prominence, rank_of
from tracker.method.signals import SIGNAL_TYPES, Priority
from tracker.models import InboxItem, Subject, Workspace
from tracker.queries.inbox import with_suggestions
from tracker.queries.lookup import Page, Paging
from tracker.queries.stories import Story, tell

# An event from release 1.0.0 is an action by itself.
ACTION = Coalesce("event__action_id", "event__id")
_PRESSING = Case(
    When(asked__isnull=False, then=2),
    When(~Q(event__event_type__in=SIGNAL_TYPES), then=1),
    default=0,
)


@dataclass
class Notification:
    story: Story
    subject: Subject
    kind: str
    priority: str
    suggested_action: str | None
    event_ids: list[UUID]
    read_at: datetime | None

    @property
    def id(self) -> UUID:
        return self.story.event.id

    @property
    def is_asked(self) -> bool:
        return self.kind in list(Asked)

    @property
    def hypothesis_id(self) -> UUID | None:
        return self.story.event.hypothesis_id

    @property
    def investigation_id(self) -> UUID | None:
        return self.story.event.investigation_id

    @property
    def related_ids(self) -> dict[str, str]:
        """What an answer needs: the comment or review to reply to, and the check to record."""
        check_id = self.story.event.data.get("check_id")
        found = {"reply_to": self.story.place_in_discussion, "check_id": check_id}
        return {name: str(value) for name, value in found.items() if value}

    @property
    def text(self) -> str:
        return self.story.text

    @property
    def page_path(self) -> str:
        if self.kind in (Asked.REVIEW_REQUESTED, Asked.CHECK_ANSWERED):
            return f"{self.subject.page_path}review/"
        return self.story.page_path or self.subject.page_path


def delivered_to(workspace: Workspace, name: str) -> QuerySet[InboxItem]:
    return InboxItem.objects.filter(workspace=workspace, recipient=name)


def unread_by(workspace: Workspace, name: str) -> QuerySet[InboxItem]:
    return delivered_to(workspace, name).filter(read_at=None)


def of_actions(items: QuerySet[InboxItem], actions: Collection[UUID]) -> QuerySet[InboxItem]:
    return items.alias(action=ACTION).filter(action__in=actions)


def count_actions(items: QuerySet[InboxItem], most: int | None = None) -> int:
    return items.values(action=ACTION).distinct()[:most].count()


def requests_told_of(items: QuerySet[InboxItem]) -> list[str]:
    asks = items.filter(asked=Asked.REVIEW_REQUESTED)
    return [data["request_id"] for data in asks.values_list("event__data", flat=True)]


def _kind(item: InboxItem) -> str:
    return kind_of(item.event.payload, item.asked)


def _weight(item: InboxItem) -> tuple[int, ...]:
    """Lowest leads. A board's verdict speaks for the conclusions that came with it."""
    telling = prominence(item.event.payload)
    return rank_of(_kind(item)), not item.investigation_id, -item.priority, telling, item.event_id


def _notifications(workspace: Workspace, groups: list[list[InboxItem]]) -> list[Notification]:
    leaders = [min(group, key=_weight) for group in groups]
    signals = with_suggestions(workspace, [each for each in leaders if _kind(each) == SIGNAL])
    on_signals = {entry.event.id: entry.suggested_action for entry in signals}
    stories = tell(workspace, [each.event for each in leaders])
    return [
        Notification(
            story,
            story.subject,
            _kind(leader),
            Priority(max(each.priority for each in group)).name.lower(),
            on_signals.get(leader.event.id)
            or advice_on(_kind(leader), is_concluded=story.subject.is_concluded),
            [each.event.id for each in group],
            leader.read_at,
        )
        for group, leader, story in zip(groups, leaders, stories, strict=True)
        if story.subject
    ]


def list_notifications(
    workspace: Workspace, items: QuerySet[InboxItem], paging: Paging, *, by_time: bool = False
) -> list[Notification]:
    """What is asked first, then what is followed, then signals. Within each, the urgent first."""
    actions = items.values(action=ACTION).annotate(
        pressing=Max(_PRESSING), urgency=Max("priority"), newest=Max("event")
    )
    order = ("-newest",) if by_time else ("-pressing", "-urgency", "-newest")
    shown = actions.order_by(*order)[paging.offset : paging.offset + paging.limit]
    wanted = [each["action"] for each in shown]
    groups = defaultdict(list)
    for item in of_actions(items, wanted).select_related("event", "hypothesis").order_by("event"):
        groups[item.event.action_id or item.event.id].append(item)
    # One may have been cleared between the two queries.
    return _notifications(workspace, [groups[each] for each in wanted if each in groups])


def page_of_notifications(
    workspace: Workspace, items: QuerySet[InboxItem], paging: Paging, *, by_time: bool = False
) -> Page[Notification]:
    found = list_notifications(workspace, items, paging, by_time=by_time)
    return Page(found, count_actions(items), paging.offset, paging.limit)


def by_subject(notifications: list[Notification]) -> list[list[Notification]]:
    """A row for each subject, with its most important notification first."""
    rows = defaultdict(list)
    for each in notifications:
        rows[each.subject.id].append(each)
    return [sorted(row, key=lambda each: rank_of(each.kind)) for row in rows.values()]
