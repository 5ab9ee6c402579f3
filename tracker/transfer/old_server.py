"""Reads the database of hypothesis-tracker-mcp 1.0.1, and never writes to it."""

import json
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from tracker.access.actor import Actor
from tracker.actions.imports.old_server import (
    OldEvidence,
    OldHypothesis,
    OldStep,
    count_new,
    store_old_hypotheses,
)
from tracker.method import fields, limits
from tracker.method.errors import Refusal, describe
from tracker.models import Hypothesis, Import, Workspace
from tracker.models.hypothesis import OLD_ID_PREFIX
from tracker.transfer.source import DEFAULT_AUTHOR, Options, Progress, Report, batches

FORMAT = "hypothesis-tracker-mcp database"
MAGIC = b"SQLite format 3\x00"
TABLES = ("hypotheses", "evidence", "confidence_history")
_BATCH = 50

Row = TypeVar("Row", bound=BaseModel)


def _connect(path: Path, flags: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?{flags}", uri=True)
    # Bad bytes become lone surrogates, which `_repaired` then finds and reports.
    connection.text_factory = lambda raw: raw.decode(errors="surrogateescape")
    connection.row_factory = sqlite3.Row
    return connection


def log_of(path: Path) -> Path:
    """It lies beside the file itself, and not beside a link to that."""
    return Path(f"{path.resolve()}-wal")


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """One snapshot of the file, with any rows that are still only in its write-ahead log."""
    log = log_of(path)
    with ExitStack() as stack:
        # With no log there is nothing to miss, and `immutable` leaves no files behind.
        flags = "mode=ro" if log.exists() else "mode=ro&immutable=1"
        connection = stack.enter_context(closing(_connect(path, flags)))
        try:
            connection.execute("SELECT 1 FROM sqlite_master")
        except sqlite3.OperationalError:
            # Reading a log needs a scratch file beside it, which a read-only folder refuses.
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            for part in filter(Path.exists, (path.resolve(), log)):
                shutil.copyfile(part, scratch / part.name)
            connection = stack.enter_context(
                closing(_connect(scratch / path.resolve().name, "mode=ro"))
            )
        connection.execute("BEGIN")
        yield connection


def _repaired(value: Any, where: str, notes: list[str]) -> Any:
    if isinstance(value, bytes):
        value = value.decode(errors="surrogateescape")
    if not (isinstance(value, str) and fields.UNSTORABLE.search(value)):
        return value
    notes.append(f"{where} held a NUL or half a character, which now reads \ufffd.")
    return fields.UNSTORABLE.sub("\ufffd", value)


def _tags(stored: Any, where: str, notes: list[str]) -> list[str]:
    try:
        listed = json.loads(stored or "[]")
    except (TypeError, ValueError, RecursionError):
        listed = None
    if not isinstance(listed, list):
        notes.append(f"{where}: its tags were not a list, and are kept as one tag.")
        listed = [stored]
    tags = [_repaired(str(tag), f"{where}: a tag", notes).strip().lower() for tag in listed]
    if any(len(tag) > limits.LABEL_CHARS for tag in tags):
        notes.append(f"{where}: a tag was cut to {limits.LABEL_CHARS} characters.")
    return fields.normalise_tags([tag[: limits.LABEL_CHARS] for tag in tags])


def _rows(
    connection: sqlite3.Connection, table: str, model: type[Row], notes: list[str]
) -> Iterator[Row]:
    for stored in connection.execute(f"SELECT * FROM {table} ORDER BY created_at, rowid"):
        where = ascii(stored["id"]).strip("'")
        row = {name: _repaired(stored[name], f"{where}: {name}", notes) for name in dict(stored)}
        if model is OldHypothesis:
            row["tags"] = _tags(row.get("tags"), where, notes)
            if not str(row.get("title") or "").strip():
                row["title"] = "(untitled)"
                notes.append(f"{where} had no title, and now reads (untitled).")
        try:
            yield model.model_validate(row)
        except ValidationError as error:
            raise Refusal(f"Row {where} of {table} can't be read. {describe(error)}") from None


def _check_whole(connection: sqlite3.Connection) -> None:
    if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(verdict)
    present = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    if missing := sorted(set(TABLES) - {row["name"] for row in present}):
        raise Refusal(
            f"This SQLite file has no table {missing[0]}, so it is not hypothesis-tracker-mcp's. "
            "If it is, its rows may still be in data.db-wal: import the two together."
        )


def _read(path: Path, notes: list[str]) -> list[OldHypothesis]:
    """Everything in the file, checked. Each repair is added to `notes`."""
    try:
        with _opened(path) as connection:
            _check_whole(connection)
            found = {row.id: row for row in _rows(connection, "hypotheses", OldHypothesis, notes)}
            entries: list[OldEvidence | OldStep] = [
                *_rows(connection, "evidence", OldEvidence, notes),
                *_rows(connection, "confidence_history", OldStep, notes),
            ]
    except (sqlite3.DatabaseError, IndexError) as error:
        raise Refusal(
            f"This SQLite file is damaged, cut short or another program's ({error})."
        ) from None
    # The sort is stable, so evidence stays ahead of the step that shares its time.
    for entry in sorted(entries, key=lambda entry: entry.created_at):
        if entry.hypothesis_id in found:
            found[entry.hypothesis_id].timeline.append(entry)
        else:
            notes.append(f"{entry.id} belongs to no hypothesis in the file, and was left out.")
    return list(found.values())


class OldServerFile:
    def __init__(self, path: Path, options: Options) -> None:
        self.author = options.author or DEFAULT_AUTHOR
        self.repairs: list[str] = []
        self.hypotheses = _read(path, self.repairs)
        with path.open("rb") as file:
            keeps_a_log = file.read(20)[18:] == b"\x02\x02"
        if keeps_a_log and not log_of(path).exists():
            self.repairs.append(
                "That server keeps its newest rows in data.db-wal. If you have such a file, "
                "import the two together."
            )

    def _report(
        self,
        add: Callable[[list[OldHypothesis], list[str]], Counter[str]],
        progress: Progress | None,
    ) -> Report:
        report = Report(FORMAT, notes=list(self.repairs))
        for done, batch in enumerate(batches(self.hypotheses, _BATCH)):
            report.added += add(batch, report.notes)
            if progress:
                progress(done * _BATCH + len(batch), len(self.hypotheses))
        report.already_here = len(self.hypotheses) - report.added["hypotheses"]
        return report

    def preview(self, workspace: Workspace | None) -> Report:
        return self._report(partial(count_new, workspace), None)

    def rehearse(self, workspace: Workspace | None) -> None:
        """Its hypotheses don't depend on each other."""

    def store(self, actor: Actor, run: Import, progress: Progress) -> Report:
        return self._report(partial(store_old_hypotheses, actor.named(self.author), run), progress)


def unimported_file() -> Path | None:
    """The old server's usual file, if its newest hypothesis is in no workspace here."""
    with suppress(sqlite3.Error, OSError, RuntimeError):
        path = Path.home() / ".hypothesis-tracker" / "data.db"
        if path.is_file():
            with _opened(path) as connection:
                newest = connection.execute(
                    "SELECT id FROM hypotheses ORDER BY rowid DESC"
                ).fetchone()
            if (
                newest
                and not Hypothesis.objects.filter(import_id=f"{OLD_ID_PREFIX}{newest[0]}").exists()
            ):
                return path
    return None
