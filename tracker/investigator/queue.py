"""Handing runs to the task queue."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from tracker.access.actor import Actor
from tracker.actions.investigations import runs
from tracker.actions.journal import Written
from tracker.models import Run, RunStatus
from tracker.models.locking import write_transaction
from tracker.queries.lookup import Id

# A run marks itself alive every few seconds. After this long without, its worker has died.
SILENCE = timedelta(seconds=30)


@task(queue_name="runs")
def carry_out(run_id: str) -> None:
    # Only a worker needs what this loads.
    from tracker.investigator.runner import execute

    execute(run_id)


def start_run(actor: Actor, investigation_id: Id, new: runs.NewRun) -> Written[Run]:
    with write_transaction():
        written = runs.open_run(actor, investigation_id, new)
        carry_out.enqueue(str(written.value.id))
        return written


def fail_abandoned_runs() -> None:
    """The queue can't tell that a worker died, so runs are failed here, where people see it."""
    lately = timezone.now() - SILENCE
    silent = list(Run.objects.filter(ended_at=None, alive_at__lt=lately))
    if not silent:
        return
    in_line = DBTaskResult.objects.filter(Q(started_at=None) | Q(started_at__gte=lately))
    waiting = {each["args"][0] for each in in_line.values_list("args_kwargs", flat=True)}
    for run in silent:
        if str(run.id) not in waiting:
            why = "Its worker stopped. The results so far are kept: run it again to go on."
            runs.end_run(run, RunStatus.FAILED, why, alive_at__lt=lately)
