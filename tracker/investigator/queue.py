"""Handing runs and surveys to the task queue."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from tracker.access.actor import Actor
from tracker.actions.investigations import runs, surveys
from tracker.actions.journal import Written
from tracker.investigator.looking import carry_out_survey
from tracker.models import Run, RunStatus, Survey
from tracker.models.locking import write_transaction
from tracker.queries.lookup import Id

# A run marks itself alive every few seconds. After this long without, its worker has died.
SILENCE = timedelta(seconds=30)
# A run that keeps killing its workers must not take each new one with it.
MOST_RESUMPTIONS = 3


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


@task(queue_name="surveys")
def survey_sources(survey_id: str) -> None:
    for survey in Survey.objects.filter(id=survey_id, ended_at=None).select_related("workspace"):
        carry_out_survey(survey)


def start_survey(actor: Actor, investigation_id: Id, new: surveys.NewSurvey) -> Survey:
    with write_transaction():
        survey, is_new = surveys.open_survey(actor, investigation_id, new)
        if is_new:
            survey_sources.enqueue(str(survey.id))
        return survey


def resume_abandoned_runs() -> None:
    """The queue can't tell that a worker died, so its runs are queued again here."""
    lately = timezone.now() - SILENCE
    silent = list(Run.objects.filter(ended_at=None, alive_at__lt=lately))
    if not silent:
        return
    in_line = DBTaskResult.objects.filter(Q(started_at=None) | Q(started_at__gte=lately))
    waiting = {each["args"][0] for each in in_line.values_list("args_kwargs", flat=True)}
    for run in (each for each in silent if str(each.id) not in waiting):
        with write_transaction():
            if run.resumptions >= MOST_RESUMPTIONS:
                why = "Its workers kept stopping. The results so far are kept: run it again."
                runs.end_run(run, RunStatus.FAILED, why, alive_at__lt=lately)
            elif runs.reopen_run(run, lately):
                carry_out.enqueue(str(run.id))
