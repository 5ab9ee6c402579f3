"""Reads an exported workspace. It is stored out of sight, checked whole, and only then revealed."""

import json
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from heapq import nsmallest
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import UUID

import pydantic
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError

from tracker.access.actor import Actor
from tracker.actions.attachments import check_room
from tracker.actions.imports.exports import restore_summaries, reveal, stage_rows
from tracker.actions.imports.staging import discard, open_staging
from tracker.actions.workspaces import WorkspaceChanges
from tracker.method.errors import Conflict, Refusal, describe
from tracker.method.events.comments import CommentAdded
from tracker.method.wording import one_line
from tracker.models import Comment, Event, Import, Workspace
from tracker.queries.soundness import UNREADABLE
from tracker.queries.verification import faults_in_record
from tracker.transfer import json_rows
from tracker.transfer.export_format import FORMAT, SETTINGS, TABLES, VERSION
from tracker.transfer.export_rows import checked_row, row_of
from tracker.transfer.exported_files import ExportedFiles
from tracker.transfer.source import Progress, Report, batches

NAME = "workspace export"
_BATCH = 250
_HEADING = ("format", "version", "workspace")
_SHARED_WITH_COMMENT = ("id", "workspace", "hypothesis_id", "created_by", "created_at")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TWO_HISTORIES = (
    "This export holds later changes to work that is already in this workspace, and two "
    "histories can't be merged. Import it into a new workspace."
)


def _comments_among(events: list[Event]) -> list[Comment]:
    return [
        Comment(
            **{name: getattr(event, name) for name in _SHARED_WITH_COMMENT},
            content=event.payload.content,
        )
        for event in events
        if isinstance(event.payload, CommentAdded)
    ]


def _in_words(error: Exception) -> str:
    if isinstance(error, IntegrityError | DataError):
        return f"a row breaks a rule of its table ({one_line(str(error), 200)})."
    told = describe(error) if isinstance(error, pydantic.ValidationError) else repr(error)
    return told[:500].encode(errors="replace").decode()


class WorkspaceFile:
    def __init__(self, path: Path) -> None:
        self.path, self.total = path, 0
        # As numbers, which take less memory, and by table.
        self.ids: dict[str, set[int]] = defaultdict(set)
        self.updated: dict[int, datetime] = {}
        self.heading: dict[str, Any] = {}
        self.files = ExportedFiles()
        for name, values in self._entries():
            if name in _HEADING:
                self.heading[name] = values
                continue
            self._check_heading()
            if name not in TABLES:
                raise Refusal(f"This export holds {name[:60]!a}, which no release has written.")
            self.total += 1
            try:
                self._check_row(name, values)
            except (*UNREADABLE, ValidationError) as error:
                told = f"A row of {name} in this export can't be read: {_in_words(error)}"
                raise Refusal(told) from None
        self._check_heading()
        try:
            self.settings = WorkspaceChanges.model_validate(self.heading.get("workspace"))
        except pydantic.ValidationError as error:
            raise Refusal(f"This export's settings can't be read. {_in_words(error)}") from None

    def _entries(self) -> Iterator[tuple[str, Any]]:
        return json_rows.entries(self.path, TABLES, _HEADING)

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
        row = checked_row(name, values)
        for field, table in TABLES[name].links:
            if (target := getattr(row, field.attname)) and target.int not in self.ids[table]:
                raise ValueError(f"its {field.name} is not in the file")
        if name == "file_pieces":
            self.files.take_piece(row)
        if name == "attachments":
            self.files.take_attachment(row)
        if TABLES[name].has_ids:
            if row.id.int in self.ids[name]:
                raise ValueError(f"{row.id} is in the file twice")
            self.ids[name].add(row.id.int)
        if name in ("hypotheses", "investigations"):
            self.updated[row.id.int] = row.updated_at

    def _stored(self, name: str, ids: list[int], mask: int) -> Any:
        wanted = [UUID(int=each ^ mask) for each in ids]
        return TABLES[name].model._default_manager.filter(id__in=wanted)

    def _mask(self, workspace: Workspace | None) -> int:
        """Ids are kept, unless another workspace here has them. Then each is changed alike."""
        mask = (workspace.pk * 0x9E3779B97F4A7C15 if workspace else 1) % 2**62
        for name, ids in self.ids.items():
            oldest = nsmallest(_BATCH, ids)
            if self._stored(name, oldest, mask).filter(workspace=workspace).exists():
                return mask
            if self._stored(name, oldest, 0).exclude(workspace=workspace).exists():
                return mask
        return 0

    def _already_in(self, workspace: Workspace | None, mask: int) -> set[int]:
        here: set[int] = set()
        for name, ids in self.ids.items() if workspace and workspace.event_set.exists() else ():
            columns = ["id", "updated_at"] if name in ("hypotheses", "investigations") else ["id"]
            for batch in batches(ids, 1_000):
                for row in self._stored(name, batch, mask).values_list(*columns):
                    here.add(number := row[0].int ^ mask)
                    if row[1:] and self.updated[number] > row[1]:
                        raise Conflict(_TWO_HISTORIES)
        return here

    def _is_new(self, name: str, values: dict[str, Any], here: set[int]) -> bool:
        table = TABLES[name]
        if name == "file_pieces":
            return values["sha256"] in self.files.attached
        if not here or (table.has_ids and UUID(values["id"]).int in here):
            return not here
        targets = (values.get(field.attname) for field, _ in table.links)
        is_here = [UUID(each).int in here for each in targets if each]
        if any(is_here) and (table.has_ids or not all(is_here)):
            raise Conflict(_TWO_HISTORIES)
        return not any(is_here)

    def _batches(self, here: set[int], mask: int) -> Iterator[tuple[str, list[Any]]]:
        def moved(found: re.Match[str]) -> str:
            number = UUID(found[0]).int
            is_ours = any(number in ids for ids in self.ids.values())
            return str(UUID(int=number ^ mask)) if is_ours else found[0]

        rows = (entry for entry in self._entries() if entry[0] in TABLES)
        for name, entries in groupby(rows, key=lambda entry: entry[0]):
            wanted = (values for _, values in entries if self._is_new(name, values, here))
            for batch in batches(wanted, TABLES[name].at_once):
                values = json.loads(_UUID.sub(moved, json.dumps(batch))) if mask else batch
                yield name, [row_of(name, each) for each in values]

    def _fill(self, staging: Workspace, here: set[int], mask: int, progress: Progress) -> None:
        done, hypothesis_ids = 0, []
        for name, rows in self._batches(here, mask):
            for row in rows if TABLES[name].workspace == "workspace" else ():
                row.workspace = staging
            stage_rows(staging, TABLES[name].model, rows)
            if name == "events" and str(self.heading["version"]) == "1":
                stage_rows(staging, Comment, _comments_among(rows))
            hypothesis_ids += [row.id for row in rows] if name == "hypotheses" else []
            progress(done := done + len(rows), self.total)
        for ids in batches(hypothesis_ids, _BATCH):
            restore_summaries(staging, ids)
            progress(done, self.total)
        for fault in faults_in_record(staging, lambda: progress(done, self.total)):
            raise Refusal(f"This export doesn't hold together, so nothing was imported. {fault}")

    @contextmanager
    def _staged(
        self,
        destination: Workspace | None,
        zone: str,
        here: set[int],
        mask: int,
        progress: Progress,
    ) -> Iterator[Workspace]:
        staging = open_staging(destination, time_zone=zone)
        try:
            try:
                self._fill(staging, here, mask, progress)
            except (IntegrityError, DataError, *UNREADABLE) as error:
                told = f"This export's rows conflict, so nothing was imported: {_in_words(error)}"
                raise Refusal(told) from None
            yield staging
        finally:
            discard(staging)

    def _settings_for(self, workspace: Workspace | None, notes: list[str]) -> WorkspaceChanges:
        """An empty workspace takes those that nobody has chosen for it."""
        taken = {}
        for name, value in self.settings.model_dump(
            include=set(SETTINGS), exclude_unset=True
        ).items():
            if workspace and (own := getattr(workspace, name)) != value:
                unset = workspace.slug if name == "name" else getattr(Workspace(), name)
                words = name.replace("_", " ")
                if own == unset and not workspace.event_set.exists():
                    taken[name] = value
                    notes.append(f"This workspace's {words} becomes {value}, as in the export.")
                else:
                    notes.append(f"This workspace's {words} stays {own}. The export's is {value}.")
        return WorkspaceChanges(**taken)

    def _report(self, workspace: Workspace | None, here: set[int]) -> Report:
        if workspace:
            held = workspace.attachment_set.filter(removed_at=None).values_list("sha256", flat=True)
            check_room(workspace, self.files.bytes_besides(set(held)))
        report = Report(NAME, already_here=len(self.ids["hypotheses"] & here))
        report.added.update(
            {name.replace("_", " "): len(ids - here) for name, ids in self.ids.items()}
        )
        return report

    def preview(self, workspace: Workspace | None) -> Report:
        report = self._report(workspace, self._already_in(workspace, self._mask(workspace)))
        self._settings_for(workspace, report.notes)
        return report

    def rehearse(self, workspace: Workspace | None) -> None:
        here = self._already_in(workspace, self._mask(workspace))
        with self._staged(None, "UTC", here, secrets.randbits(62), max):
            pass

    def store(self, actor: Actor, run: Import, progress: Progress) -> Report:
        workspace = actor.workspace
        for cut_off in Workspace.with_hidden.filter(staging_for=workspace):
            discard(cut_off)
        here = self._already_in(workspace, mask := self._mask(workspace))
        report = self._report(workspace, here)
        settings = self._settings_for(workspace, report.notes)
        zone = settings.time_zone or workspace.time_zone
        with self._staged(workspace, zone, here, mask, progress) as staging:
            reveal(actor, run, staging, settings)
        return report
