from typing import Any

import psycopg
from django.conf import settings


class LimitedConnection(psycopg.Connection[Any]):
    """It limits the wait for a lock by a statement, since PgBouncer refuses start-up options."""

    @classmethod
    def connect(cls, *arguments: Any, **options: Any) -> Any:
        connection = super().connect(*arguments, **options)
        connection.execute(f"SET lock_timeout = {int(settings.LOCK_WAIT_SECONDS * 1000)}")
        return connection
