"""A form whose files are attached in the same step as its action."""

from typing import Any

from tracker.actions.attachments import Placement, attach_files
from tracker.actions.journal import Written
from tracker.forms.fields import Uploads
from tracker.models import Subject
from tracker.models.locking import lock_workspace, write_transaction
from tracker.queries.subjects import SubjectId
from tracker.web.forms.base import ActionForm


class WithFiles(ActionForm):
    attachments = Uploads()

    def order_fields(self, field_order: Any) -> None:
        super().order_fields(field_order)
        self.fields["attachments"] = self.fields.pop("attachments")

    def place_of_files(self, made: Any) -> tuple[Subject, Placement]:
        """Given what the action made."""
        raise NotImplementedError

    def run(self) -> Any:
        if not (uploads := self.cleaned_data.get("attachments")):
            return self.submit()
        with write_transaction():
            lock_workspace(self.actor.workspace)
            made, warnings = self.submit()
            subject, place = self.place_of_files(made)
            along = place.topic_id is not None
            attached = attach_files(self.actor, SubjectId.of(subject), uploads, place, along=along)
        return Written(made, warnings + attached.warnings)
