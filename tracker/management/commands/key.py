from argparse import ArgumentParser
from typing import Any

from tracker.access.actor import Actor
from tracker.actions.keys import NewKey, create_key
from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.management.base import ProductCommand
from tracker.method.roles import Scope
from tracker.models import Workspace
from tracker.models.locking import write_transaction


class Command(ProductCommand):
    help = "Print a new API key, making its workspace if need be."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", metavar="SLUG", default=Workspace.DEFAULT_SLUG)
        parser.add_argument("--label", help="the author's name where a request gives none")
        parser.add_argument("--owner", metavar="USERNAME", help="the member it acts for")
        parser.add_argument("--read-only", action="store_true")
        parser.add_argument("--can-probe", action="store_true", help="may write and run probes")

    def run(self, **options: Any) -> None:
        new = NewKey(
            label=options["label"],
            owner=options["owner"],
            scope=Scope.READ if options["read_only"] else Scope.WRITE,
            can_probe=options["can_probe"],
        )
        with write_transaction():
            workspace = ensure_workspace(NewWorkspace(slug=options["workspace"]))
            issued = create_key(Actor.of_command(workspace), new)
        self.stdout.write(issued.secret)
