from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tracker.management.base import ProductCommand
from tracker.server.backups import back_up


class Command(ProductCommand):
    help = "Write every workspace, account and key to one file. Safe while serving."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def run(self, **options: Any) -> None:
        file = options["file"].expanduser()
        back_up(file)
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 2**20:.1f} MB).")
