"""Each worker tidies up when it starts and every hour, so that nobody needs a cron job."""

import logging
import threading
import time

from django.db import connection

from tracker.actions.housekeeping import sweep

logger = logging.getLogger(__name__)
EVERY_SECONDS = 3600


def _keep_house() -> None:
    while True:
        try:
            sweep()
        except Exception:
            logger.exception("Tidying up failed, and will be tried again in an hour.")
        finally:
            connection.close()
        time.sleep(EVERY_SECONDS)


def start_housekeeper() -> None:
    threading.Thread(target=_keep_house, name="housekeeper", daemon=True).start()
