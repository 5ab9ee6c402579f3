from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from tracker.access.actor import Actor
from tracker.actions.imports.undoing import undo_import
from tracker.management.base import ProductCommand
from tracker.models import Workspace
from tracker.queries.imports import imports_of


class Command(ProductCommand):
    help = "Undo a workspace's latest import, apart from rows that have been worked on since."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", metavar="SLUG", default=Workspace.DEFAULT_SLUG)

    def run(self, **options: Any) -> None:
        workspace = Workspace.objects.filter(slug=options["workspace"].lower()).first()
        latest = workspace and imports_of(workspace).filter(can_be_undone=True).first()
        if not (workspace and latest):
            raise CommandError(f"The workspace {options['workspace']} has no import to undo.")
        self.stdout.write(f"{latest}: {undo_import(Actor.of_command(workspace), latest.id)}")
