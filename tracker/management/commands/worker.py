import signal
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings

from tracker.management.base import ProductCommand
from tracker.worker import start_worker


class Command(ProductCommand):
    help = "Do background work. `serve` starts one such worker, and more can run on other machines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        queues = [name for name in settings.WORKER_THREADS if name != "imports"]
        parser.add_argument("--queues", nargs="+", choices=queues, default=queues)
        parser.add_argument("--until-stdin-closes", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> None:
        for asked_to_stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(asked_to_stop, lambda *_: sys.exit())
        queues = set(options["queues"])
        start_worker(queues)
        if options["until_stdin_closes"]:
            sys.stdin.read()
        else:
            threading.Event().wait()
