"""Attaching files by themselves, and removing them."""

from typing import Any

from tracker.actions import attachments
from tracker.forms.fields import Line, Uploads
from tracker.method.lifecycle import Status
from tracker.method.roles import Power
from tracker.method.wording import counted, quoted
from tracker.queries.attachments import attachments_of
from tracker.queries.lookup import find
from tracker.web.forms.subjects import SubjectForm


class AttachForm(SubjectForm):
    """Its address may name `evidence_id` or `check_id`, or say `to=plan`."""

    route = "attach"
    title = "Attach files"
    submit_label = "Attach"
    field_for = {"file": "attachments"}
    attachments = Uploads("Pick files", required=True)
    reason = Line("Reason", help_text="Testing has begun, so this is shown as an amendment.")

    def prepare(self) -> None:
        self.in_plan = self.request.GET.get("to") == "plan"
        if self.in_plan:
            self.title = "Attach files to the plan"
        if not (self.in_plan and getattr(self.subject, "status", None) == Status.TESTING):
            del self.fields["reason"]

    def submit(self) -> Any:
        topic = {name: self.request.GET.get(name) for name in ("evidence_id", "check_id")}
        place = self.build(attachments.Placement, **topic, in_plan=self.in_plan)
        uploads = self.cleaned_data["attachments"]
        self.confirmation = f"Attached {counted(len(uploads), 'file')}."
        return attachments.attach_files(self.actor, self.wanted, uploads, place)


class RemoveFileForm(SubjectForm):
    route = "remove_file"
    needs = Power.COMMENT
    intro = "Its content is deleted. The timeline keeps its name, and who removed it."
    submit_label = "Remove"
    is_destructive = True

    def prepare(self) -> None:
        self.file = find(attachments_of(self.subject), self.ids["attachment_id"], "file")
        self.title = f"Remove {quoted(self.file.name)}"

    def submit(self) -> Any:
        return attachments.remove_attachment(self.actor, self.file.id)
