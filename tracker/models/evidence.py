from django.db import models
from django.db.models import Q
from django.utils.text import Truncator

from tracker.method import limits
from tracker.method.confidence import EvidenceType, UpdateMethod
from tracker.models.base import Authored, choices, one_of, probabilities
from tracker.models.hypothesis import Hypothesis


class Evidence(Authored):
    hypothesis = models.ForeignKey(
        Hypothesis, models.CASCADE, related_name="evidence", db_index=False
    )
    # 1, 2, 3 within its hypothesis: the order holds even when clocks disagree.
    number = models.PositiveIntegerField()
    content = models.TextField()
    evidence_type = models.CharField(max_length=16, choices=choices(EvidenceType))
    strength = models.FloatField()
    source = models.TextField(null=True, blank=True)
    observed_at = models.DateTimeField(null=True, blank=True)
    tests_criteria = models.BooleanField(default=False)
    # As `method/measurements.py` describes it.
    measurement = models.JSONField(null=True, blank=True, default=None)
    criteria_on_record = models.BooleanField(default=False)

    confidence_before = models.FloatField()
    confidence_after = models.FloatField()
    update_method = models.CharField(
        max_length=20, choices=choices(UpdateMethod), null=True, blank=True
    )
    likelihood_ratio = models.FloatField(null=True, blank=True)

    board_check = models.ForeignKey(
        "Check", models.CASCADE, null=True, blank=True, related_name="+"
    )
    survived_test = models.BooleanField(default=False)

    retracted_at = models.DateTimeField(null=True, blank=True)
    retracted_by = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    retraction_reason = models.TextField(null=True, blank=True)

    import_id = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)

    class Meta:
        verbose_name_plural = "evidence"
        constraints = [
            models.UniqueConstraint(fields=["hypothesis", "number"], name="evidence_numbered_once"),
            one_of("evidence_type", "evidence_type", EvidenceType),
            probabilities("evidence_numbers", "strength", "confidence_before", "confidence_after"),
            models.CheckConstraint(
                name="retraction_has_reason",
                condition=Q(retracted_at=None) | Q(retraction_reason__isnull=False),
            ),
        ]
        indexes = [
            models.Index(
                fields=["workspace", "created_by", "created_at"], name="evidence_by_author"
            )
        ]

    def __str__(self) -> str:
        return Truncator(self.content).chars(80)
