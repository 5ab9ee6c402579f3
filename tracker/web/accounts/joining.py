"""Making an account with a password: the first admin, and invitations."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import wraps

from allauth.account.adapter import get_adapter
from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from tracker.access.sessions import Method
from tracker.access.setup import check_setup_token
from tracker.actions import people
from tracker.method.errors import InvalidField, Refusal
from tracker.models import User, Workspace
from tracker.queries.people import get_invitation
from tracker.web.accounts.guard import METHOD, leads_to_provider

_SECOND_CLICK = timedelta(minutes=1)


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
            request.session[METHOD] = Method.LINK
            login(request, user)
            demo = Workspace.objects.filter(slug=Workspace.DEMO_SLUG).first()
            return redirect((demo or workspace).page_path)
    return render(request, "account/set_up.html", {"form": form})


@never_cache
@sensitive_post_parameters()
@leads_to_provider
@_survives_second_click
def join(request: HttpRequest) -> HttpResponse:
    token = request.GET.get("token", "")
    invitation = get_invitation(token)
    form = AccountForm(request)
    if settings.OIDC_ISSUER:
        del form.fields["username"].widget.attrs["autofocus"]
    if isinstance(request.user, User):
        if request.method == "POST":
            return redirect(people.accept_invitation(token, request.user).page_path)
    elif settings.PASSWORD_SIGN_IN and form.is_valid():
        user = form.save(commit=False)
        try:
            workspace = people.accept_invitation(token, user)
        except InvalidField as refusal:
            form.add_error(refusal.field, refusal.message)
        else:
            login(request, user)
            return redirect(workspace.page_path)
    context = {"form": form, "invitation": invitation, "next": request.get_full_path()}
    return render(request, "account/join.html", context)
