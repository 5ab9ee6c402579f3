import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from tracker.access.actor import Actor
from tracker.actions.access_log import note_access
from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.management.base import ProductCommand
from tracker.method.events.access import Exported
from tracker.models import Workspace
from tracker.transfer.exporting import hypotheses_csv, workspace_json


class Command(ProductCommand):
    help = "Write a workspace to stdout: whole as JSON, or its hypotheses as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", metavar="SLUG", default=Workspace.DEFAULT_SLUG)
        parser.add_argument("--format", choices=("json", "csv"), default="json")

    def run(self, **options: Any) -> None:
        workspace = Workspace.objects.filter(slug=options["workspace"].lower()).first()
        if options["workspace"] == Workspace.DEFAULT_SLUG and not Workspace.objects.exists():
            workspace = ensure_workspace(NewWorkspace(slug=Workspace.DEFAULT_SLUG))
        if workspace is None:
            known = ", ".join(Workspace.objects.values_list("slug", flat=True)[:20]) or "none yet"
            raise CommandError(f"There is no workspace {options['workspace']}. There are: {known}.")
        actor = Actor.of_command(workspace)
        if options["format"] == "json":
            note_access(actor, Exported(file="workspace.json"))
            chunks = workspace_json(actor)
        else:
            note_access(actor, Exported(file="hypotheses.csv"))
            chunks = hypotheses_csv(workspace.hypothesis_set.order_by("created_at", "id"))
        # As bytes, since a console's own encoding and line endings would corrupt the file.
        sys.stdout.buffer.writelines(chunk.encode() for chunk in chunks)
