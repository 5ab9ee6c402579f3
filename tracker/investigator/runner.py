"""One run from start to end, within its time, and only for as long as it is wanted."""

import logging
import time
from contextlib import suppress
from importlib import import_module

import anyio
from django.db import DatabaseError, connection

from tracker.actions.investigations import runs
from tracker.investigator.drafts import Draft, by_the_rules, earned_causes
from tracker.investigator.sources.base import first_cause
from tracker.investigator.work import Work, in_database
from tracker.method.errors import Conflict, Unavailable
from tracker.models import Run, RunMode, RunStatus
from tracker.queries.investigations.runs import open_probes
from tracker.server.outages import as_refusal

logger = logging.getLogger(__name__)
PULSE_SECONDS = 2


async def _run_probes(work: Work) -> Draft:
    checks = open_probes(await work.board())
    await work.say(f"Running probes: {len(checks)}.")
    await work.probe_all(checks)
    board = await work.board()
    return by_the_rules(board, earned_causes(board))


async def _run_model(work: Work) -> Draft:
    # Loading takes some seconds, in which the run must go on marking itself alive.
    try:
        rounds = await anyio.to_thread.run_sync(import_module, "tracker.investigator.rounds")
    except ImportError:
        raise Conflict("The worker lacks the `investigator` extra, which a model needs.") from None
    return await rounds.investigate(work)


async def _keep_pulse(run: Run) -> None:
    began = time.monotonic() - run.seconds_used
    while True:
        await anyio.sleep(PULSE_SECONDS)
        run.seconds_used = round(time.monotonic() - began)
        with suppress(Unavailable, DatabaseError):
            if not await in_database(runs.mark_alive, run):
                raise runs.RunOver("This run has ended.")


async def _supervise(run: Run) -> Draft:
    work, seconds = Work(run), run.budget["seconds"]
    await work.say("Starting.")
    with anyio.move_on_after(seconds - run.seconds_used):
        async with anyio.create_task_group() as together:
            together.start_soon(_keep_pulse, run)
            draft = await (_run_model if run.mode == RunMode.MODEL else _run_probes)(work)
            together.cancel_scope.cancel()
        return draft
    raise Conflict(f"It used up its {seconds:,} seconds.")


def _why(error: BaseException) -> str:
    error = first_cause(error)
    if refusal := as_refusal(error):
        return refusal.message
    logger.error("A run failed.", exc_info=error)
    return "It broke, and the worker's log says why."


def execute(run_id: str) -> None:
    for run in Run.objects.filter(id=run_id, status=RunStatus.QUEUED).select_related("workspace"):
        # A run is long, and needs no connection of this thread's meanwhile.
        connection.close()
        try:
            draft = anyio.run(_supervise, run)
        except Exception as error:
            runs.end_run(run, RunStatus.FAILED, f"{_why(error)} The results so far are kept.")
        else:
            run.draft = draft.verdict.model_dump(mode="json", by_alias=True)
            answer = "It found a cause." if draft.verdict.cause_ids else "It could show no cause."
            runs.end_run(run, RunStatus.FINISHED, f"{answer} {draft.note}".strip())
