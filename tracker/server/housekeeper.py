"""Each server process tidies up when it starts and every hour, so that nobody needs a cron job."""

from tracker.actions.housekeeping import sweep
from tracker.server.repeating import repeat

EVERY_SECONDS = 3600


def start_housekeeper() -> None:
    repeat("Tidying up", sweep, EVERY_SECONDS)
