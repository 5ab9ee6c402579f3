"""What was seen in the sources before any test: surveys and looks."""

from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db import models
from django.utils import timezone

from tracker.method.findings import Finding, SourceSurvey, Window
from tracker.method.probes import LookQuery
from tracker.models.base import Authored, JsonColumn
from tracker.models.investigation import Investigation

# One that hasn't ended by then has lost its worker, or never had one.
GIVEN_UP_AFTER = timedelta(minutes=10)


class Survey(Authored):
    investigation = models.ForeignKey(Investigation, models.CASCADE, related_name="surveys")
    compared_from = models.DateTimeField()
    since = models.DateTimeField()
    until = models.DateTimeField()
    # Each is a `SourceSurvey`.
    sources: JsonColumn[list[dict[str, Any]]] = models.JSONField(default=list)
    ended_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Survey by {self.created_by}"

    @property
    def window(self) -> Window:
        return Window(self.compared_from, self.since, self.until)

    @property
    def status(self) -> str:
        if self.ended_at:
            return "finished"
        return "failed" if timezone.now() - self.created_at > GIVEN_UP_AFTER else "running"

    @cached_property
    def by_source(self) -> list[SourceSurvey]:
        return [SourceSurvey.model_validate(each) for each in self.sources]

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """Of all its sources, each with its source's name, by rank."""
        found = ((source.name, finding) for source in self.by_source for finding in source.findings)
        return sorted(found, key=lambda each: each[1].rank)


class Look(Authored):
    investigation = models.ForeignKey(
        Investigation, models.CASCADE, related_name="looks", db_index=False
    )
    number = models.PositiveIntegerField()
    # A `LookQuery`.
    asked: JsonColumn[dict[str, Any]] = models.JSONField()
    answer = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["investigation", "number"], name="look_numbered")
        ]

    def __str__(self) -> str:
        return f"Look {self.number}"

    @cached_property
    def query(self) -> LookQuery:
        return LookQuery.model_validate(self.asked)
