"""Ways in: the first admin, invitations, and sign-in, which is allauth's with sign-up closed."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import wraps
from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account import views as allauth
from allauth.account.adapter import DefaultAccountAdapter, get_adapter
from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, re_path, reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from tracker.access.setup import check_setup_token
from tracker.actions import people
from tracker.method.errors import InvalidField, Refusal
from tracker.models import User, Workspace
from tracker.queries.people import get_invitation

_SECOND_CLICK = timedelta(minutes=1)


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth counts for each Host header, so a guesser could start afresh by changing its port.
        return credentials.get("username", "").lower()

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("root")

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, template, *args, **kwargs)


class _PlainFields(forms.Form):
    """allauth's forms without the placeholders and help that repeat what our pages say."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.label, field.help_text = str(field.label).capitalize(), ""
            field.widget.attrs.pop("placeholder", None)


class SignInForm(_PlainFields, allauth_forms.LoginForm): ...


class ChangePasswordForm(_PlainFields, allauth_forms.ChangePasswordForm): ...


class NewPasswordForm(_PlainFields, allauth_forms.ResetPasswordKeyForm): ...


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username", "email")
        labels = {"email": "E-mail address"}
        help_texts = {
            "username": "What you write is recorded under this name.",
            "email": "Optional. For what is asked of you, and to reset your password.",
        }

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="")
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].label = "Password again"
        self.fields["password2"].help_text = ""


def _account_just_made(request: HttpRequest) -> User | None:
    username, password = (request.POST.get(name, "") for name in ("username", "password1"))
    recent = User.objects.filter(date_joined__gt=timezone.now() - _SECOND_CLICK)
    if password and username in recent.values_list("username", flat=True):
        # allauth limits the number of guesses, and refuses further ones as invalid.
        with suppress(forms.ValidationError):
            return get_adapter().authenticate(request, username=username, password=password)
    return None


def _survives_second_click(view: Callable[[HttpRequest], HttpResponse]) -> Callable:
    """The browser drops the first answer, which signed them in, and sends the form again."""

    @wraps(view)
    def checked(request: HttpRequest) -> HttpResponse:
        try:
            response = view(request)
        except Refusal:
            if not (user := _account_just_made(request)):
                raise
        else:
            if response.status_code != 200 or not (user := _account_just_made(request)):
                return response
        login(request, user)
        return redirect("root")

    return checked


@never_cache
@sensitive_post_parameters()
@_survives_second_click
def set_up(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "")
    check_setup_token(token)
    form = AccountForm(request)
    if form.is_valid():
        user = form.save(commit=False)
        try:
            workspace = people.create_first_admin(token, user, timezone.get_current_timezone_name())
        except InvalidField as refusal:
            form.add_error(refusal.field, refusal.message)
        else:
            login(request, user)
            demo = Workspace.objects.filter(slug=Workspace.DEMO_SLUG).first()
            return redirect((demo or workspace).page_path)
    return render(request, "account/set_up.html", {"form": form})


@never_cache
@sensitive_post_parameters()
@_survives_second_click
def join(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "")
    invitation = get_invitation(token)
    form = AccountForm(request)
    if isinstance(request.user, User):
        if request.method == "POST":
            return redirect(people.accept_invitation(token, request.user).page_path)
    elif form.is_valid():
        user = form.save(commit=False)
        try:
            workspace = people.accept_invitation(token, user)
        except InvalidField as refusal:
            form.add_error(refusal.field, refusal.message)
        else:
            login(request, user)
            return redirect(workspace.page_path)
    return render(request, "account/join.html", {"form": form, "invitation": invitation})


def sign_in(request: HttpRequest) -> HttpResponse:
    if not User.objects.exists():
        return render(request, "account/not_set_up.html")
    return allauth.login(request)


def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.CAN_SEND_MAIL:
        return render(request, "account/no_mail.html")
    return allauth.password_reset(request)


# Only the parts of allauth that the product uses are given an address.
urlpatterns = [
    path("setup/", set_up, name="set_up"),
    path("join/", join, name="join"),
    path("accounts/login/", sign_in, name="account_login"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path("accounts/password/", allauth.password_change, name="account_change_password"),
    path("accounts/password/set/", allauth.password_set, name="account_set_password"),
    path("accounts/reset/", reset_password, name="account_reset_password"),
    path("accounts/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "accounts/reset/done/",
        allauth.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^accounts/reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
]
