"""A folder of logs. `tracker.logfiles` does the reading."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from anyio import to_process
from django.conf import settings

from tracker.investigator.sources.base import Measured, wait_for
from tracker.logfiles.clock import TimeSettings
from tracker.logfiles.counting import count_lines
from tracker.logfiles.describing import describe_files
from tracker.logfiles.files import Folder, list_files
from tracker.logfiles.looking import look_at_lines
from tracker.logfiles.surveying import survey_files
from tracker.method.deadline import Deadline
from tracker.method.findings import Surveyed, Window
from tracker.method.probes import LookQuery, Query
from tracker.models import Source

# Threads share one core, so more than this is worth starting a process for.
OWN_PROCESS_BYTES = 8 * 2**20
_GRACE_SECONDS = 2


def _folder(source: Source) -> Folder:
    times = TimeSettings(source.zone, source.time_format, source.time_field)
    return Folder(Path(source.location), times, private=settings.DATA_DIR)


async def _in_own_process(read: Callable[[], Any], deadline: Deadline) -> Any:
    with anyio.move_on_after(deadline.left + _GRACE_SECONDS):
        return await to_process.run_sync(read, cancellable=True)
    raise deadline.missed()


def _read(
    source: Source, reader: Callable[..., Any], asked: Any, files: str | None, deadline: Deadline
) -> Any:
    folder = _folder(source)
    read = partial(reader, folder, asked, deadline)
    if list_files(folder, files, deadline).size > OWN_PROCESS_BYTES:
        return wait_for(_in_own_process, read, deadline)
    return read()


def measure(source: Source, query: Query, deadline: Deadline) -> Measured:
    return _read(source, count_lines, query, query.files, deadline)


def look(source: Source, query: LookQuery, deadline: Deadline) -> list[str]:
    return _read(source, look_at_lines, query, query.files, deadline)


def survey(source: Source, window: Window, deadline: Deadline) -> Surveyed:
    return _read(source, survey_files, window, None, deadline)


def describe(source: Source, deadline: Deadline) -> list[str]:
    return describe_files(_folder(source), deadline)
