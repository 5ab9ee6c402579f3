"""Telling a file's format from its content."""

from pathlib import Path

from tracker.method.errors import Refusal
from tracker.transfer import old_server
from tracker.transfer.source import Options, Source

__all__ = ["Options", "read_file"]


def read_file(path: Path, options: Options) -> Source:
    with path.open("rb") as file:
        start = file.read(len(old_server.MAGIC))
    if start != old_server.MAGIC:
        raise Refusal("This is not a hypothesis-tracker-mcp database.")
    return old_server.OldServerFile(path, options)
