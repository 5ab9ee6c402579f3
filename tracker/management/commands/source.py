from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from tracker.actions import sources
from tracker.actions.workspaces import NewWorkspace, ensure_workspace
from tracker.investigator.sources import describe
from tracker.management.base import ProductCommand
from tracker.method.errors import CouldNotCheck
from tracker.method.probes import SourceKind
from tracker.models import Source, Workspace
from tracker.models.locking import write_transaction

ACTIONS = {
    "add": "define one, and grant it to workspaces",
    "set": "change how its times are read, or its tenant",
    "list": "show them all",
    "test": "connect, and show what it holds",
    "grant": "let more workspaces use it",
    "revoke": "take it from workspaces",
    "remove": "delete it; results that came from it stay",
}
SETTINGS = {
    "zone": "of times that name none, like Europe/Berlin; otherwise UTC",
    "time_format": "for times in a form that isn't known, like '%%d/%%m/%%y %%H:%%M:%%S'",
    "time_field": "for logs: the JSON field or key that holds the time",
    "tenant": "for prometheus: sent as X-Scope-OrgID",
}


def _workspaces(slugs: list[str]) -> set[Workspace]:
    return {ensure_workspace(NewWorkspace(slug=slug)) for slug in slugs}


def _summary(source: Source) -> str:
    slugs = ", ".join(sorted(each.slug for each in source.workspaces.all())) or "no workspace"
    return f"{source.name}: {source.kind} at {source.location}, for {slugs}"


def _contents(source: Source) -> str:
    try:
        return describe(source)
    except CouldNotCheck as failure:
        raise CommandError(f"{failure.reason} {failure.for_operator}".strip()) from None


class Command(ProductCommand):
    help = "Define the systems that probes may read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        choices = parser.add_subparsers(dest="action", required=True)
        parsers = {name: choices.add_parser(name, help=text) for name, text in ACTIONS.items()}
        for name in ACTIONS.keys() - {"list"}:
            parsers[name].add_argument("name", metavar="NAME")
        for name in ("add", "grant", "revoke"):
            parsers[name].add_argument(
                "--workspace", action="append", default=[], metavar="SLUG", required=name != "add"
            )
        add = parsers["add"].add_argument
        add("--kind", required=True, choices=[kind.value for kind in SourceKind])
        add("--location", required=True, metavar="WHERE", help="a path, an address or a command")
        add("--secret-variable", metavar="VARIABLE", help="holds its password or token")
        add(
            "--tool", action="append", default=[], dest="tools", help="for mcp: one that only reads"
        )
        add("--description", help="what it holds, for people and the model")
        for action in ("add", "set"):
            for name, text in SETTINGS.items():
                parsers[action].add_argument(f"--{name.replace('_', '-')}", help=text)

    def run(self, **options: Any) -> None:
        action = options["action"]
        if action == "list":
            lines = [_summary(source) for source in Source.objects.order_by("name")]
            return self.stdout.write("\n".join(lines) or "There are no sources yet.")
        if action == "add":
            return self.add(sources.SourceDefinition.model_validate(options), options["workspace"])
        source = sources.find_source(options["name"])
        if action == "test":
            return self.stdout.write(_contents(source))
        if action == "set":
            return self.change(source, {n: options[n] for n in SETTINGS if options[n] is not None})
        if action == "remove":
            sources.remove_source(source)
            return self.stdout.write(f"Removed {source.name}.")
        granted, slugs = set(source.workspaces.all()), [s.lower() for s in options["workspace"]]
        kept = {workspace for workspace in granted if workspace.slug not in slugs}
        sources.grant_source(source, granted | _workspaces(slugs) if action == "grant" else kept)
        return self.stdout.write(_summary(source))

    def change(self, source: Source, given: dict[str, str]) -> None:
        if not given:
            raise CommandError("Give a setting to change, such as --zone. An empty one clears it.")
        definition = sources.SourceDefinition.model_validate({**vars(source), **given})
        changed = sources.define_source(definition, set(source.workspaces.all()), replacing=source)
        self.stdout.write(_contents(changed))

    def add(self, definition: sources.SourceDefinition, slugs: list[str]) -> None:
        with write_transaction():
            source = sources.define_source(definition, _workspaces(slugs))
        self.stdout.write(_summary(source))
        try:
            _contents(source)
        except CommandError as failure:
            self.stderr.write(f"It is added, but its connection test failed. {failure}")
