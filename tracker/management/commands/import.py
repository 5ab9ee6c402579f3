from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from tracker.access.actor import Actor
from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.management.base import ProductCommand
from tracker.models import Workspace
from tracker.transfer.importing import read_file, store
from tracker.transfer.source import DATE_ORDERS, SCALES, Importable, Options, Report, Undecided

FLAGS = {
    "mapping": "--map FIELD=COLUMN",
    "confidence_scale": "--confidence-scale",
    "date_order": "--date-order",
    "skip_bad_rows": "--skip-bad-rows",
}


def _read(path: Path, options: dict[str, Any]) -> Importable:
    pairs = [entry.partition("=") for entry in options["map"]]
    if not all(equals for _, equals, _ in pairs):
        raise CommandError("Write --map as FIELD=COLUMN, like --map statement=Question.")
    mapping = {field.strip().lower(): column.strip() for field, _, column in pairs}
    try:
        return read_file(path, Options.model_validate({**options, "mapping": mapping}))
    except OSError as error:
        raise CommandError(f"Can't read {path}: {error.strerror}.") from error
    except Undecided as question:
        raise CommandError(
            f"{question.message}\nThe flag is {FLAGS[question.option]}."
        ) from question


def _store(source: Importable, workspace: Workspace) -> Report:
    # The bar shows only on a terminal.
    with tqdm(unit=" rows", disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return store(source, Actor.of_command(workspace), show)


class Command(ProductCommand):
    help = "Import a file, telling its format from its content. A second run adds only what is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--workspace", metavar="SLUG", default=Workspace.DEFAULT_SLUG)
        parser.add_argument("--map", action="append", default=[], metavar="FIELD=COLUMN")
        parser.add_argument("--author", metavar="NAME", help="for rows that name none")
        parser.add_argument("--confidence-scale", choices=SCALES)
        parser.add_argument("--date-order", choices=DATE_ORDERS)
        parser.add_argument("--skip-bad-rows", action="store_true")
        parser.add_argument("--dry-run", action="store_true", help="check it, and write nothing")

    def run(self, **options: Any) -> None:
        new = NewWorkspace(slug=options["workspace"])
        source = _read(options["file"].expanduser(), options)
        if options["dry_run"]:
            report = source.preview(Workspace.objects.filter(slug=new.slug).first())
        else:
            report = _store(source, ensure_workspace(new))
        for note in report.notes:
            self.stdout.write(note)
        verb = "Would add" if options["dry_run"] else "Added"
        self.stdout.write(f"Read a {report.format}. {verb} {report.summary}")
