"""From a request to a signed-in person in a workspace."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.cache import patch_cache_control, patch_vary_headers
from django_htmx.middleware import HtmxDetails
from pydantic import BaseModel, ValidationError

from tracker.access.actor import Actor
from tracker.access.people import actor_among, workspaces_of
from tracker.actions.mail import note_reading
from tracker.method import limits
from tracker.method.errors import Refusal, Unauthenticated, describe
from tracker.method.roles import Power
from tracker.models import Hypothesis, Investigation, Subject, User
from tracker.queries.changes import subject_marker, with_change_marker
from tracker.queries.lookup import Paging
from tracker.web.middleware import reader_zone

View = Callable[..., HttpResponseBase]
Query = TypeVar("Query", bound=BaseModel)


class Request(HttpRequest):
    user: User
    htmx: HtmxDetails
    actor: Actor
    change_marker: str


def signed_in(view: View) -> View:
    @wraps(view)
    def checked(request: Request, **arguments: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            response = view(request, **arguments)
            patch_cache_control(response, private=True, no_cache=True)
            if request.htmx:
                # It has a page's address, so Back would find it in the cache in the page's place.
                patch_cache_control(response, no_store=True)
            patch_vary_headers(response, ["HX-Request"])
            return response
        if request.htmx or request.method == "POST":
            raise Unauthenticated(
                "You are signed out, so nothing was saved. Sign in from another tab, "
                "then send this again."
            )
        return redirect_to_login(request.get_full_path())

    return checked


def _has_seen_it(request: Request, arguments: dict[str, Any]) -> bool:
    """An open page asks for itself every few seconds, saying what it last saw."""
    marker = request.change_marker = str(request.actor.workspace.change_marker)  # type: ignore[attr-defined]
    seen, _, seen_of_subject = request.headers.get("X-Seen", "").partition(".")
    if seen == marker:
        return True
    page = request.resolver_match and request.resolver_match.url_name
    if page not in (Hypothesis.noun, Investigation.noun):
        return False
    of_subject = subject_marker(request.actor, str(page), arguments["id"])
    request.change_marker = f"{marker}.{of_subject}"
    return seen_of_subject == of_subject


def in_workspace(view: View, needs: Power = Power.READ) -> View:
    @signed_in
    @wraps(view)
    def entered(request: Request, slug: str, **arguments: Any) -> HttpResponseBase:
        workspaces = with_change_marker(workspaces_of(request.user))
        request.actor = actor_among(workspaces, request.user, slug)
        request.actor.require(needs)
        workspace = request.actor.workspace
        if _has_seen_it(request, arguments):
            return HttpResponse(status=204)
        with timezone.override(reader_zone(request) or workspace.zone):
            return view(request, **arguments)

    return entered


def note_visit(request: Request, subject: Subject) -> None:
    # A page that updates itself may be in a tab that nobody looks at.
    if "X-Seen" not in request.headers:
        note_reading(request.actor, subject)


def read_query(request: HttpRequest, model: type[Query]) -> Query:
    try:
        return model.model_validate({name: value for name, value in request.GET.items() if value})
    except ValidationError as error:
        raise Refusal(f"This address can’t be read. {describe(error)}") from None


def paging(request: HttpRequest, size: int = 50, name: str = "page") -> Paging:
    asked = request.GET.get(name, "")
    number = max(1, int(asked[:9])) if asked.isdecimal() else 1
    return Paging(offset=min((number - 1) * size, limits.OFFSET), limit=size)
