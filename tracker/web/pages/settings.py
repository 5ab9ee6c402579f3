"""Who gets in."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone

from tracker.actions.keys import IssuedKey
from tracker.method.events.access import Area
from tracker.models import AccessEvent, CredentialKind
from tracker.queries import access_log as log
from tracker.queries import people, stories
from tracker.queries.lookup import Id, find, page_of
from tracker.server.requests import export
from tracker.transfer.exporting import workspace_json
from tracker.transfer.tables import csv_chunks
from tracker.web.requests import Request, paging, read_query

CHANGES_SHOWN = 20


def _unstored(response: HttpResponse) -> HttpResponse:
    response["Cache-Control"] = "no-store"
    return response


def members(request: Request, link: str | None = None) -> HttpResponse:
    workspace = request.actor.workspace
    context = {
        "page": page_of(people.list_members(workspace), paging(request)),
        "invitations": people.list_invitations(workspace),
        "link": link,
    }
    return _unstored(render(request, "settings/members.html", context))


def keys(request: Request, issued: IssuedKey | None = None) -> HttpResponse:
    page = page_of(people.list_keys(request.actor.workspace), paging(request))
    return _unstored(render(request, "settings/keys.html", {"page": page, "issued": issued}))


def key_activity(request: Request, id: Id) -> HttpResponse:
    """What was done with one key, and with those it issued: the first question after a leak."""
    workspace = request.actor.workspace
    key = find(people.list_keys(workspace), id, "key")
    issued = people.keys_issued_by(key)
    prefixes = [each.prefix for each in (key, *issued)]
    with_them = Q(credential_kind=CredentialKind.KEY, credential__in=prefixes)
    page = page_of(stories.worth_telling(workspace.event_set.filter(with_them)), paging(request))
    changes = workspace.accessevent_set.filter(with_them).order_by("-sequence")
    context = {
        "key": key,
        "issued": issued,
        "page": page,
        "rows": _with_details(changes[:CHANGES_SHOWN]),
        "recent": stories.tell(workspace, page.items),
    }
    return render(request, "settings/key.html", context)


def export_file(request: Request) -> HttpResponseBase:
    return export(request.actor, workspace_json(request.actor), "workspace.json")


def _entries(request: Request) -> tuple[log.AccessFilter, QuerySet[AccessEvent]]:
    wanted = read_query(request, log.AccessFilter)
    return wanted, log.access_log(request.actor, wanted, timezone.get_current_timezone())


def _with_details(entries: Iterable[AccessEvent]) -> list[tuple[AccessEvent, list[str]]]:
    return [(entry, log.details_of(entry)) for entry in entries]


def access_log(request: Request) -> HttpResponse:
    wanted, entries = _entries(request)
    page = page_of(entries, paging(request))
    context = {"page": page, "rows": _with_details(page.items), "wanted": wanted}
    return render(request, "settings/log.html", {**context, "areas": list(Area)})


def access_log_file(request: Request) -> HttpResponseBase:
    return export(request.actor, csv_chunks(log.as_table(_entries(request)[1])), "access-log.csv")
