"""Defining sources and granting them. Only the command line and the server admin call these."""

import re
from operator import attrgetter
from pathlib import Path
from typing import Self
from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from pydantic import BaseModel, field_validator, model_validator

from tracker.access.actor import Actor
from tracker.access.people import actor_of_user
from tracker.actions.access_log import log_access
from tracker.logfiles.formats import compile_format
from tracker.method import fields
from tracker.method.errors import Conflict, InvalidField, NotFound
from tracker.method.events import access
from tracker.method.probes import SourceKind
from tracker.method.times import find_zone
from tracker.models import Source, User, Workspace
from tracker.models.locking import lock_name, write_transaction

_REACH = attrgetter("kind", "location", "secret_variable")
_WEB = ("http://", "https://")
_SCHEMES = {
    SourceKind.SQL: ("postgres://", "postgresql://"),
    SourceKind.PROMETHEUS: _WEB,
    SourceKind.MCP: _WEB,
}
_ONLY_FOR = {
    "zone": (SourceKind.LOGS, SourceKind.SQL),
    "time_format": (SourceKind.LOGS, SourceKind.SQL),
    "time_field": (SourceKind.LOGS,),
    "tenant": (SourceKind.PROMETHEUS,),
}


def _checked_address(kind: SourceKind, location: str) -> str:
    url = urlsplit(location)
    schemes = _SCHEMES.get(kind, ())
    if not location.startswith(schemes):
        expected = " or ".join(schemes) or "a path"
        raise ValueError(f"The location of a {kind} source starts with {expected}")
    if url.password or {"password", "token", "api_key"} & parse_qs(url.query).keys():
        raise ValueError(
            "Leave the password out of the location. Put it in an environment variable, "
            "and give that as the secret variable"
        )
    return location


def _checked_path(location: str) -> str:
    path = Path(location.removeprefix("sqlite:///")).expanduser().resolve()
    own = settings.DATA_DIR, Path(str(settings.DATABASES["default"]["NAME"])).resolve()
    if path in own:
        raise ValueError("That is this server's own data, which holds every workspace")
    return str(path)


class SourceDefinition(BaseModel):
    name: fields.Slug
    kind: SourceKind
    location: fields.Statement
    description: fields.OptionalStatement = None
    secret_variable: fields.OptionalName = None
    tools: list[fields.Name] = []
    zone: fields.OptionalName = None
    time_format: fields.OptionalName = None
    time_field: fields.OptionalName = None
    tenant: fields.OptionalName = None

    @field_validator("zone")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        if name and not find_zone(name):
            raise ValueError("Give a zone's name, like Europe/Berlin or UTC")
        return name

    @field_validator("time_format")
    @classmethod
    def _is_a_format(cls, text: str | None) -> str | None:
        if text:
            compile_format(text)
        return text

    @field_validator("tenant")
    @classmethod
    def _fits_a_header(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[!-~]+", name):
            raise ValueError("A tenant has no spaces and no accented letters")
        return name

    @field_validator("secret_variable")
    @classmethod
    def _is_a_variable(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("Give the variable's name, like REPLICA_PASSWORD, and not its value")
        return name

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if bool(self.tools) != (self.kind == SourceKind.MCP):
            raise ValueError("An mcp source, and no other, lists the tools that may be called")
        for name, kinds in _ONLY_FOR.items():
            if getattr(self, name) and self.kind not in kinds:
                raise ValueError(f"A {name.replace('_', ' ')} is only for {' and '.join(kinds)}")
        is_address = re.match(r"(?!sqlite:)\w+://", self.location)
        if is_address or self.kind == SourceKind.PROMETHEUS:
            self.location = _checked_address(self.kind, self.location)
        elif self.kind != SourceKind.MCP:
            self.location = _checked_path(self.location)
        return self


def find_source(name: str) -> Source:
    for source in Source.objects.filter(name=name.lower()):
        return source
    raise NotFound(f"There is no source {name}. `source list` shows them.")


def _log(
    event: type[access.AboutSource], source: Source, workspaces: set[Workspace], by: User | None
) -> None:
    for workspace in workspaces:
        actor = actor_of_user(by, workspace.slug) if by else Actor.of_command(workspace)
        log_access(actor, event(source=source.name, kind=source.kind))


def grant_source(source: Source, workspaces: set[Workspace], by: User | None = None) -> None:
    """To exactly these."""
    with write_transaction():
        lock_name("sources")
        before = set(source.workspaces.all())
        source.workspaces.set(workspaces)
        _log(access.SourceGranted, source, workspaces - before, by)
        _log(access.SourceWithdrawn, source, before - workspaces, by)


def _check_safe_from_a_browser(source: Source) -> None:
    """A stolen sign-in must not be a way to run programs, or to send the server's secrets out."""
    if source.is_command:
        raise InvalidField("location", "Give an address. Only `source add` takes a command.")
    if source.secret_variable and not source.secret_variable.startswith("SOURCE_"):
        raise InvalidField("secret_variable", "Here, the variable's name must start with SOURCE_.")


def define_source(
    definition: SourceDefinition,
    workspaces: set[Workspace],
    *,
    replacing: Source | None = None,
    by: User | None = None,
) -> Source:
    with write_transaction():
        lock_name("sources")
        stored = Source.objects.filter(name=definition.name).first()
        if stored != replacing:
            raise Conflict(f"There is already a source {definition.name}. Remove it first.")
        source = Source(pk=stored.pk if stored else None, **definition.model_dump(mode="json"))
        if by and not (stored and _REACH(stored) == _REACH(source)):
            _check_safe_from_a_browser(source)
        source.save()
        grant_source(source, workspaces, by)
        return source


def remove_source(source: Source, by: User | None = None) -> None:
    """Results that came from it stay. Its open probes can no longer be checked."""
    with write_transaction():
        grant_source(source, set(), by)
        source.delete()
