"""Anyone can make a workspace, so until a person claims it, it may store only so much."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import F

from tracker.method.errors import TooLarge
from tracker.models import Workspace

# For a row's numbers, its ids and its entries in indexes.
_BYTES_EACH = 8


@contextmanager
def counted_against_quota(workspace: Workspace) -> Iterator[None]:
    """Inside a write, which going over the quota rolls back."""
    if not (workspace.claimable and settings.UNCLAIMED_QUOTA_MB):
        yield
        return
    written = 0

    def count(execute: Callable[..., Any], sql: str, values: Any, *rest: Any) -> Any:
        nonlocal written
        if sql.lstrip().startswith(("INSERT", "UPDATE")):
            written += sum(map(_size_of, values or ()))
        return execute(sql, values, *rest)

    with connection.execute_wrapper(count):
        yield
    if workspace.bytes_written + written > settings.UNCLAIMED_QUOTA_MB * 2**20:
        raise TooLarge(
            f"This workspace has stored the {settings.UNCLAIMED_QUOTA_MB} MB that it may until a "
            "person claims it. Ask one to sign in and claim it with its first key."
        )
    Workspace.objects.filter(pk=workspace.pk).update(bytes_written=F("bytes_written") + written)


def _size_of(value: Any) -> int:
    """PostgreSQL's driver wraps JSON and bytes."""
    inner = getattr(value, "obj", value)
    if isinstance(inner, bytes):
        return len(inner)
    return len(str(inner).encode()) if isinstance(inner, str | dict | list) else _BYTES_EACH
