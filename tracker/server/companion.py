"""The worker process that `serve` keeps beside itself."""

import logging
import os
import subprocess
import sys
import threading
import time

logger = logging.getLogger(__name__)
RESTART_SECONDS = 3
_MAIN = "from tracker.cli import main; main()"


def _keep_running() -> None:
    # Its stdin closes when the server ends, however that happens, and it then ends too.
    command = [sys.executable, "-P", "-c", _MAIN, "worker", "--until-stdin-closes"]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    while True:
        try:
            with subprocess.Popen(command, stdin=subprocess.PIPE, env=env) as worker:
                worker.wait()
        except OSError as error:
            logger.error("The worker could not be started: %s", error)
        time.sleep(RESTART_SECONDS)


def start_companion() -> None:
    threading.Thread(target=_keep_running, name="companion", daemon=True).start()
