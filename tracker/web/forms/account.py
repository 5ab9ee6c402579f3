"""What a person changes about their own account."""

from typing import Any

from allauth.account.adapter import get_adapter
from django import forms
from django.urls import reverse

from tracker.access.signing_in import may_use_password
from tracker.actions import accounts, mail
from tracker.method.deliveries import MailKind
from tracker.method.errors import InvalidField
from tracker.models import Membership
from tracker.queries.lookup import find
from tracker.web.forms.base import UNCHANGED
from tracker.web.forms.workspaces import PersonalForm


class AccountForm(PersonalForm):
    def home(self) -> str:
        return reverse("account")


class EmailForm(AccountForm):
    route = "change_email"
    title = "Your e-mail address"
    confirmation = "Address saved."
    takes_secret_in = ("password",)
    email = forms.EmailField(
        label="Address", required=False, max_length=254, help_text="Leave it empty to get no mail."
    )
    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        help_text="Whoever reads this address can reset it.",
    )

    def prepare(self) -> None:
        self.suggest(email=self.request.user.email)
        if not may_use_password(self.request.user):
            del self.fields["password"]

    def submit(self) -> None:
        if "password" in self.fields:
            self.check_password()
        accounts.change_email(self.request.user, self.cleaned_data["email"])

    def check_password(self) -> None:
        user, password = self.request.user, self.cleaned_data["password"]
        try:
            # allauth limits the number of guesses.
            proven = get_adapter().authenticate(
                self.request, username=user.username, password=password
            )
        except forms.ValidationError as error:
            raise InvalidField("password", error.messages[0]) from None
        if proven != user:
            raise InvalidField("password", "That is not your password.")


class EndSessionsForm(AccountForm):
    route = "end_sessions"
    title = submit_label = "Sign out everywhere else"

    def submit(self) -> Any:
        user = self.request.user
        if not accounts.end_sessions(user, but=self.request.session.session_key):
            return UNCHANGED
        accounts.note_change(user, "signed out everywhere else")
        self.confirmation = "You are signed in only here."
        return None


class MembershipForm(AccountForm):
    def __init__(self, request: Any, *sent: Any, id: Any, **ids: Any) -> None:
        own = request.user.memberships.select_related("workspace")
        self.member = id if isinstance(id, Membership) else find(own, id, "workspace")
        super().__init__(request, *sent, id=self.member.id, **ids)


class MailChoicesForm(MembershipForm):
    route = "choose_mail"
    is_embedded = True
    only_edits = True
    confirmation = "Choices saved."
    asked = forms.BooleanField(
        label=MailKind.ASKED.label,
        required=False,
        help_text="Reviews, objections, checks, forecasts, replies and mentions, unless you have "
        "read them already.",
    )
    deadlines = forms.BooleanField(
        label=MailKind.DEADLINES.label,
        required=False,
        help_text="A day before each, and when it has passed.",
    )
    digest = forms.BooleanField(
        label=MailKind.DIGEST.label,
        required=False,
        help_text="On Monday morning: what was concluded, what moved and what waits.",
    )

    def prepare(self) -> None:
        self.title = f"Mail from {self.member.workspace.name}"
        self.initial.update({kind: kind not in self.member.unwanted_mail for kind in MailKind})

    def submit(self) -> None:
        wanted = {MailKind(name): self.cleaned_data[name] for name in self.edited}
        mail.choose_mail(self.member, wanted)


class DigestNowForm(MembershipForm):
    route = "digest_now"
    title = submit_label = "Send me a digest now"
    confirmation = "A digest of the last seven days is on its way. At most one goes out a minute."

    def submit(self) -> None:
        mail.send_digest_now(self.member)
