"""The worker: it takes tasks from named queues, each with threads of its own."""

from collections.abc import Collection
from functools import partial
from uuid import uuid4

from django.conf import settings
from django_tasks_db.management.commands.db_worker import Worker
from django_tasks_db.models import DBTaskResult

from tracker.actions.mail import queue_scheduled_mail
from tracker.investigator.queue import resume_abandoned_runs
from tracker.sending.mail import send_due_mail
from tracker.sending.webhooks import start_due_webhooks
from tracker.server.repeating import repeat

POLL_SECONDS = 1
SCHEDULE_SECONDS = 60


def _empty_queue(queue: str) -> None:
    # The library's own polling takes SQLite's write lock, so it is called only when there is work.
    while DBTaskResult.objects.ready().filter(queue_name=queue).exists():
        worker = Worker(
            queue_names=[queue],
            excluded_queue_names=[],
            backend_name="default",
            worker_id=uuid4().hex,
            interval=0,
            batch=True,
            max_tasks=1,
            startup_delay=False,
        )
        worker.run()


def _start_sending() -> None:
    repeat("Sending to webhooks", start_due_webhooks, POLL_SECONDS / 2)
    if settings.CAN_SEND_MAIL:
        repeat("Sending mail", send_due_mail, POLL_SECONDS)
        repeat("Looking for deadlines and digests", queue_scheduled_mail, SCHEDULE_SECONDS)


def start_worker(queues: Collection[str]) -> None:
    if "default" in queues:
        _start_sending()
        queues = {*queues, "imports"}
    repeat("Looking for abandoned runs", resume_abandoned_runs, POLL_SECONDS)
    for queue in queues:
        threads = settings.WORKER_THREADS[queue]
        for number in range(threads):
            staggered = POLL_SECONDS * number / threads
            repeat(f"The queue {queue}", partial(_empty_queue, queue), POLL_SECONDS, staggered)
