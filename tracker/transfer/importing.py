"""Telling a file's format from its content."""

from pathlib import Path

from tracker.transfer import old_server
from tracker.transfer.source import Importable, Options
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
