"""OpenID Connect. allauth speaks the protocol, and we decide whose account it opens."""

import logging
from typing import Any
from urllib.parse import parse_qs, urlsplit

from allauth.account.utils import perform_login
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.openid_connect import views as allauth
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from pydantic import AwareDatetime, BaseModel
from requests import RequestException

from tracker.access.sessions import RECENT, Method, sign_in_of
from tracker.access.signing_in import PROVIDER_ID
from tracker.actions import single_sign_on as actions
from tracker.actions.accounts import note_failed_sign_in
from tracker.method.errors import InvalidField, NotAllowed, NotFound, Unavailable
from tracker.models import User
from tracker.queries.people import get_invitation
from tracker.web.accounts.guard import METHOD, address_of

logger = logging.getLogger(__name__)
_NEWCOMER = "newcomer"


class Newcomer(BaseModel):
    """Someone whom the provider has vouched for, and who has no account yet."""

    identity: actions.Identity
    at: AwareDatetime
    next: str | None

    @property
    def invitation_token(self) -> str | None:
        address = urlsplit(self.next or "")
        return (
            parse_qs(address.query).get("token", [None])[0]
            if address.path == reverse("join")
            else None
        )

    def has_namesake(self) -> bool:
        email = self.identity.email
        same_address = email and User.objects.filter(email__iexact=email).exists()
        return (
            bool(same_address) or User.objects.filter(username__iexact=self.identity.name).exists()
        )


class UsernameForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": "What you write is recorded under this name."}

    def validate_unique(self) -> None:
        """The constraint that ignores case covers it, and says so once."""


def _open_account(
    request: HttpRequest, newcomer: Newcomer, form: UsernameForm
) -> HttpResponse | None:
    if not form.is_valid():
        return None
    token = newcomer.invitation_token
    destination = get_invitation(token).workspace.page_path if token else newcomer.next
    try:
        user = actions.open_account(newcomer.identity, form.cleaned_data["username"], token)
    except InvalidField as refusal:
        form.add_error("username", refusal.message)
        return None
    request.session.pop(_NEWCOMER, None)
    request.session[METHOD] = Method.SINGLE_SIGN_ON
    return perform_login(request, user, redirect_url=destination)


def _welcome(request: HttpRequest, newcomer: Newcomer) -> HttpResponse:
    if token := newcomer.invitation_token:
        get_invitation(token)
    else:
        newcomer.identity.check_is_welcome()
    form = UsernameForm({"username": newcomer.identity.name})
    if not newcomer.has_namesake() and (response := _open_account(request, newcomer, form)):
        return response
    request.session[_NEWCOMER] = newcomer.model_dump(mode="json")
    return redirect("sso_new_account")


def _link(request: HttpRequest, identity: actions.Identity) -> HttpResponse:
    user = request.user
    if not (isinstance(user, User) and sign_in_of(request.session, user).is_recent):
        raise NotAllowed("That took too long, so nothing was linked. Start again under Account.")
    actions.link_account(user, identity, request.session.session_key)
    messages.success(request, f"Linked. From now on, sign in with {settings.OIDC_NAME}.")
    return redirect("account")


def _arrive(request: HttpRequest, login: SocialLogin) -> HttpResponse:
    told = login.account.extra_data
    claims = {**told.get("id_token", {}), **told.get("userinfo", {})}
    if told.get("id_token", {}).get("sub") != claims.get("sub"):
        raise NotAllowed("The provider’s ID token is missing, or is about someone else.")
    identity = actions.Identity.of_claims(login.account.uid, claims)
    if login.state.get("process") == "connect":
        return _link(request, identity)
    logout(request)
    if not login.is_existing:
        newcomer = Newcomer(identity=identity, at=timezone.now(), next=login.state.get("next"))
        return _welcome(request, newcomer)
    if not login.user.is_active:
        raise NotAllowed("This account is switched off. Ask whoever runs this server.")
    actions.follow_groups(login.user, identity)
    request.session[METHOD] = Method.SINGLE_SIGN_ON
    return perform_login(request, login.user, redirect_url=login.state.get("next"))


class ProviderAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """It always answers itself, so that allauth's own sign-up and linking are never reached."""
        try:
            raise ImmediateHttpResponse(_arrive(request, sociallogin))
        except (NotAllowed, NotFound, InvalidField) as refusal:
            user = sociallogin.user if sociallogin.is_existing else None
            reason = f"single sign-on, as {sociallogin.account.uid}: {refusal.message}"
            note_failed_sign_in(user, reason, address_of(request))
            context = {"why": refusal.message}
            page = render(request, "account/sso_failed.html", context, status=refusal.status)
            raise ImmediateHttpResponse(page) from None

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: Any = None,
        exception: Any = None,
        **_: Any,
    ) -> None:
        if exception:
            logger.error("Single sign-on failed: %.300s", exception)
            note_failed_sign_in(None, "single sign-on failed", address_of(request))
        elif isinstance(request.user, User) and "error" not in request.GET:
            # Back, or a reload, after a sign-in that worked.
            raise ImmediateHttpResponse(redirect("root"))
        raise ImmediateHttpResponse(render(request, "account/sso_failed.html", status=401))


def _check_is_on() -> None:
    if not settings.OIDC_ISSUER:
        raise NotFound("This server has no single sign-on.")


def start(request: HttpRequest, **_: str) -> HttpResponse:
    _check_is_on()
    if request.method != "POST":
        return redirect("account_login")
    try:
        return allauth.login(request, PROVIDER_ID)
    except (RequestException, KeyError) as error:
        logger.error("OIDC_ISSUER gave no configuration: %.300s", error)
        raise Unavailable("The sign-on provider can’t be reached. Try again shortly.") from None


def finish(request: HttpRequest, **_: str) -> HttpResponse:
    _check_is_on()
    return allauth.callback(request, PROVIDER_ID)


@never_cache
def new_account(request: HttpRequest) -> HttpResponse:
    """Where the provider's name for them won't do, or they may have an account already."""
    waiting = request.session.get(_NEWCOMER)
    newcomer = waiting and Newcomer.model_validate(waiting)
    if not newcomer or timezone.now() - newcomer.at > RECENT:
        return redirect("root")
    sent = request.POST if request.method == "POST" else None
    form = UsernameForm(sent, label_suffix="")
    context = {"form": form, "has_namesake": newcomer.has_namesake()}
    return _open_account(request, newcomer, form) or render(
        request, "account/sso_new.html", context
    )


def link_page(request: HttpRequest) -> HttpResponse:
    _check_is_on()
    return render(request, "account/sso_link.html")
