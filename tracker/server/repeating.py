"""Background jobs that run again and again, for as long as the process lives."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

logger = logging.getLogger(__name__)


def repeat(name: str, job: Callable[[], object], pause: float, first_pause: float = 0) -> None:
    """On a thread of its own, `pause` seconds apart. A failure is logged, and ends nothing."""

    def loop() -> None:
        time.sleep(first_pause)
        while True:
            try:
                job()
            except Exception:
                logger.exception("%s failed, and will be tried again in %g s.", name, pause)
            finally:
                connection.close()
            time.sleep(pause)

    threading.Thread(target=loop, name=name, daemon=True).start()
