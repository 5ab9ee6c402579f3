"""An agent's last step: what others ask of it, its other news, and its open investigations."""

from django.db.models import Q, QuerySet

from tracker.models import InboxItem, Investigation, InvestigationStatus
from tracker.queries.heartbeat.step import HeartbeatScope, Note, Step
from tracker.queries.lookup import Paging
from tracker.queries.notifications import count_actions, list_notifications, unread_by


def _news(scope: HeartbeatScope, name: str) -> QuerySet[InboxItem]:
    """Plain news of its own hypotheses is in the inbox step."""
    items = unread_by(scope.workspace, name).filter(Q(asked__isnull=False) | Q(is_own=False))
    if channel := scope.channel:
        return items.filter(Q(hypothesis__channel=channel) | Q(investigation__channel=channel))
    return items


def _open_boards(scope: HeartbeatScope, name: str) -> QuerySet[Investigation]:
    unfinished = (InvestigationStatus.OPEN, InvestigationStatus.PROVISIONAL)
    found = scope.workspace.investigation_set.filter(owner=name, status__in=unfinished)
    return (found.filter(channel=scope.channel) if scope.channel else found).order_by("-updated_at")


def _as_note(investigation: Investigation) -> Note:
    state = {"status": investigation.status, "review_status": investigation.review_status}
    return Note(
        "investigation", investigation.channel, investigation.question, investigation.id, state
    )


def asked(scope: HeartbeatScope) -> Step:
    """Only what is asked counts as left to do, unless the inbox step has counted it."""
    assert scope.author
    news, boards = _news(scope, scope.author), _open_boards(scope, scope.author)
    heard, working_on = count_actions(news, scope.most + 1), boards[: scope.most + 1].count()
    to_do = heard and count_actions(news.filter(asked__isnull=False, is_own=False), scope.most)
    items = [
        *(
            list_notifications(scope.workspace, news, Paging(limit=scope.limit))
            if heard and scope.limit
            else ()
        ),
        *map(_as_note, boards[: min(scope.limit, working_on)]),
    ]
    total = min(heard, scope.most) + min(working_on, scope.most)
    return Step("asked", total, items, total - to_do, max(heard, working_on) > scope.most)
