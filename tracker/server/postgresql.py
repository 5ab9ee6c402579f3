from typing import Any

import psycopg
from django.conf import settings


class LimitedConnection(psycopg.Connection[Any]):
    """It is set up by statements, since PgBouncer refuses start-up options."""

    @classmethod
    def connect(cls, *arguments: Any, **options: Any) -> Any:
        connection = super().connect(*arguments, **options)
        connection.execute(f"SET lock_timeout = {int(settings.LOCK_WAIT_SECONDS * 1000)}")
        # Compiling a query takes far longer than any of ours takes to run.
        connection.execute("SET jit = off")
        return connection
