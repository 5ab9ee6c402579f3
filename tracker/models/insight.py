"""Channels, and the living notes kept on them."""

from enum import StrEnum
from uuid import UUID

from django.db import models
from django.utils.text import Truncator

from tracker.method import limits
from tracker.models.base import Authored, choices, one_of
from tracker.models.hypothesis import Hypothesis


class InsightType(StrEnum):
    PRIOR = "prior"
    BIAS = "bias"
    CALIBRATION = "calibration"
    PATTERN = "pattern"


class Channel(Authored):
    """A channel's goal. A channel can be used without one."""

    name = models.CharField(max_length=limits.LABEL_CHARS)
    goal = models.TextField()
    version = models.PositiveIntegerField(default=1)
    updated_by = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True, default=None)
    updated_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "name"], name="channel_defined_once")
        ]

    def __str__(self) -> str:
        return self.name


class Insight(Authored):
    channel = models.CharField(max_length=limits.LABEL_CHARS)
    insight_type = models.CharField(max_length=16, choices=choices(InsightType))
    content = models.TextField()
    metadata = models.JSONField(null=True, blank=True)
    hypotheses = models.ManyToManyField(Hypothesis, related_name="insights", blank=True)
    version = models.PositiveIntegerField(default=1)
    updated_by = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    updated_at = models.DateTimeField()

    class Meta:
        constraints = [one_of("insight_type", "insight_type", InsightType)]
        indexes = [
            models.Index(fields=["workspace", "channel", "updated_at"], name="insight_by_channel"),
            models.Index(fields=["workspace", "updated_at", "id"], name="insight_by_update"),
            models.Index(fields=["workspace", "insight_type"], name="insight_by_type"),
        ]

    def __str__(self) -> str:
        return Truncator(self.content).chars(80)

    @property
    def hypothesis_ids(self) -> list[UUID]:
        return sorted(hypothesis.id for hypothesis in self.hypotheses.all())

    @property
    def prior(self) -> float | None:
        return (self.metadata or {}).get("prior")
