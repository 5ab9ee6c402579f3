"""What a workspace's admins change: its settings, members and keys."""

from collections.abc import Iterable
from functools import cache
from typing import Any
from uuid import UUID
from zoneinfo import available_timezones

from django import forms
from django.template.defaultfilters import pluralize
from django.urls import reverse

from tracker.access.signing_in import role_comes_from_groups
from tracker.actions import keys, members, people, workspaces
from tracker.forms.fields import Choice, Day, Line, Tick
from tracker.method.gate import GateMode
from tracker.method.review import RequireReview
from tracker.method.roles import Power, Role, Scope
from tracker.models import ApiKey
from tracker.queries.alerts import pagerduty_of
from tracker.queries.lookup import find
from tracker.queries.people import (
    checks_waiting_for,
    keys_issued_by,
    keys_made_for_others,
    list_members,
)
from tracker.server.requests import base_url
from tracker.web.forms.base import ActionForm
from tracker.web.pages import settings as pages

ROLES = [(role.value, role.capitalize()) for role in Role]
ROLES_HELP = (
    "Viewers read, comment, forecast and review, and their approval can give a proposed verdict. "
    "Members also write. Admins also manage people, keys and settings."
)
PROBES_HELP = "Probes read this workspace’s sources, such as logs and databases."


@cache
def _zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


def _stopping(affected: Iterable[ApiKey]) -> str:
    names = ", ".join(str(key) for key in affected if not key.revoked_at)
    return f" These keys will stop: {names}." if names else ""


class AdminForm(ActionForm):
    needs = Power.ADMINISTER
    page = "settings"

    def home(self) -> str:
        return reverse(self.page, args=[self.actor.workspace.slug])

    def edit_workspace(self, *names: str) -> None:
        workspace = self.actor.workspace
        if self.is_bound:
            # The request's copy was read before the lock was taken.
            workspace.refresh_from_db()
        self.initial.update({name: getattr(workspace, name) for name in names})


class GeneralForm(AdminForm):
    route = "change_settings"
    title = "Workspace"
    is_embedded = True
    changes_navigation = True
    only_edits = True
    confirmation = "Settings saved."
    name = Line("Name", required=True)
    time_zone = forms.ChoiceField(
        choices=_zones,
        help_text="For dates that agents send without a zone. Pages use each reader’s own.",
    )
    gate_mode = Choice(
        "The gate, for agents",
        [(mode.value, mode.capitalize()) for mode in GateMode],
        help_text=(
            "Advisory lets an unearned conclusion through with a warning, and records it. "
            "Enforced refuses it, and refuses to start testing without criteria. "
            "In the browser the gate always binds."
        ),
    )
    require_review = Choice(
        "Whose verdicts need a person’s approval",
        [
            (RequireReview.OFF.value, "Nobody’s"),
            (RequireReview.AGENTS.value, "Agents’"),
            (RequireReview.ALL.value, "Everyone’s"),
        ],
        help_text="Inconclusive and Not found never need it.",
    )

    def prepare(self) -> None:
        self.edit_workspace("name", "time_zone", "gate_mode", "require_review")

    def submit(self) -> Any:
        changes = self.build(workspaces.WorkspaceChanges, self.edited)
        return workspaces.update_workspace(self.actor, changes)


class JoinByIdForm(AdminForm):
    route = "join_by_id"
    title = submit_label = "Change join by id"

    def submit(self) -> Any:
        changes = workspaces.WorkspaceChanges(join_by_id=self.ids["state"] == "on")
        return workspaces.update_workspace(self.actor, changes)


class InviteForm(AdminForm):
    route = "invite"
    page = "members"
    title = "Invite someone"
    submit_label = "Make link"
    note = Line("Who is it for?", help_text="Only admins see this.")
    role = Choice("Role", ROLES, initial=Role.MEMBER.value, help_text=ROLES_HELP)
    days = forms.ChoiceField(
        label="Link works for", choices=[(1, "1 day"), (7, "7 days"), (30, "30 days")], initial=7
    )

    def submit(self) -> Any:
        issued = people.invite(self.actor, self.build(people.NewInvitation))
        link = f"{base_url(self.request)}{reverse('join')}?token={issued.token}"
        return pages.members(self.request, link=link)


class WithdrawInvitationForm(AdminForm):
    route = "withdraw_invitation"
    page = "members"
    title = submit_label = "Withdraw the invitation"
    confirmation = "Invitation withdrawn."

    def prepare(self) -> None:
        find(self.actor.workspace.invitations.all(), self.ids["id"], "invitation")

    def submit(self) -> None:
        people.revoke_invitation(self.actor, self.ids["id"])


class MemberForm(AdminForm):
    page = "members"

    def prepare(self) -> None:
        self.member = find(list_members(self.actor.workspace), self.ids["id"], "member")
        self.title = self.title.format(name=self.member.user.username)
        self.initial.update(role=self.member.role, can_probe=self.member.can_probe)
        if self.member.user == self.request.user and not self.request.user.is_superuser:
            self.destination = reverse("root")


class RoleForm(MemberForm):
    route = "change_role"
    title = "Role of {name}"
    only_edits = True
    confirmation = "Role changed."
    role = Choice("Role", ROLES, help_text=ROLES_HELP)
    can_probe = Tick("May write and run probes", help_text=PROBES_HELP)

    def prepare(self) -> None:
        super().prepare()
        if role_comes_from_groups(self.member):
            self.intro = "Their role comes from their groups, so change it at the sign-on provider."

    def submit(self) -> None:
        role, can_probe = Role(self.cleaned_data["role"]), self.cleaned_data["can_probe"]
        members.change_role(self.actor, self.member.id, role, can_probe=can_probe)


class RemoveMemberForm(MemberForm):
    route = "remove_member"
    title = "Remove {name}"
    intro = "The keys they own are revoked and join by id goes off. What they wrote stays."
    submit_label = "Remove member"
    confirmation = "Member removed."
    is_destructive = True
    also_revoke = forms.MultipleChoiceField(
        label="Also revoke these keys, which they made",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="They were shown each one’s secret, and it keeps working unless it is revoked.",
    )

    def prepare(self) -> None:
        super().prepare()
        workspace, user = self.actor.workspace, self.member.user
        made = list(keys_made_for_others(workspace, user))
        self.made = [f"{key.label or 'No label'} ({key.prefix}…)" for key in made]
        self.offer("also_revoke", zip((key.id for key in made), self.made, strict=True))
        self.suggest(also_revoke=[key.id for key in made])
        if not made:
            del self.fields["also_revoke"]
        if waiting := checks_waiting_for(workspace, user).count():
            self.intro += f" Their {waiting} open check{pluralize(waiting)} will be unassigned."
        if user.is_superuser:
            self.intro += " As a superuser they can still enter: change that in the server admin."
        elif role_comes_from_groups(self.member):
            self.intro += " Take them out of their group too, or their next sign-in lets them back."
        self.intro += _stopping(self.actor.workspace.keys.filter(owner=self.member.user))
        if hooks := list(
            self.actor.workspace.webhooks.filter(owner=self.member.user, off_reason=None)
        ):
            self.intro += (
                f" These webhooks go off until you turn them on: {', '.join(map(str, hooks))}."
            )

    def rests_on(self) -> dict[str, str]:
        return {"What it does": self.intro, "Keys they made": ", ".join(self.made)}

    def submit(self) -> None:
        ticked = {UUID(each) for each in self.cleaned_data.get("also_revoke", ())}
        members.remove_member(self.actor, self.member.id, ticked)


class NewKeyForm(AdminForm):
    route = "new_key"
    page = "keys"
    title = "New key"
    submit_label = "Create key"
    label = Line(
        "Label",
        hint="deploy-bot",
        help_text="Shown in the log, and beside changes that name no author.",
    )
    scope = Choice(
        "Scope", [(Scope.WRITE.value, "Write"), (Scope.READ.value, "Read")], initial="write"
    )
    owner = forms.ChoiceField(
        required=False,
        help_text="It may act under its owner’s name, can do no more than they can, and ends "
        "when they leave.",
    )
    expires_at = Day("Expires")
    limited = Tick(
        "No admin powers",
        initial=True,
        help_text="Without this, an admin’s write key can also change settings and redact.",
    )
    can_probe = Tick("May write and run probes", help_text=PROBES_HELP)

    def prepare(self) -> None:
        me = self.request.user.username
        others = list_members(self.actor.workspace).exclude(user=self.request.user)
        names = [member.user.username for member in others]
        self.offer("owner", [(me, f"{me} (you)"), *zip(names, names, strict=True), ("", "Nobody")])
        self.suggest(owner=me)

    def submit(self) -> Any:
        return pages.keys(self.request, issued=keys.create_key(self.actor, self.build(keys.NewKey)))


class RevokeKeyForm(AdminForm):
    route = "revoke_key"
    page = "keys"
    intro = "It stops working at once, with every key it issued, and join by id goes off."
    submit_label = "Revoke key"
    confirmation = "Key revoked."
    is_destructive = True

    def prepare(self) -> None:
        key = find(self.actor.workspace.keys.all(), self.ids["id"], "key")
        self.title = f"Revoke {key}"
        self.intro += _stopping(keys_issued_by(key))
        if (pager := pagerduty_of(self.actor.workspace.slug)) and pager.key == key:
            self.title, self.submit_label = "Disconnect PagerDuty", "Disconnect"
            self.intro = "Its incidents stop arriving. Its key is revoked, so join by id goes off."
            self.confirmation = "PagerDuty is disconnected."

    def rests_on(self) -> dict[str, str]:
        return {"What it does": self.intro}

    def submit(self) -> None:
        keys.revoke_key(self.actor, self.ids["id"])
