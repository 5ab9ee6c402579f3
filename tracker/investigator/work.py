"""A run at work: its way to the record, and to the sources."""

from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from anyio import to_thread
from django.conf import settings
from django.db import connection

from tracker.actions.investigations import runs
from tracker.investigator import sources
from tracker.investigator.sources.base import CouldNotCheck, Deadline
from tracker.method import limits
from tracker.method.errors import NotFound, Unavailable
from tracker.method.probes import Query, Reading
from tracker.models import Check, Investigation, Run, Source
from tracker.queries.investigations.board import Board, board_of
from tracker.queries.sources import get_source
from tracker.server.outages import as_refusal

Value = TypeVar("Value")
# For a source that fails to keep to its own deadline.
_GRACE_SECONDS = 5
# A run should outlast a busy moment in the database.
_TRIES = 4


async def in_database(function: Callable[..., Value], *arguments: Any) -> Value:
    """Runs an action or a query. Once begun it finishes, even if the run is stopped."""

    def call() -> Value:
        try:
            return function(*arguments)
        finally:
            connection.close()

    for _ in range(_TRIES - 1):
        try:
            return await to_thread.run_sync(call)
        except Exception as error:
            if not isinstance(as_refusal(error), Unavailable):
                raise
        await anyio.sleep(Unavailable.retry_after)
    return await to_thread.run_sync(call)


async def at_source(function: Callable[..., Value], source: Source, *arguments: Any) -> Value:
    with anyio.move_on_after(settings.PROBE_SECONDS + _GRACE_SECONDS):
        return await to_thread.run_sync(function, source, *arguments, abandon_on_cancel=True)
    raise CouldNotCheck(f"{source.name}: {Deadline(settings.PROBE_SECONDS).missed().reason}")


class Work:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._slots = anyio.Semaphore(limits.PROBES_AT_ONCE)

    def _board(self) -> Board:
        return board_of(Investigation.objects.get(id=self.run.investigation_id))

    async def board(self) -> Board:
        return await in_database(self._board)

    async def say(self, progress: str) -> None:
        await in_database(runs.report_progress, self.run, progress)

    def _granted_source(self, name: str) -> Source:
        try:
            return get_source(runs.actor_of_run(self.run.id).workspace, name)
        except NotFound:
            raise CouldNotCheck(f"{name}: this workspace may no longer use it.") from None

    async def probe(self, check: Check) -> str | None:
        """Records the check's result, or else says why it could not be checked."""
        query = Query.model_validate(check.probe)
        found: Reading | str
        async with self._slots:
            try:
                source = await in_database(self._granted_source, query.source)
                found = await at_source(sources.measure, source, query)
            except CouldNotCheck as failure:
                found = failure.reason
            await in_database(runs.record_probe, self.run, check, found)
        return found if isinstance(found, str) else None

    async def probe_all(self, checks: list[Check]) -> None:
        async with anyio.create_task_group() as together:
            for check in checks:
                together.start_soon(self.probe, check)
