from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tracker.management.base import ProductCommand
from tracker.models import User, Workspace
from tracker.server.backups import restore


class Command(ProductCommand):
    help = "Load a backup into an empty database, SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def run(self, **options: Any) -> None:
        restore(options["file"].expanduser())
        self.stdout.write(
            f"Restored. Workspaces: {Workspace.objects.count()}. Accounts: {User.objects.count()}."
        )
