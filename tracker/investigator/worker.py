"""Taking runs from the queue, several at a time, for as long as the process lives."""

import logging
import threading
import time
from collections.abc import Callable
from uuid import uuid4

from django.db import connection
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from tracker.investigator.queue import fail_abandoned_runs

logger = logging.getLogger(__name__)
RUNS_AT_ONCE = 4
POLL_SECONDS = 1


def _take_a_run() -> None:
    # The library's own polling takes SQLite's write lock, so it is called only when there is work.
    if DBTaskResult.objects.ready().exists():
        Worker(
            queue_names=["*"],
            excluded_queue_names=[],
            backend_name="default",
            worker_id=uuid4().hex,
            interval=0,
            batch=True,
            max_tasks=1,
            startup_delay=False,
        ).run()


def _again_and_again(job: Callable[[], None], first_wait: float) -> None:
    time.sleep(first_wait)
    while True:
        try:
            job()
        except Exception as error:
            logger.error("The worker will try again after: %r", error)
        finally:
            connection.close()
        time.sleep(POLL_SECONDS)


def start_worker() -> None:
    jobs = [fail_abandoned_runs, *[_take_a_run] * RUNS_AT_ONCE]
    for number, job in enumerate(jobs):
        staggered = POLL_SECONDS * number / len(jobs)
        threading.Thread(target=_again_and_again, args=(job, staggered), daemon=True).start()
