"""Where a visit starts: the way into a workspace, and what needs attention there."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from tracker.access.people import workspaces_of
from tracker.queries import activity, heartbeat, notifications, review_queue
from tracker.queries.investigations.board import list_investigations
from tracker.queries.lookup import Paging, page_of
from tracker.server.requests import base_url
from tracker.web.forms.hypotheses import CaptureForm
from tracker.web.requests import Request, paging

LAST_WORKSPACE_COOKIE = "tracker_workspace"
ROWS = 5
RECENT_SUBJECTS = 8


def root(request: Request) -> HttpResponse:
    mine = workspaces_of(request.user).order_by("claimable", "pk")
    last = request.COOKIES.get(LAST_WORKSPACE_COOKIE, "")
    workspace = (last.isprintable() and mine.filter(slug=last).first()) or mine.first()
    return redirect(workspace.page_path if workspace else "workspaces")


def workspaces(request: Request) -> HttpResponse:
    mine = workspaces_of(request.user).order_by("claimable", "name", "pk")
    return render(request, "workspaces/list.html", {"page": page_of(mine, paging(request))})


def home(request: Request) -> HttpResponse:
    actor, workspace = request.actor, request.actor.workspace
    mine = heartbeat.HeartbeatScope(workspace, actor.name, limit=ROWS)
    team = heartbeat.HeartbeatScope(workspace, limit=ROWS)
    my_open = list(mine.open[:ROWS])
    unread = notifications.unread_by(workspace, actor.name)
    asked = notifications.page_of_notifications(
        workspace, unread.filter(asked__isnull=False), Paging(limit=ROWS)
    )
    waiting = review_queue.waiting_unannounced(workspace, actor.name)
    context = {
        "capture": CaptureForm(request),
        "is_empty": not workspace.hypothesis_set.exists(),
        "deadlines": heartbeat.STEPS["deadlines"](team),
        "investigations": list_investigations(workspace, ("open", "provisional"))[:ROWS],
        "asked_total": asked.total + waiting.count(),
        "asked_rows": notifications.by_subject(asked.items),
        "waiting": waiting[:ROWS],
        "concluded": activity.concluded_lately(workspace, ROWS),
        "open": my_open or list(team.open[:ROWS]),
        "open_are_mine": bool(my_open),
        "activity": activity.recent_activity(workspace, RECENT_SUBJECTS),
        "base_url": base_url(request),
    }
    response = render(request, "workspaces/home.html", context)
    response.set_cookie(
        LAST_WORKSPACE_COOKIE,
        workspace.slug,
        365 * 86400,
        secure=request.is_secure(),
        samesite="Lax",
    )
    return response
