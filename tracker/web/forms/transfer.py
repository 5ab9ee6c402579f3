"""Importing a file: check it, show what it holds, and write only when that is confirmed.

The browser sends the file with each step, so no server has to keep it in between.
"""

import tempfile
from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages

from tracker.transfer.importing import Options, read_file
from tracker.transfer.source import Report
from tracker.web.forms.base import ShowAgain
from tracker.web.forms.fields import Line
from tracker.web.forms.settings import AdminForm


class ImportForm(AdminForm):
    route = "import"
    page = "transfer"
    template_name = "forms/import.html"
    is_embedded = True
    title = "Import a file"
    file = forms.FileField()
    author = Line("Author", hint="imported", help_text="For rows that name none.")
    report: Report | None = None

    def submit(self) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "upload"
            with path.open("wb") as file:
                file.writelines(self.cleaned_data["file"].chunks())
            source = read_file(path, self.build(Options))
            if "confirm" not in self.data:
                self.report = source.preview(self.actor.workspace)
                return ShowAgain()
            messages.success(self.request, f"Added {source.store(self.actor).summary}")
        return None
