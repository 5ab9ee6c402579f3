"""The worker process that `serve` keeps beside itself."""

import os
import subprocess
import sys

from tracker.server.repeating import repeat

RESTART_SECONDS = 3
_MAIN = "from tracker.cli import main; main()"


def _run_worker() -> None:
    # Its stdin closes when the server ends, however that happens, and it then ends too.
    command = [sys.executable, "-P", "-c", _MAIN, "worker", "--until-stdin-closes"]
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=env) as worker:
        worker.wait()


def start_companion() -> None:
    repeat("Starting the worker", _run_worker, RESTART_SECONDS)
