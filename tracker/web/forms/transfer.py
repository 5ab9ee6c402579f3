"""Importing a file: check it, show what it holds, and write only when that is confirmed.

The browser sends the file with each step, so no server has to keep it in between.
"""

import tempfile
from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages

from tracker.forms.fields import Line, Tick
from tracker.method.errors import InvalidField
from tracker.models.base import choices
from tracker.transfer.columns import NAMES
from tracker.transfer.importing import read_file, store
from tracker.transfer.source import DATE_ORDERS, SCALES, Options, Report, Undecided
from tracker.web.forms.base import ShowAgain
from tracker.web.forms.settings import AdminForm

_AUTOMATIC = ("", "Work it out")


class ImportForm(AdminForm):
    route = "import"
    page = "transfer"
    template_name = "forms/import.html"
    is_embedded = True
    title = "Import a file"
    file = forms.FileField()
    author = Line("Author", hint="imported", help_text="For rows that name none.")
    confidence_scale = forms.ChoiceField(required=False, choices=[_AUTOMATIC, *choices(SCALES)])
    date_order = forms.ChoiceField(required=False, choices=[_AUTOMATIC, *choices(DATE_ORDERS)])
    skip_bad_rows = Tick("Skip rows that can’t be read")
    folded = {"If the file is ambiguous": ("confidence_scale", "date_order", "skip_bad_rows")}
    report: Report | None = None
    # The file's columns and the field each is read as, once a spreadsheet has been seen.
    read: Report | Undecided | None = None

    def mapping_rows(self) -> list[tuple[str, str]]:
        if not (self.read and self.read.columns):
            return []
        return [
            (name, self.data.get(f"map_{name}", self.read.mapping.get(name, ""))) for name in NAMES
        ]

    def options(self) -> Options:
        chosen = {name: self.data[f"map_{name}"] for name in NAMES if f"map_{name}" in self.data}
        return self.build(Options, mapping=chosen)

    def submit(self) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "upload"
            with path.open("wb") as file:
                file.writelines(self.cleaned_data["file"].chunks())
            try:
                source = read_file(path, self.options())
            except Undecided as question:
                self.read = question
                raise InvalidField(question.option, question.message) from None
            if "confirm" not in self.data:
                self.read = self.report = source.preview(self.actor.workspace)
                return ShowAgain()
            messages.success(self.request, f"Added {store(source, self.actor).summary}")
        return None
