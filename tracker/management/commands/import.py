import gc
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from tracker.access.actor import Actor
from tracker.actions.imports.runs import open_import
from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.management.base import ProductCommand
from tracker.models import Import, Workspace
from tracker.transfer.importing import read_file, store
from tracker.transfer.source import DATE_ORDERS, SCALES, Importable, Options, Report, Undecided

FLAGS = {
    "mapping": "--map FIELD=COLUMN",
    "confidence_scale": "--confidence-scale",
    "date_order": "--date-order",
    "sheet": "--sheet NAME",
    "outcomes": "--outcome=WORD=yes|no|ambiguous|open",
    "skip_bad_rows": "--skip-bad-rows",
}


def _pairs(entries: list[str], example: str) -> dict[str, str]:
    if not all("=" in entry for entry in entries):
        raise CommandError(f"Write it with an equals sign, like {example}.")
    return {
        name.strip().lower(): value.strip()
        for name, value in (each.split("=", 1) for each in entries)
    }


def _options(flags: dict[str, Any]) -> Options:
    mapping = _pairs(flags["map"], "--map statement=Question")
    outcomes = _pairs(flags["outcome"], "--outcome shipped=yes")
    return Options.model_validate({**flags, "mapping": mapping, "outcomes": outcomes})


def _read(path: Path, options: Options) -> Importable:
    try:
        return read_file(path, options)
    except OSError as error:
        raise CommandError(f"Can't read {path}: {error.strerror}.") from error
    except Undecided as question:
        flags = [FLAGS[question.option]]
        if question.option == "skip_bad_rows" and question.layout.words:
            flags.append(FLAGS["outcomes"])
        raise CommandError(f"{question.message}\nThe flag is {' or '.join(flags)}.") from question


def _store(source: Importable, actor: Actor, run: Import) -> Report:
    # The bar shows only on a terminal.
    with tqdm(unit=" rows", disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return store(source, actor, run, show)


class Command(ProductCommand):
    help = "Import a file, telling its format from its content. A second run adds only what is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--workspace", metavar="SLUG", default=Workspace.DEFAULT_SLUG)
        parser.add_argument("--map", action="append", default=[], metavar="FIELD=COLUMN")
        parser.add_argument("--outcome", action="append", default=[], metavar="WORD=MEANING")
        parser.add_argument("--sheet", metavar="NAME")
        parser.add_argument("--encoding", metavar="NAME", help="where the text comes out garbled")
        parser.add_argument("--author", metavar="NAME", help="for rows that name none")
        parser.add_argument("--confidence-scale", choices=SCALES)
        parser.add_argument("--date-order", choices=DATE_ORDERS)
        parser.add_argument("--skip-bad-rows", action="store_true")
        parser.add_argument("--dry-run", action="store_true", help="check it, and write nothing")

    def run(self, **options: Any) -> None:
        # Or each batch would have the collector go through all of Django again.
        gc.freeze()
        new = NewWorkspace(slug=options["workspace"])
        path, chosen = options["file"].expanduser(), _options(options)
        source = _read(path, chosen)
        if options["dry_run"]:
            workspace = Workspace.objects.filter(slug=new.slug).first()
            source.rehearse(workspace)
            report = source.preview(workspace)
        else:
            actor = Actor.of_command(ensure_workspace(new))
            report = _store(source, actor, open_import(actor, path.name, chosen.model_dump()))
        for note in report.notes:
            self.stdout.write(note)
        verb = "Would add" if options["dry_run"] else "Added"
        self.stdout.write(f"Read a {report.format}. {verb} {report.summary}")
