import os
import shutil
import signal
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from tracker.access.setup import setup_token
from tracker.demo import build_demo
from tracker.management.base import ProductCommand
from tracker.models import User, Workspace
from tracker.server.address import public_address, remember_address
from tracker.server.companion import start_companion
from tracker.server.first_run import prepare_static_files

# Most are there to wait, for the write lock or for a slow reader, while the rest answer.
THREADS = 64
EVERY_INTERFACE = ("0.0.0.0", "::")


def _default_workers() -> int:
    return 1 if sys.platform == "win32" else min(os.cpu_count() or 1, 4)


def _claim(host: str, port: int) -> socket.socket:
    """Granian would share a busy port in silence, so it is tried first.

    Two servers that start at once would both find it free. Only one can hold the UDP port of the
    same number, which is never read.
    """
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as trial:
            claim = socket.socket(family, socket.SOCK_DGRAM)
            claim.bind(trial.getsockname())
            return claim
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Can't listen on {host} port {port}: {error}. Choose another with --port or --host."
        ) from error


def _stop_when_told() -> None:
    """A worker that is still loading has its parent's handlers, and would miss the signal."""
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: os._exit(0))


def _allow(name: str) -> None:
    settings.ALLOWED_HOSTS.append(name)
    # Workers that are spawned, not forked, read the settings again.
    os.environ["ALLOWED_HOSTS"] = ",".join(settings.ALLOWED_HOSTS)


class Command(ProductCommand):
    help = "Set up what is missing, then serve the pages and the API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=_default_workers(), metavar="N")
        parser.add_argument("--demo", action="store_true", help="add a workspace of sample work")
        parser.add_argument("--no-worker", action="store_true", help="leave runs to `worker`")

    def handle(self, *args: Any, **options: Any) -> None:
        # Before any write is counted: the last start's counts would be added to this one's.
        shutil.rmtree(settings.METRICS_DIR, ignore_errors=True)
        super().handle(*args, **options)

    def run(self, **options: Any) -> None:
        host, port, workers = options["host"], options["port"], options["workers"]
        if workers < 1 or port < 1:
            raise CommandError("--workers and --port must be 1 or more.")
        claim = _claim(host, port)
        name = f"[{host}]" if ":" in host else host
        if host in EVERY_INTERFACE:
            _allow(socket.gethostname())
            name = "localhost"
        _allow(name)
        prepare_static_files()
        if options["demo"]:
            build_demo()
        remember_address(f"http://{name}:{port}")
        greeting = self.greeting(public_address())

        # A forked worker must open its own connections.
        connection.close()
        if connection.vendor == "postgresql":
            connection.close_pool()  # type: ignore[attr-defined]
        server = Granian(
            ":".join(settings.WSGI_APPLICATION.rsplit(".", 1)),
            address=claim.getsockname()[0],
            port=port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            websockets=False,
            workers=workers,
            blocking_threads=THREADS,
            blocking_threads_idle_timeout=600,
            respawn_failed_workers=True,
            workers_kill_timeout=30,
            log_level=LogLevels.error,
        )
        server.on_startup(lambda: print(greeting, flush=True))
        if not options["no_worker"]:
            server.on_startup(start_companion)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=_stop_when_told)
        with claim:
            server.serve()

    def greeting(self, url: str) -> str:
        lines = [f"Hypothesis Tracker is at {url}", f"Its data is in {settings.DATA_DIR}"]
        granted = {grant.workspace for grant in settings.OIDC_GROUPS}
        if missing := granted - set(Workspace.objects.values_list("slug", flat=True)):
            lines += [
                f"OIDC_GROUPS names workspaces that don't exist: {', '.join(sorted(missing))}"
            ]
        if not User.objects.exists():
            lines += ["", "Open this link to create the first admin. It works once:"]
            lines += [f"  {url}/setup/?token={setup_token()}"]
        return "\n".join(lines)
