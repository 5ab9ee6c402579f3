import gc
from argparse import ArgumentParser
from typing import Any

from django.db import connection
from pydantic import BaseModel

from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.management.base import ProductCommand
from tracker.mcp.stdio import serve_stdio
from tracker.method import fields
from tracker.models import Workspace
from tracker.transfer import old_server


class Options(BaseModel):
    agent: fields.OptionalName


class Command(ProductCommand):
    help = "Speak MCP over stdio, on the same database that `serve` shows."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", metavar="SLUG", default=Workspace.DEFAULT_SLUG)
        parser.add_argument("--agent", metavar="NAME", help="the author; else the client's name")
        parser.add_argument("--can-probe", action="store_true", help="may write and run probes")

    def run(self, **options: Any) -> None:
        agent = Options(agent=options["agent"]).agent
        slug = ensure_workspace(NewWorkspace(slug=options["workspace"])).slug
        if waiting := old_server.unimported_file():
            self.stderr.write(
                "hypothesis-tracker-mcp has hypotheses that are not here yet. To bring them in: "
                f'hypothesis-tracker import "{waiting}" --workspace {slug}'
            )
        # Tools run on another thread, with a connection of its own.
        connection.close()
        if options["can_probe"]:
            from tracker.worker import start_worker

            # There may be no server to carry out its runs.
            start_worker(["runs"])
        gc.freeze()
        gc.enable()
        serve_stdio(slug, agent, options["can_probe"])
