import signal
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from tracker.investigator.worker import start_worker
from tracker.management.base import ProductCommand


class Command(ProductCommand):
    help = "Carry out runs. `serve` starts one such worker, and more can run on other machines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-stdin-closes", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> None:
        for asked_to_stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(asked_to_stop, lambda *_: sys.exit())
        start_worker()
        if options["until_stdin_closes"]:
            sys.stdin.read()
        else:
            threading.Event().wait()
