from django.db import models

from tracker.method import limits
from tracker.method.probes import SourceKind
from tracker.models.base import choices, one_of
from tracker.models.workspace import Workspace


class Source(models.Model):
    """A system that probes may read. Only whoever runs the server sees where it is."""

    name = models.SlugField(unique=True)
    kind = models.CharField(max_length=16, choices=choices(SourceKind))
    location = models.CharField(max_length=limits.STATEMENT_CHARS)
    description = models.TextField(null=True, blank=True)
    secret_variable = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    tools = models.JSONField(default=list, blank=True)
    zone = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    time_format = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    time_field = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    tenant = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    workspaces = models.ManyToManyField(Workspace, related_name="sources", blank=True)

    class Meta:
        constraints = [one_of("source_kind", "kind", SourceKind)]

    def __str__(self) -> str:
        return self.name

    @property
    def is_command(self) -> bool:
        return self.kind == SourceKind.MCP and not self.location.startswith(("http://", "https://"))

    @property
    def query_help(self) -> str:
        return SourceKind(self.kind).query_help

    @property
    def look_help(self) -> str:
        return SourceKind(self.kind).look_help
