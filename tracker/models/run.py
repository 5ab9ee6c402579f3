from enum import StrEnum
from typing import Any

from django.db import models

from tracker.models.base import Authored, choices, one_of
from tracker.models.investigation import Investigation
from tracker.models.key import ApiKey
from tracker.models.workspace import User


class RunMode(StrEnum):
    PROBES = "probes"
    MODEL = "model"


class RunStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED = "stopped"
    FAILED = "failed"


class Run(Authored):
    """Background work on a board. What it did is in the board's events, which outlive it."""

    investigation = models.ForeignKey(Investigation, models.CASCADE, related_name="runs")
    mode = models.CharField(max_length=16, choices=choices(RunMode))
    status = models.CharField(max_length=16, choices=choices(RunStatus))
    # It acts with the credential that started it, for as long as that holds.
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    key = models.ForeignKey(ApiKey, models.CASCADE, null=True, blank=True, related_name="+")
    # {rounds, seconds, tokens}
    budget = models.JSONField()
    rounds_used = models.PositiveIntegerField(default=0)
    tokens_used = models.PositiveIntegerField(default=0)
    seconds_used = models.PositiveIntegerField(default=0)
    # Raised each time it resumes, so that a worker that only seemed dead can write no more.
    resumptions = models.PositiveIntegerField(default=0)
    # What the model says would settle the question.
    missing_data = models.JSONField(default=list, blank=True)
    progress = models.TextField()
    # What the verdict route takes.
    draft = models.JSONField(null=True, blank=True)
    alive_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            one_of("run_mode", "mode", RunMode),
            one_of("run_status", "status", RunStatus),
            models.UniqueConstraint(
                fields=["investigation"],
                condition=models.Q(ended_at=None),
                name="one_run_at_a_time",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.status.capitalize()} run by {self.created_by}"

    @property
    def current_draft(self) -> dict[str, Any] | None:
        """A draft lapses as soon as the board changes."""
        is_current = self.draft and self.draft["expected_version"] == self.investigation.version
        return self.draft if is_current else None
