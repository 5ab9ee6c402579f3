"""Redacting: see where it occurs, then confirm."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django import forms
from django.utils.crypto import salted_hmac

from tracker.actions.redactions import Outcome, Redaction, redact
from tracker.forms.fields import Line, Text, Tick
from tracker.method.wording import counted, quoted
from tracker.queries.attachments import get_attachment
from tracker.queries.participants import departed
from tracker.web.forms.base import ShowAgain
from tracker.web.forms.settings import AdminForm
from tracker.web.requests import Request


def _reason() -> Line:
    return Line("Reason", required=True, help_text="Admins see it in the access log.")


class RedactingForm(AdminForm):
    page = "redactions"
    takes_secret_in = ("text", "reason")

    @classmethod
    def hold_record(cls, request: Request, ids: dict[str, Any]) -> AbstractContextManager[None]:
        return nullcontext()


class PreviewedForm(RedactingForm):
    template_name = "forms/redact.html"
    is_embedded = True
    outcome: Outcome | None = None
    # Stands for what the preview was of, so that nothing else can be confirmed with it.
    checked = ""

    def submit(self) -> Any:
        wanted = self.build(Redaction)
        self.checked = salted_hmac(
            "redaction", wanted.model_dump_json(exclude={"reason"})
        ).hexdigest()
        wanted.dry_run = self.data.get("confirm") != self.checked
        written = redact(self.actor, wanted)
        if wanted.dry_run:
            self.outcome = written.value
            return ShowAgain()
        done = written.value
        files = f" {counted(len(done.files), 'file')} removed." if done.files else ""
        self.confirmation = (
            f"Replaced by {done.marker}.{files}" if done.redacted else "Nothing holds it now."
        )
        return written


class RedactTextForm(PreviewedForm):
    route = "redact_text"
    title = "Redact a text"
    submit_label = "Redact for good"
    text = Text(
        "The exact text",
        required=True,
        help_text="Only the secret itself, not the words around it.",
    )
    reason = _reason()


class PseudonymForm(PreviewedForm):
    route = "redact_name"
    title = "Replace a name"
    submit_label = "Replace for good"
    name = forms.ChoiceField(
        label="Whose", error_messages={"invalid_choice": "That name is no longer here."}
    )
    in_sentences = Tick(
        "Also within sentences",
        initial=True,
        help_text="Untick it for a name that is also a word, like Will.",
    )
    reason = _reason()

    def prepare(self) -> None:
        self.names = departed(self.actor.workspace)
        self.offer("name", [("", "Choose…"), *zip(self.names, self.names, strict=True)])


class RedactFileForm(RedactingForm):
    route = "redact_file"
    intro = (
        "Its content is deleted for good, here and wherever else it is attached. Its name stays, "
        "and no verdict changes."
    )
    submit_label = "Redact for good"
    confirmation = "The file is removed."
    is_destructive = True
    reason = _reason()

    def prepare(self) -> None:
        self.file = get_attachment(self.actor.workspace, self.ids["id"])
        self.title = f"Redact {quoted(self.file.name)}"

    def submit(self) -> Any:
        return redact(self.actor, self.build(Redaction, attachment_ids=[self.file.id]))
