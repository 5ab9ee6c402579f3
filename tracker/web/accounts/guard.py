"""What a session must be to count: young enough, and past a second factor where one is required."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.authentication import get_authentication_records
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone

from tracker.access.sessions import Method, SignIn, sign_in_of
from tracker.actions.accounts import note_sign_in
from tracker.method.errors import NotAllowed
from tracker.models import User
from tracker.web.errors import refusal_page
from tracker.web.middleware import CONTENT_SECURITY_POLICY
from tracker.web.requests import Request, View, signed_in

# Set on the session by the ways in that allauth knows nothing of.
METHOD = "sign_in_method"
_OPEN_WITHOUT_SECOND_FACTOR = {"mfa_activate_totp", "account_logout", "unsubscribe"}


def address_of(request: HttpRequest) -> str:
    return request.META.get("REMOTE_ADDR", "")


@receiver(user_logged_in)
def _remember_sign_in(request: HttpRequest, user: User, **_: Any) -> None:
    steps = [each["method"] for each in get_authentication_records(request, user)]
    sign_in = SignIn(
        at=timezone.now(),
        method=request.session.pop(METHOD, Method.PASSWORD),
        second_factor=steps[-1:] == ["mfa"],
        address=address_of(request),
        browser=request.headers.get("User-Agent", "")[:300],
    )
    sign_in.keep_in(request.session)
    note_sign_in(user, sign_in)


class SessionGuard:
    """In front of every view, so that it covers /admin/ and files fetched with a session."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)

    def process_view(self, request: Request, *_: Any) -> HttpResponseBase | None:
        if not request.user.is_authenticated:
            return None
        sign_in = sign_in_of(request.session, request.user)
        lacks_factor = sign_in.needs_second_factor and not sign_in.second_factor
        if sign_in.has_lapsed or (lacks_factor and is_mfa_enabled(request.user)):
            logout(request)
            return None
        assert request.resolver_match
        if not lacks_factor or request.resolver_match.url_name in _OPEN_WITHOUT_SECOND_FACTOR:
            return None
        if request.htmx or request.method == "POST":
            message = (
                "This server now requires a second factor, so nothing was saved. Set one up in "
                "another tab, then send this again."
            )
            return refusal_page(request, NotAllowed(message))
        return redirect("mfa_activate_totp")


def after_recent_sign_in(view: View) -> View:
    """For a change to how someone signs in, which a browser left open must not allow."""

    @signed_in
    @wraps(view)
    def checked(request: Request, **arguments: Any) -> HttpResponseBase:
        if sign_in_of(request.session, request.user).is_recent:
            return view(request, **arguments)
        return render(request, "account/sign_in_again.html")

    return checked


def leads_to_provider(view: View) -> View:
    """Browsers hold a form's redirects to the content policy, and a provider's may go anywhere."""

    @wraps(view)
    def relaxed(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        if settings.OIDC_ISSUER:
            policy = CONTENT_SECURITY_POLICY.replace("form-action 'self'", "form-action *")
            response["Content-Security-Policy"] = policy
        return response

    return relaxed
