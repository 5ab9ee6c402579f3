"""Telling a file's format from its content, and storing what it holds."""

from pathlib import Path

from tracker.access.actor import Actor
from tracker.actions.access_log import note_access
from tracker.method.events.access import ImportFinished, ImportStarted
from tracker.transfer import old_server
from tracker.transfer.source import Importable, Options, Progress, Report
from tracker.transfer.spreadsheet import Spreadsheet
from tracker.transfer.workspace_file import WorkspaceFile

# Byte-order marks, the zero halves of UTF-16, and white space.
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"


def read_file(path: Path, options: Options) -> Importable:
    with path.open("rb") as file:
        start = file.read(256)
        if start.startswith(old_server.MAGIC):
            return old_server.OldServerFile(path, options)
        if start.lstrip(_BEFORE_TEXT).startswith(b"{"):
            return WorkspaceFile(path)
        return Spreadsheet(file, options)


def store(source: Importable, actor: Actor, progress: Progress | None = None) -> Report:
    """The start is logged too, since an import that is cut off has still written rows."""
    note_access(actor, ImportStarted())
    report = source.store(actor, progress)
    note_access(actor, ImportFinished(format=report.format, added=report.summary))
    return report
