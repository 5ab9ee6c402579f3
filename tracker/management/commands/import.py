from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from tracker.access.actor import Actor
from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.management.base import ProductCommand
from tracker.models import Workspace
from tracker.transfer.importing import Options, read_file


class Command(ProductCommand):
    help = "Import a file, telling its format from its content. A second run adds only what is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--workspace", metavar="SLUG", default=Workspace.DEFAULT_SLUG)
        parser.add_argument("--author", metavar="NAME", help="for rows that name none")
        parser.add_argument("--dry-run", action="store_true", help="check it, and write nothing")

    def run(self, **options: Any) -> None:
        new = NewWorkspace(slug=options["workspace"])
        path = options["file"].expanduser()
        existing = Workspace.objects.filter(slug=new.slug).first()
        try:
            source = read_file(path, Options(author=options["author"]))
        except OSError as error:
            raise CommandError(f"Can't read {path}: {error.strerror}.") from error
        if options["dry_run"]:
            report = source.preview(existing)
        else:
            report = source.store(Actor.of_command(ensure_workspace(new)))
        for note in report.notes:
            self.stdout.write(note)
        verb = "Would add" if options["dry_run"] else "Added"
        self.stdout.write(f"Read a {report.format}. {verb} {report.summary}")
