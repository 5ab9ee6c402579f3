"""Reads an exported workspace, a row at a time."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID

import ijson
from django.core.exceptions import ValidationError
from django.db.models import JSONField, Model
from pydantic import TypeAdapter

from tracker.access.actor import Actor
from tracker.actions.attachments import check_room
from tracker.actions.restore import has_own_id, restore_rows, restore_summaries, rows_not_here
from tracker.actions.workspaces import WorkspaceChanges, update_workspace
from tracker.method import fields
from tracker.method.errors import Conflict, Refusal
from tracker.method.events import RECORD_EVENTS
from tracker.method.events.comments import CommentAdded
from tracker.method.findings import SourceSurvey
from tracker.method.measurements import Measurement
from tracker.method.probes import LookQuery
from tracker.models import Comment, Event, Hypothesis, Investigation, Workspace
from tracker.models.locking import write_transaction
from tracker.transfer.export_format import FORMAT, SETTINGS, TABLES, VERSION
from tracker.transfer.exported_files import ExportedFiles
from tracker.transfer.source import Progress, Report, batches
from tracker.transfer.tables import encoding_of

NAME = "workspace export"
_BATCH = 250
_SHARED_WITH_COMMENT = ("id", "workspace", "hypothesis_id", "created_by", "created_at")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_UNSTORABLE_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\u0000")


class _AsUtf8:
    """The parser takes UTF-8 alone, and a shell may have saved the export as UTF-16."""

    def __init__(self, text: Any) -> None:
        self.text = text

    def read(self, size: int) -> bytes:
        return self.text.read(size).encode()


def _entries(path: Path) -> Iterator[tuple[str, Any]]:
    """Each top-level value by its name, a table's rows one at a time."""
    with path.open("rb") as file:
        encoding = encoding_of(file)
    with path.open(encoding=encoding) as text:
        builder, depth, name = ijson.ObjectBuilder(), 0, ""
        try:
            for prefix, event, value in ijson.parse(_AsUtf8(text)):
                if not prefix:
                    name = value if event == "map_key" else name
                elif not (prefix in TABLES and event.endswith("_array")):
                    builder.event(event, float(value) if isinstance(value, Decimal) else value)
                    depth += event.startswith("start_") - event.startswith("end_")
                    if not depth:
                        yield name, builder.value
                        builder = ijson.ObjectBuilder()
        except (ijson.JSONError, UnicodeError) as error:
            reason = str(error).splitlines()[0]
            raise Refusal(f"This JSON file is damaged or cut short ({reason}).") from None


def _row(name: str, values: Any, workspace: Workspace | None) -> Any:
    table = TABLES[name]
    row: Any = table.model()
    for field in table.fields:
        value = (
            values[field.attname]
            if field.attname in values or not field.has_default()
            else field.get_default()
        )
        if value is None and not field.null:
            raise ValueError(f"{field.name} is missing")
        if value is not None and field.name == "event":
            value = UUID(value)
        elif value is not None and not isinstance(field, JSONField):
            value = field.to_python(value)
            field.run_validators(value)
            if field.choices and value not in dict(field.flatchoices):
                raise ValueError(f"{field.name} can't be {value}")
        setattr(row, field.attname, value)
    if workspace and table.workspace == "workspace":
        row.workspace = workspace
    return row


def _comments_among(events: list[Event]) -> list[Comment]:
    return [
        Comment(
            **{name: getattr(event, name) for name in _SHARED_WITH_COMMENT},
            content=event.payload.content,
        )
        for event in events
        if isinstance(event.payload, CommentAdded)
    ]


class WorkspaceFile:
    def __init__(self, path: Path) -> None:
        self.path, self.total = path, 0
        self.ids: set[int] = set()
        self.heading: dict[str, Any] = {}
        self.files = ExportedFiles()
        for name, values in _entries(path):
            if name not in TABLES:
                self.heading[name] = values
                continue
            self._check_heading()
            self.total += 1
            try:
                self._check_row(name, values)
            except (AttributeError, KeyError, TypeError, ValueError, ValidationError) as error:
                raise Refusal(f"A row of {name} in this export can't be read: {error!r}.") from None
        self._check_heading()
        self.settings = WorkspaceChanges.model_validate(self.heading.get("workspace"))

    def _check_heading(self) -> None:
        if self.heading.get("format") != FORMAT:
            raise Refusal(
                "This JSON file is not a Hypothesis Tracker export, or its keys were reordered."
            )
        if str(self.heading.get("version")) not in map(str, range(1, VERSION + 1)):
            raise Refusal(
                "This export is from a newer release. Upgrade this server, then import it."
            )

    def _check_row(self, name: str, values: dict[str, Any]) -> None:
        text = json.dumps(values, ensure_ascii=False, allow_nan=False)
        if _UNSTORABLE_ESCAPE.search(text):
            raise ValueError("it holds a NUL character")
        fields.storable(text)
        row = _row(name, values, None)
        for field in TABLES[name].fields:
            target = field.is_relation and getattr(row, field.attname)
            if target and target.int not in self.ids:
                raise ValueError(f"its {field.name} is not in the file")
        if name == "events":
            RECORD_EVENTS[row.event_type].model_validate(row.data)
        if name == "surveys":
            TypeAdapter(list[SourceSurvey]).validate_python(row.sources)
        if name == "looks":
            LookQuery.model_validate(row.asked)
        if name == "evidence" and row.measurement is not None:
            Measurement.model_validate(row.measurement)
        if name == "file_pieces":
            self.files.take_piece(row)
        if name == "attachments":
            self.files.take_attachment(row)
        if "id" in values:
            self.ids.add(row.id.int)

    def _is_wanted(self, name: str, values: dict[str, Any]) -> bool:
        return name != "file_pieces" or values["sha256"] in self.files.attached

    def _batches(self, workspace: Workspace | None, mask: int) -> Iterator[tuple[str, list[Any]]]:
        def moved(found: re.Match[str]) -> str:
            number = UUID(found[0]).int
            return str(UUID(int=number ^ mask)) if number in self.ids else found[0]

        rows = (entry for entry in _entries(self.path) if entry[0] in TABLES)
        for name, entries in groupby(rows, key=lambda entry: entry[0]):
            wanted = (values for _, values in entries if self._is_wanted(name, values))
            for batch in batches(wanted, TABLES[name].at_once):
                values = json.loads(_UUID.sub(moved, json.dumps(batch))) if mask else batch
                yield name, [_row(name, each, workspace) for each in values]

    def _mask(self, workspace: Workspace | None) -> int:
        """Ids are kept, unless another workspace here has them. Then each is changed alike."""
        mask = (workspace.pk * 0x9E3779B97F4A7C15 if workspace else 1) % 2**62
        for name, rows in self._batches(None, 0):
            if name == "events":
                ours = Event.objects.filter(workspace=workspace, id=UUID(int=rows[0].id.int ^ mask))
                theirs = Event.objects.filter(id__in=[row.id for row in rows]).exclude(
                    workspace=workspace
                )
                return mask if ours.exists() or theirs.exists() else 0
            if has_own_id(TABLES[name].model):
                same = TABLES[name].model._default_manager.filter(id__in=[row.id for row in rows])
                if same.exclude(workspace=workspace).exists():
                    return mask
        return 0

    def _check_not_later(self, model: type[Model], rows: list[Any]) -> None:
        here = dict(
            model._default_manager.filter(id__in=[row.id for row in rows]).values_list(
                "id", "updated_at"
            )
        )
        if any(row.updated_at > here.get(row.id, row.updated_at) for row in rows):
            raise Conflict(
                "This export holds later changes to work that is already in this workspace, and "
                "two histories can't be merged. Import it into a new workspace."
            )

    def preview(self, workspace: Workspace | None) -> Report:
        report = Report(NAME)
        if workspace:
            held = workspace.attachment_set.filter(removed_at=None).values_list("sha256", flat=True)
            check_room(workspace, self.files.bytes_besides(set(held)))
        for name, rows in self._batches(workspace, self._mask(workspace)):
            model = TABLES[name].model
            if model in (Hypothesis, Investigation):
                self._check_not_later(model, rows)
            if has_own_id(model):
                report.added[name] += len(new := rows_not_here(model, rows))
                report.already_here += (len(rows) - len(new)) * (model is Hypothesis)
        return report

    def store(self, actor: Actor, progress: Progress | None = None) -> Report:
        workspace, done = actor.workspace, 0
        hypothesis_ids: list[UUID] = []
        report = self.preview(workspace)
        if not (workspace.event_set.exists() or workspace.hypothesis_set.exists()):
            update_workspace(
                actor,
                WorkspaceChanges(
                    **self.settings.model_dump(include=set(SETTINGS), exclude_unset=True)
                ),
            )
            workspace.refresh_from_db()
        for name, rows in self._batches(workspace, self._mask(workspace)):
            with write_transaction():
                restore_rows(actor, TABLES[name].model, rows)
                if name == "events" and str(self.heading["version"]) == "1":
                    restore_rows(actor, Comment, _comments_among(rows))
            hypothesis_ids += [row.id for row in rows] if name == "hypotheses" else []
            done += len(rows)
            if progress:
                progress(done, self.total)
        for ids in batches(hypothesis_ids, _BATCH):
            restore_summaries(actor, ids)
        return report
