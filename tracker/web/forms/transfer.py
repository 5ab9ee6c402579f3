"""Importing a file: check it, show what it holds, and write only when that is confirmed.

The browser sends the file with each step, so no server has to keep it in between.
"""

import tempfile
from pathlib import Path
from typing import Any

from django import forms

from tracker.actions.imports.runs import open_import
from tracker.actions.imports.undoing import undo_import
from tracker.forms.fields import Line, Tick
from tracker.method.errors import InvalidField
from tracker.models.base import choices
from tracker.queries.lookup import find
from tracker.transfer.columns import LABELS, NAMES
from tracker.transfer.importing import UPLOAD, hand_to_worker, read_file, store
from tracker.transfer.source import (
    DATE_ORDERS,
    MEANINGS,
    SCALES,
    Importable,
    Layout,
    Options,
    Report,
    Undecided,
)
from tracker.web.forms.base import ShowAgain
from tracker.web.forms.settings import AdminForm

_AUTOMATIC = ("", "Work it out")


# A file up to this size is imported while the page waits.
_SMALL_BYTES = 64 * 1024
_ENCODINGS = {
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "big5hkscs": "Chinese, traditional",
}


class ImportForm(AdminForm):
    route = "import"
    page = "transfer"
    template_name = "forms/import.html"
    is_embedded = True
    title = "Import a file"
    file = forms.FileField()
    log = forms.FileField(
        label="data.db-wal",
        required=False,
        allow_empty_file=True,
        help_text="Only with hypothesis-tracker-mcp’s data.db, whose newest rows are in it.",
    )
    author = Line("Default author", hint="imported", help_text="For rows that name none.")
    sheet = forms.CharField(required=False, widget=forms.Select)
    encoding = forms.ChoiceField(required=False, choices=[_AUTOMATIC, *_ENCODINGS.items()])
    confidence_scale = forms.ChoiceField(required=False, choices=[_AUTOMATIC, *choices(SCALES)])
    date_order = forms.ChoiceField(required=False, choices=[_AUTOMATIC, *choices(DATE_ORDERS)])
    skip_bad_rows = Tick("Skip rows that can’t be read")
    folded = {
        "If the file is ambiguous": (
            "encoding",
            "confidence_scale",
            "date_order",
            "skip_bad_rows",
            "log",
        )
    }
    meanings = MEANINGS
    report: Report | None = None
    layout: Layout | None = None

    def _sent(self, prefix: str) -> dict[str, str]:
        """Choices made for one sheet mean nothing for another."""
        is_same_sheet = self.data.get("shown_sheet", "") == self.data.get("sheet", "")
        sent = self.data.items() if is_same_sheet else ()
        return {name.removeprefix(prefix): value for name, value in sent if name.startswith(prefix)}

    def mapping_rows(self) -> list[tuple[str, str, str]]:
        if not (self.layout and self.layout.columns):
            return []
        chosen = {**self.layout.mapping, **self._sent("map_")}
        return [
            (name, LABELS.get(name, name.replace("_", " ").capitalize()), chosen.get(name, ""))
            for name in NAMES
        ]

    def word_rows(self) -> list[tuple[str, str]]:
        return [
            (word, self._sent("means_").get(word, ""))
            for word in (self.layout.words if self.layout else ())
        ]

    def options(self) -> Options:
        outcomes = {word: meaning for word, meaning in self._sent("means_").items() if meaning}
        return self.build(Options, mapping=self._sent("map_"), outcomes=outcomes)

    def _save_upload(self, folder: Path) -> int:
        for field, name in (("file", UPLOAD), ("log", f"{UPLOAD}-wal")):
            if upload := self.cleaned_data[field]:
                with (folder / name).open("wb") as file:
                    file.writelines(upload.chunks())
        return sum(file.stat().st_size for file in folder.iterdir())

    def _read(self, folder: Path) -> Importable:
        try:
            return read_file(folder / UPLOAD, self.options())
        except Undecided as question:
            self.layout = question.layout
            raise InvalidField(question.option, question.message) from None

    def submit(self) -> Any:
        with tempfile.TemporaryDirectory() as scratch:
            folder, workspace = Path(scratch), self.actor.workspace
            is_small = self._save_upload(folder) <= _SMALL_BYTES
            if "confirm" not in self.data:
                source = self._read(folder)
                if is_small:
                    source.rehearse(workspace)
                self.report = source.preview(workspace)
                self.layout = self.report.layout
                return ShowAgain()
            checked = self._read(folder) if is_small else None
            run = open_import(
                self.actor, self.cleaned_data["file"].name, self.options().model_dump()
            )
            if checked:
                self.confirmation = f"Added {store(checked, self.actor, run).summary}"
            else:
                hand_to_worker(run, folder)
                self.confirmation = "The import has begun. You can leave this page."
        return None


class UndoImportForm(AdminForm):
    route = "undo_import"
    page = "transfer"
    intro = (
        "What it added is deleted, and what it concluded is open again. Rows that anyone has "
        "worked on since stay."
    )
    submit_label = "Undo the import"
    is_destructive = True

    def prepare(self) -> None:
        run = find(self.actor.workspace.import_set.all(), self.ids["id"], "import")
        self.title = f"Undo the import of {run}"

    def submit(self) -> None:
        self.confirmation = f"Undone: {undo_import(self.actor, self.ids['id'])}"
