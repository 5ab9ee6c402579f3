"""One way to open a write, and one to read a snapshot, on either database."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock, Timeout

from tracker.method.errors import Unauthenticated, Unavailable
from tracker.metrics import waiting_for_lock
from tracker.models.base import new_id
from tracker.models.workspace import Workspace

BUSY = "Another write held the database for too long. Nothing was changed: try again."
DELETED = "This workspace has been deleted."
# In each process. The second is for PostgreSQL, and leaves the rest of the pool to readers.
MOST_WRITERS_WAITING, WRITERS_AT_ONCE = 40, 4
_action_id: ContextVar[UUID | None] = ContextVar("action_id", default=None)


class WriterQueue:
    """A process's writers wait here, so that they can't take all its threads and connections.

    SQLite takes one writer at a time and lets the rest sleep and retry in no order. Queueing
    outside it keeps the slowest write near the typical one. A process waits for the lock while
    holding the turnstile, so the process that just wrote can't jump back in ahead.
    """

    def __init__(self, sqlite_file: str | None) -> None:
        self.places = threading.Semaphore(MOST_WRITERS_WAITING)
        self.turns = threading.Lock() if sqlite_file else threading.Semaphore(WRITERS_AT_ONCE)
        self.files = sqlite_file and (
            FileLock(f"{sqlite_file}.queue", thread_local=False, poll_interval=0.001),
            FileLock(f"{sqlite_file}.lock", thread_local=False, poll_interval=0.0005),
        )

    @contextmanager
    def turn(self, wait: float) -> Iterator[None]:
        with ExitStack() as held:
            with waiting_for_lock():
                self._take(held, wait)
            yield

    def _take(self, held: ExitStack, wait: float) -> None:
        give_up_at = time.monotonic() + wait
        if not self.places.acquire(blocking=False):
            raise Unavailable("Too many writes are waiting. Nothing was changed: try again.")
        held.callback(self.places.release)
        if not self.turns.acquire(blocking=False):
            give_connection_back()
            if not self.turns.acquire(timeout=wait):
                raise Unavailable(BUSY)
        held.callback(self.turns.release)
        if self.files:
            turnstile, writer = self.files
            try:
                with turnstile.acquire(max(0, give_up_at - time.monotonic())):
                    held.enter_context(writer.acquire(max(0, give_up_at - time.monotonic())))
            except Timeout:
                raise Unavailable(BUSY) from None


def give_connection_back() -> None:
    """To PostgreSQL's pool, before a long wait. The next query takes another."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


@cache
def _queue(sqlite_file: str | None, process: int) -> WriterQueue:
    # Keyed by process, because a forked worker must not share its parent's locks.
    return WriterQueue(sqlite_file)


def writers_turn(wait: float | None = None) -> AbstractContextManager[None]:
    if connection.in_atomic_block:
        return nullcontext()
    is_sqlite = connection.vendor == "sqlite"
    queue = _queue(str(connection.settings_dict["NAME"]) if is_sqlite else None, os.getpid())
    return queue.turn(settings.LOCK_WAIT_SECONDS if wait is None else wait)


def _time_locks(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    is_lock = " FOR NO KEY UPDATE" in sql or "pg_advisory" in sql
    with waiting_for_lock() if is_lock else nullcontext():
        return execute(sql, *rest)


def _timing_locks() -> AbstractContextManager[None]:
    """On PostgreSQL the waiting is done by the statements that lock."""
    is_outermost = connection.vendor == "postgresql" and not connection.in_atomic_block
    is_timed = settings.METRICS_TOKEN and is_outermost
    return connection.execute_wrapper(_time_locks) if is_timed else nullcontext()


@contextmanager
def write_transaction(wait: float | None = None, *, is_one_action: bool = True) -> Iterator[None]:
    """All or nothing. Nested inside another write, it becomes part of that one."""
    outer = _action_id.set((_action_id.get() or new_id()) if is_one_action else None)
    try:
        with writers_turn(wait), _timing_locks(), transaction.atomic():
            yield
    finally:
        _action_id.reset(outer)


def current_action_id() -> UUID:
    """The same for everything that one write does, nested writes included."""
    action_id = _action_id.get()
    assert action_id, "Events are added only inside write_transaction."
    return action_id


def lock_workspace(workspace: Workspace) -> Workspace:
    """The workspace as it is now, held until the transaction ends."""
    same = Workspace.with_hidden.filter(pk=workspace.pk, is_hidden=workspace.is_hidden)
    if not (locked := same.select_for_update(no_key=True).first()):
        raise Unauthenticated(DELETED)
    return locked


def lock_name(name: str) -> None:
    """Serialise writes that have no row to lock. SQLite has one writer anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])


@contextmanager
def snapshot() -> Iterator[None]:
    """Every table as of one moment, without holding up any writer."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        # Django's own transactions here are immediate, and would take the write lock.
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
