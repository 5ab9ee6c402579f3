"""A run at work: its way to the record, and to the sources."""

from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from anyio import to_thread
from django.conf import settings
from django.db import connection

from tracker.actions.investigations import runs, surveys
from tracker.investigator import sources
from tracker.investigator.looking import carry_out_survey, prepare_look
from tracker.method import limits
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck, NotFound, Unavailable
from tracker.method.names import RUN_AUTHOR
from tracker.method.probes import LookQuery, Measurement, NewLook, Reading
from tracker.models import Check, Investigation, Look, Run, Source, Survey
from tracker.queries.investigations.board import Board, board_of
from tracker.queries.investigations.surveys import surveys_of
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
    # A probe with a baseline asks twice.
    with anyio.move_on_after(2 * settings.PROBE_SECONDS + _GRACE_SECONDS):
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
        query = Measurement.model_validate(check.probe)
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

    def _survey(self) -> Survey:
        """A run that has resumed keeps the one that it made."""
        with runs.within_run(self.run) as board:
            own = surveys_of(board.investigation).filter(
                created_by=RUN_AUTHOR, created_at__gte=self.run.created_at
            )
            survey = own.first() or surveys.put_survey(board, surveys.NewSurvey())
        return survey if survey.ended_at else carry_out_survey(survey)

    async def survey(self) -> Survey:
        return await in_database(self._survey)

    def _prepare_look(self, name: str, new: NewLook) -> tuple[Source, LookQuery]:
        return prepare_look(runs.actor_of_run(self.run.id), name, new)

    def _keep_look(self, query: LookQuery, answer: str) -> Look:
        with runs.within_run(self.run) as board:
            return surveys.put_look(board, query, answer)

    async def look(self, name: str, new: NewLook) -> Look:
        async with self._slots:
            source, query = await in_database(self._prepare_look, name, new)
            answer = await at_source(sources.look, source, query)
        return await in_database(self._keep_look, query, answer)
