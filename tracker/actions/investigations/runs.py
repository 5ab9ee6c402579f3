"""Starting and ending runs, and all that a run writes. Each takes its board's lock first."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from pydantic import BaseModel, Field

from tracker.access.actor import Actor
from tracker.access.keys import acting_with
from tracker.access.people import actor_of_user
from tracker.actions.edits import assign
from tracker.actions.investigations import inputs
from tracker.actions.investigations.held import HeldBoard, hold_board
from tracker.actions.investigations.results import enter_result
from tracker.actions.journal import Written
from tracker.actions.writing import writing
from tracker.method.errors import Conflict, InvalidField, NotAllowed
from tracker.method.events import boards as events
from tracker.method.names import RUN_AUTHOR
from tracker.method.policy import STRICT
from tracker.method.probes import Probe, Reading
from tracker.method.ranking import COULD_NOT_CHECK
from tracker.models import Check, Run, RunMode, RunStatus
from tracker.models.locking import write_transaction
from tracker.queries.investigations.runs import get_run, open_probes
from tracker.queries.lookup import Id
from tracker.queries.sources import require_sources

Allowance = Annotated[int, Field(ge=1)] | None


class NewRun(BaseModel):
    mode: RunMode = Field(RunMode.PROBES, description="With `model`, it also proposes and drafts.")
    rounds: Allowance = Field(None, description="Each budget may be lower than the server's.")
    seconds: Allowance = None
    tokens: Allowance = None


class RunOver(Conflict):
    """The run was stopped or given up for dead, so its worker may write no more."""


def _budget(new: NewRun) -> dict[str, int]:
    for name, most in settings.INVESTIGATOR_BUDGET.items():
        if (getattr(new, name) or 0) > most:
            raise InvalidField(name, f"This server allows a run at most {most:,} {name}.")
    return {name: getattr(new, name) or most for name, most in settings.INVESTIGATOR_BUDGET.items()}


def _hold_run(board: HeldBoard, run_id: Id) -> Run:
    return board.journal.rows.hold(get_run(board.investigation, run_id))


def _end(board: HeldBoard, run: Run, status: RunStatus, why: str) -> None:
    run.status, run.progress, run.ended_at = status.value, why, board.journal.now
    ended = events.RunEnded(run_id=run.id, status=status, content=why, draft=run.draft)
    board.journal.record(ended, board.investigation)


def open_run(actor: Actor, investigation_id: Id, new: NewRun) -> Written[Run]:
    """A step of `investigator.queue.start_run`, which also hands it to a worker."""
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        actor.require_probing()
        board.require_open()
        if board.investigation.runs.filter(ended_at=None).exists():
            raise Conflict("A run is already under way on this board. Wait for it, or stop it.")
        if new.mode == RunMode.PROBES and not open_probes(board.view()):
            raise Conflict(
                "No open check has a probe to run. One whose result was retracted runs only "
                "if it is changed, or told to run again."
            )
        if new.mode == RunMode.MODEL and not settings.INVESTIGATOR_MODEL:
            raise Conflict("No model is set up. Whoever runs the server sets INVESTIGATOR_MODEL.")
        require_sources(actor.workspace)
        run = Run(
            **journal.stamp,
            investigation=board.investigation,
            mode=new.mode.value,
            status=RunStatus.QUEUED.value,
            user=actor.user,
            key=actor.key,
            budget=_budget(new),
            progress="Waiting for a worker.",
            alive_at=journal.now,
        )
        started = events.RunStarted(run_id=run.id, mode=run.mode, budget=run.budget)
        journal.record(started, board.investigation)
        return journal.written(journal.rows.add(run))


def stop_run(actor: Actor, investigation_id: Id, run_id: Id) -> Written[Run]:
    """Anyone who can write may stop a run. Results so far stay."""
    with writing(actor) as journal:
        board = hold_board(journal, investigation_id)
        run = _hold_run(board, run_id)
        if not run.ended_at:
            _end(board, run, RunStatus.STOPPED, f"Stopped by {actor.name}.")
        return journal.written(run)


def actor_of_run(run_id: UUID) -> Actor:
    """Read afresh each time, so that revoking a key or a permission ends its runs."""
    run = Run.objects.select_related("workspace", "user", "key__workspace").get(id=run_id)
    if run.user and not run.user.is_active:
        raise NotAllowed("The account that started this run was switched off.")
    actor = Actor.of_command(run.workspace)
    if run.key:
        actor = acting_with(run.key)
    elif run.user:
        actor = actor_of_user(run.user, run.workspace.slug)
    actor.require_probing()
    return replace(actor, name=RUN_AUTHOR, is_run=True, policy=STRICT)


def _still_going(run: Run) -> QuerySet[Run]:
    """Empty once it has ended, or another worker has taken it over."""
    return Run.objects.filter(id=run.id, ended_at=None, resumptions=run.resumptions)


def _spending(run: Run) -> dict[str, Any]:
    """What the worker keeps count of in its own copy."""
    names = ("rounds_used", "seconds_used", "tokens_used", "missing_data")
    return {name: getattr(run, name) for name in names}


@contextmanager
def within_run(run: Run, *, adds_explanations: bool = False) -> Iterator[HeldBoard]:
    """Holds the board for a worker, provided that its run is still going."""
    with writing(actor_of_run(run.id)) as journal:
        if adds_explanations:
            journal.lock_workspace()
        board = hold_board(journal, run.investigation_id)
        if not _still_going(run).exists():
            raise RunOver("This run has ended.")
        board.require_open()
        yield board


def report_progress(run: Run, progress: str) -> None:
    with within_run(run) as board:
        stored = _hold_run(board, run.id)
        stored.status, stored.progress = RunStatus.RUNNING.value, progress
        assign(stored, _spending(run))
        stored.alive_at = timezone.now()
        board.journal.record(
            events.RunProgressed(run_id=run.id, content=progress), board.investigation
        )


def mark_alive(run: Run) -> bool:
    """Returns False once the run has been ended, and its worker should stop."""
    with write_transaction():
        return bool(_still_going(run).update(alive_at=timezone.now(), **_spending(run)))


def end_run(run: Run, status: RunStatus, why: str, **only_if: Any) -> None:
    # As the server itself, since losing its credential is one way for a run to end.
    with writing(Actor.of_command(run.workspace, RUN_AUTHOR)) as journal:
        board = hold_board(journal, run.investigation_id)
        if _still_going(run).filter(**only_if).exists():
            stored = _hold_run(board, run.id)
            assign(stored, {**_spending(run), "draft": run.draft})
            _end(board, stored, status, why)


def reopen_run(run: Run, silent_since: datetime) -> bool:
    """A step of resuming a run whose worker died. False if it has meanwhile shown life."""
    with writing(Actor.of_command(run.workspace, RUN_AUTHOR)) as journal:
        board = hold_board(journal, run.investigation_id)
        if not _still_going(run).filter(alive_at__lt=silent_since).exists():
            return False
        stored = _hold_run(board, run.id)
        stored.status, stored.alive_at = RunStatus.QUEUED.value, journal.now
        stored.progress = "Its worker stopped. It will go on from where it was."
        stored.resumptions += 1
        resumed = events.RunProgressed(run_id=run.id, content=stored.progress)
        journal.record(resumed, board.investigation)
        return True


def record_probe(run: Run, probed: Check, found: Reading | str) -> None:
    """`found` is the reading, or why there is none. A check that has moved on is left alone."""
    with within_run(run) as board:
        check = next((each for each in board.checks if each.id == probed.id), None)
        if check is None or check.result or check.probe != probed.probe:
            return None
        if isinstance(found, str):
            return enter_result(
                board, check, inputs.NewResult(outcome=COULD_NOT_CHECK, detail=found)
            )
        outcome = Probe.model_validate(check.probe).outcome_of(found.value)
        new = inputs.NewResult(outcome=outcome, detail=found.in_words(), source=found.source)
        return enter_result(board, check, new, found)


def record_veto(run: Run, key: str, reason: str) -> None:
    with within_run(run) as board:
        vetoed = board.explanation(key).hypothesis_id
        board.record(events.CauseVetoed(explanation_id=vetoed, reason=reason))
