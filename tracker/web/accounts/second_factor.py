"""Codes from an authenticator app, and recovery codes."""

from typing import Any

from allauth.mfa import signals
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.views import view_recovery_codes
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.views import deactivate_totp
from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from tracker.access.secrets import seal, unseal
from tracker.access.sessions import sign_in_of
from tracker.actions.accounts import end_sessions, note_change, note_failed_sign_in
from tracker.method.errors import NotAllowed
from tracker.models import User
from tracker.web.accounts.guard import address_of
from tracker.web.requests import Request


class SecondFactorAdapter(DefaultMFAAdapter):
    error_messages = {
        **DefaultMFAAdapter.error_messages,
        "incorrect_code": "That code is wrong, or was used already. Try the next one.",
    }

    def get_totp_label(self, user: User) -> str:
        return user.username

    def encrypt(self, text: str) -> str:
        return seal(text)

    def decrypt(self, encrypted_text: str) -> str:
        if (text := unseal(encrypted_text)) is None:
            raise NotAllowed(
                "The server’s SECRET_KEY has changed, so your second factor can’t be checked. "
                "Ask whoever runs it to remove yours."
            )
        return text


class _Code(forms.CharField):
    def __init__(self) -> None:
        attributes = {"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True}
        super().__init__(label="Code", widget=forms.TextInput(attributes))

    def to_python(self, value: Any) -> str:
        # Apps show a code as two groups of digits.
        return "".join(str(value or "").split())


class CodeForm(AuthenticateForm):
    code = _Code()


class FirstCodeForm(ActivateTOTPForm):
    code = _Code()

    def __init__(self, data: Any = None, **kwargs: Any) -> None:
        # An unbound one makes a new key, which would spoil a QR code that another tab shows.
        super().__init__(data=data or {}, **kwargs)
        self.is_bound = data is not None


def remove_factor(request: Request) -> HttpResponseBase:
    return deactivate_totp(request) if is_mfa_enabled(request.user) else redirect("account")


def show_codes(request: Request) -> HttpResponseBase:
    return view_recovery_codes(request) if is_mfa_enabled(request.user) else redirect("account")


def _note_factor(request: HttpRequest, user: User, *, has_one: bool) -> None:
    sign_in = sign_in_of(request.session, user)
    sign_in.model_copy(update={"second_factor": has_one}).keep_in(request.session)
    note_change(user, "second factor added" if has_one else "second factor removed")


@receiver(signals.authenticator_added)
def _added(request: HttpRequest, user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        _note_factor(request, user, has_one=True)
        end_sessions(user, but=request.session.session_key)


@receiver(signals.authenticator_removed)
def _removed(request: HttpRequest, user: User, authenticator: Authenticator, **_: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        _note_factor(request, user, has_one=False)


@receiver(signals.authenticator_reset)
def _renewed(user: User, **_: Any) -> None:
    note_change(user, "new recovery codes")


@receiver(signals.authentication_failed)
def _failed(request: HttpRequest, user: User, **_: Any) -> None:
    note_failed_sign_in(user, "wrong code", address_of(request))
