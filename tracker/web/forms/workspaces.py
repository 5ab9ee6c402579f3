"""Forms that belong to a person, not to a workspace."""

from contextlib import AbstractContextManager
from typing import Any

from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from tracker.actions import people, workspaces
from tracker.forms.fields import Line
from tracker.models.locking import write_transaction
from tracker.web.forms.base import ActionForm
from tracker.web.requests import Request


class PersonalForm(ActionForm):
    @classmethod
    def hold_record(cls, request: Request, ids: dict[str, Any]) -> AbstractContextManager[None]:
        return write_transaction()

    def address(self) -> str:
        return reverse(self.route, kwargs=self.ids)

    def home(self) -> str:
        return reverse("workspaces")


class NewWorkspaceForm(PersonalForm):
    route = "new_workspace"
    title = "New workspace"
    intro = "Workspaces are sealed from each other. You will be this one’s first admin."
    submit_label = "Create workspace"
    name = Line("Name", required=True)
    slug = Line("Address", help_text="Used in links and commands. Left empty, it follows the name.")

    def prepare(self) -> None:
        workspaces.check_may_create(self.request.user)

    def submit(self) -> Any:
        typed = self.cleaned_data
        new = self.build(
            workspaces.NewWorkspace,
            slug=typed["slug"] or slugify(typed["name"])[:50],
            time_zone=timezone.get_current_timezone_name(),
        )
        self.destination = workspaces.create_workspace(self.request.user, new).page_path


class ClaimForm(PersonalForm):
    route = "claim"
    title = "Claim an agent’s workspace"
    intro = (
        "An agent that asked for a key made a workspace. Present that first key to become its"
        " admin."
    )
    submit_label = "Claim workspace"
    confirmation = "The workspace is yours. You can rename it in Settings."
    takes_secret_in = ("key",)
    key = Line("First key", required=True, hint="he_…")

    def submit(self) -> Any:
        workspace = people.claim_workspace(self.request.user, self.cleaned_data["key"])
        self.destination = workspace.page_path
