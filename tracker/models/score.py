"""What each hypothesis adds to the scores and the audit. `method/score_rows.py` derives both."""

from django.db import models

from tracker.method import limits
from tracker.models.hypothesis import Hypothesis
from tracker.models.workspace import Workspace


class DerivedRow(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, db_index=False, related_name="+")
    hypothesis = models.ForeignKey(Hypothesis, models.CASCADE, related_name="+")
    channel = models.CharField(max_length=limits.LABEL_CHARS, null=True)
    concluded_at = models.DateTimeField(null=True)
    # The deadline at which the row starts or stops counting, since no action happens then.
    due_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class ScoreRow(DerivedRow):
    basis = models.CharField(max_length=8)
    forecaster = models.CharField(max_length=limits.NAME_CHARS)
    # The prefix of the key that gave the number.
    key = models.CharField(max_length=limits.NAME_CHARS, null=True)
    probability = models.FloatField(null=True)
    left_out = models.CharField(max_length=16, null=True)
    passed_gate = models.BooleanField(null=True)
    is_self_judged = models.BooleanField()
    is_independent = models.BooleanField()

    # Its terms in the sums of `method/scoring.py`.
    bin = models.SmallIntegerField(null=True)
    hit = models.SmallIntegerField(null=True)
    error = models.FloatField(null=True)
    loss = models.FloatField(null=True)
    certainty = models.FloatField(null=True)
    favoured_won = models.SmallIntegerField(null=True)
    peer_score = models.FloatField(null=True)
    forecasters = models.IntegerField(null=True)
    best_error = models.FloatField(null=True)
    worst_error = models.FloatField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "basis", "concluded_at"], name="score_by_date"),
            models.Index(
                fields=["workspace", "basis", "forecaster", "concluded_at"],
                name="score_by_forecaster",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.forecaster} on {self.hypothesis_id}"


class AuditRow(DerivedRow):
    name = models.CharField(max_length=limits.NAME_CHARS)
    finding = models.CharField(max_length=24)

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "name", "finding", "due_at"], name="audit_by_name")
        ]

    def __str__(self) -> str:
        return f"{self.finding} by {self.name}"
