"""Signing in with a password, changing it and resetting it."""

import logging
import time
from functools import wraps
from threading import Thread
from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account import signals
from allauth.account import views as allauth
from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import ratelimit
from django import forms
from django.conf import settings
from django.core.mail import EmailMessage
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from tracker.access.signing_in import may_use_password
from tracker.actions.accounts import note_change, note_failed_sign_in
from tracker.method.errors import NotAllowed
from tracker.models import User
from tracker.web.accounts.guard import METHOD, address_of, leads_to_provider
from tracker.web.requests import View

logger = logging.getLogger(__name__)
# Asking for a reset takes this long whether or not the address has an account.
RESET_SECONDS = 1


def _no_password() -> str:
    return f"This account takes no password. Sign in with {settings.OIDC_NAME}."


def _send(message: EmailMessage) -> None:
    try:
        message.send()
    except (OSError, ValueError) as error:
        logger.error("A password reset could not be mailed: %s", type(error).__name__)


class AccountAdapter(DefaultAccountAdapter):
    error_messages = {
        **DefaultAccountAdapter.error_messages,
        "too_many_login_attempts": "Too many failed tries. Wait 5 minutes, then try again.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth counts for each Host header, so a guesser could start afresh by changing its port.
        return credentials.get("username", "").lower()

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        if not settings.PASSWORD_SIGN_IN:
            raise forms.ValidationError(_no_password())
        user = super().authenticate(request, **credentials)
        if user and not user.is_active:
            note_failed_sign_in(user, "the account is switched off", address_of(request))
        elif user and not may_use_password(user):
            note_failed_sign_in(user, "a password, for a linked account", address_of(request))
            raise forms.ValidationError(_no_password())
        request.session.pop(METHOD, None)
        return user

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        user = User.objects.filter(username__iexact=credentials.get("username", "")).first()
        reason = "wrong password" if user else "no such account"
        note_failed_sign_in(user, reason, address_of(request))

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        if may_use_password(user):
            message = self.render_mail("account/email/password_reset_key", email, context)
            # A slow or failing mail server must not show which addresses have accounts.
            Thread(target=_send, args=[message], daemon=True).start()

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("root")

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, template, *args, **kwargs)


@receiver([signals.password_changed, signals.password_set])
def _note_new_password(user: User, **_: Any) -> None:
    note_change(user, "password changed")


@receiver(signals.password_reset)
def _lift_lockout(request: HttpRequest, user: User, **_: Any) -> None:
    ratelimit.clear(request, action="login_failed", key=user.username.lower())
    note_change(user, "password reset")


class PlainFields(forms.Form):
    """allauth's forms without the placeholders and help that repeat what our pages say."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.label, field.help_text = str(field.label).capitalize(), ""
            field.widget.attrs.pop("placeholder", None)


class SignInForm(PlainFields, allauth_forms.LoginForm): ...


class ChangePasswordForm(PlainFields, allauth_forms.ChangePasswordForm): ...


class NewPasswordForm(PlainFields, allauth_forms.ResetPasswordKeyForm): ...


def needs_passwords(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        user = request.user
        if not (may_use_password(user) if isinstance(user, User) else settings.PASSWORD_SIGN_IN):
            raise NotAllowed(_no_password())
        return view(request, **arguments)

    return checked


@leads_to_provider
def sign_in(request: HttpRequest) -> HttpResponse:
    if not User.objects.exists():
        return render(request, "account/not_set_up.html")
    return allauth.login(request)


def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.CAN_SEND_MAIL:
        return render(request, "account/no_mail.html")
    done_at = time.monotonic() + RESET_SECONDS
    response = allauth.password_reset(request)
    if response.status_code == 302:
        time.sleep(max(0, done_at - time.monotonic()))
    return response
