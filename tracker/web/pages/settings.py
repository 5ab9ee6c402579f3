"""Who gets in."""

from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from tracker.actions.keys import IssuedKey
from tracker.models import AccessEvent, CredentialKind
from tracker.queries import people, stories
from tracker.queries.lookup import Id, find, page_of
from tracker.server.requests import download
from tracker.transfer.exporting import workspace_json
from tracker.web.requests import Request, paging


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
    events = workspace.event_set.filter(credential_kind=CredentialKind.KEY, credential__in=prefixes)
    page = page_of(stories.worth_telling(events), paging(request))
    context = {
        "key": key,
        "issued": issued,
        "page": page,
        "recent": stories.tell(workspace, page.items),
    }
    return render(request, "settings/key.html", context)


def export_file(request: Request) -> HttpResponseBase:
    return download(workspace_json(request.actor), "workspace.json")


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return f"{_shown(value['old'])} → {_shown(value['new'])}"
    return {True: "on", False: "off"}[value] if isinstance(value, bool) else str(value)


def _details(event: AccessEvent) -> list[tuple[str, str]]:
    return [(name, _shown(value)) for name, value in sorted(event.data.items()) if value]


def access_log(request: Request) -> HttpResponse:
    page = page_of(people.access_log(request.actor.workspace), paging(request))
    rows = [(event, _details(event)) for event in page.items]
    return render(request, "settings/log.html", {"page": page, "rows": rows})
