"""The lines that match a regular expression, in the files under one folder."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import re2
from django.conf import settings
from django.utils import timezone

from tracker.investigator.sources.base import (
    EXCERPT_LINES,
    CouldNotCheck,
    Deadline,
    Measurement,
    unreachable,
)
from tracker.investigator.sources.log_times import time_of
from tracker.method.probes import Query
from tracker.models import Source

MOST_FILES = 10_000
MOST_CHARS = 2**30
LINE_CHARS = 2**20
_SHOWN_CHARS = 280
_DESCRIBED_FILES = 40
_GZIP = b"\x1f\x8b"
# Read as text, these would match nothing, and a false zero could rule out the true cause.
_UNREADABLE = (b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"BZh9", b"PK\x03\x04")


def _fail(error: OSError) -> None:
    raise unreachable(error)


def _files(source: Source, deadline: Deadline) -> tuple[dict[str, Path], list[str]]:
    """The regular files, and the links to files elsewhere. No link is followed."""
    root, found, links_out = Path(source.location), {}, []
    for folder, subfolders, names in os.walk(root, onerror=_fail):
        deadline.check()
        visible = (Path(folder, name) for name in subfolders if not name.startswith("."))
        subfolders[:] = [path.name for path in visible if path != settings.DATA_DIR]
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                links_out.append(name)
            elif path.is_file() and not path.is_symlink():
                found[name] = path
        if len(found) > MOST_FILES:
            raise CouldNotCheck(f"it holds more than {MOST_FILES:,} files.")
    return dict(sorted(found.items())), links_out


def _open_no_link(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))


def _lines(name: str, path: Path) -> Iterator[str]:
    try:
        with ExitStack() as stack:
            raw: Any = stack.enter_context(open(path, "rb", opener=_open_no_link))
            if raw.peek(2).startswith(_GZIP):
                raw = stack.enter_context(gzip.open(raw))
            if (head := raw.peek(8)).startswith(_UNREADABLE):
                raise CouldNotCheck(f"{name} is compressed, and not with gzip. Narrow `files`.")
            is_utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
            text = io.TextIOWrapper(raw, "utf-16" if is_utf16 else "utf-8-sig", "replace")
            for line in iter(partial(text.readline, LINE_CHARS), ""):
                if len(line) == LINE_CHARS:
                    raise CouldNotCheck(f"{name} has a line of over 1 MB. Narrow `files`.")
                yield line.rstrip("\n")
    except (OSError, EOFError, zlib.error) as error:
        raise CouldNotCheck(f"{name} is unreadable or cut short.", error) from None


def _pattern(query: str) -> Any:
    """RE2 takes time in step with the text, so no pattern can run away."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(query, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise CouldNotCheck(f"this is not a regular expression in RE2's syntax: {cause}") from None


def measure(source: Source, query: Query, deadline: Deadline) -> Measurement:
    pattern, now = _pattern(query.query), timezone.now()
    has_period = query.since or query.until
    chars = looked_at = matches = 0
    shown: list[str] = []
    earliest = now
    files, links_out = _files(source, deadline)
    for name, path in files.items():
        if not fnmatchcase(name, query.files or "*"):
            continue
        moment = None
        for number, line in enumerate(_lines(name, path), start=1):
            deadline.check()
            if (chars := chars + len(line) + 1) > MOST_CHARS:
                raise CouldNotCheck("there is over 1 GB to read. Narrow `files`.")
            if has_period:
                moment = time_of(line, moment, now)
                earliest = min(earliest, moment or earliest)
                if moment is None and pattern.search(line):
                    raise CouldNotCheck(f"{name} has no times to hold against the period.")
                if not (moment and query.covers(moment)):
                    continue
            looked_at += bool(line.strip())
            if pattern.search(line):
                matches += 1
                if len(shown) < EXCERPT_LINES:
                    shown.append(f"{name}:{number}: {line[:_SHOWN_CHARS]}")
    if not looked_at:
        raise CouldNotCheck("there is no data: no line is in those files and that period.")
    if not matches and any(fnmatchcase(name, query.files or "*") for name in links_out):
        raise CouldNotCheck("nothing matches, but a link out of the folder was not followed.")
    told = f"{matches:,} of {looked_at:,} lines match."
    if query.since and earliest > query.since:
        told += f" The logs begin only at {earliest.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC."
    return matches, "\n".join([told, *shown])


def describe(source: Source, deadline: Deadline) -> list[str]:
    files, _ = _files(source, deadline)
    lines = [f"Files: {len(files):,}."]
    for name, path in islice(files.items(), _DESCRIBED_FILES):
        try:
            first = f"begins: {next(_lines(name, path), '')[:_SHOWN_CHARS]}"
        except CouldNotCheck:
            first = "can't be read"
        lines.append(f"{name}, {path.stat().st_size:,} bytes, {first}")
    return lines
