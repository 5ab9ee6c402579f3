from datetime import datetime

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.text import Truncator

from tracker.method import distrust, limits
from tracker.method.forecasts import is_blind_round
from tracker.method.lifecycle import ARCHIVED, OPEN, VERDICTS, Status
from tracker.models.base import choices, one_of, probabilities
from tracker.models.subject import Subject

_OPEN = [status.value for status in OPEN]
_VERDICTS = [status.value for status in VERDICTS]


# Marks an `import_id` as one of hypothesis-tracker-mcp's own ids, which MCP clients keep using.
OLD_ID_PREFIX = "mcp:"
# All that a heartbeat could flag. SQLite uses a partial index only for a query that repeats its
# condition, and only if that holds no parameter.
OPEN_OR_IN_DOUBT = Q(verdict=None) | Q(leans_on_retracted=True)
ONLY_ROSE = Q(has_real_rise=True, has_real_fall=False, board=None)


class Hypothesis(Subject):
    noun = "hypothesis"

    statement = models.TextField()
    description = models.TextField(null=True, blank=True)
    context = models.TextField(null=True, blank=True)
    falsification_criteria = models.TextField(null=True, blank=True)
    disconfirmation_search = models.TextField(null=True, blank=True)
    null_hypothesis = models.TextField(null=True, blank=True)
    experimental_design = models.JSONField(null=True, blank=True)
    significance_level = models.FloatField(null=True, blank=True)
    outcome = models.JSONField(null=True, blank=True)
    metadata = models.JSONField(null=True, blank=True)
    tags = models.JSONField(default=list, blank=True)
    channel = models.CharField(max_length=limits.LABEL_CHARS, null=True, blank=True)
    deadline = models.DateTimeField(null=True, blank=True)
    blind_forecasts = models.BooleanField(default=False)

    # Never "archived": that is a flag over the status, so that restoring loses nothing.
    status = models.CharField(max_length=16, choices=choices(Status))
    is_archived = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField()

    confidence = models.FloatField()
    initial_confidence = models.FloatField()
    confidence_stated = models.BooleanField(default=False)

    # What was on record when testing began.
    testing_started_at = models.DateTimeField(null=True, blank=True)
    had_criteria_at_start = models.BooleanField(default=False)
    deadline_at_start = models.DateTimeField(null=True, blank=True)

    # Its confidence before testing and before the conclusion, whoever set it. Null if unstated.
    opening_forecast = models.FloatField(null=True, blank=True)
    last_forecast = models.FloatField(null=True, blank=True)

    verdict = models.CharField(max_length=16, choices=choices(VERDICTS), null=True, blank=True)
    concluded_at = models.DateTimeField(null=True, blank=True)
    concluded_by = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    frozen_gate = models.JSONField(null=True, blank=True)
    # Null where the gate had no say: an imported verdict, or an inconclusive one.
    passed_gate = models.BooleanField(null=True, blank=True)
    voided_at = models.DateTimeField(null=True, blank=True)
    void_reason = models.TextField(null=True, blank=True)
    # The people whose approval of its verdict, or of its board's, stands.
    confirmed_by = models.JSONField(default=list, blank=True)

    parent = models.OneToOneField(
        "self", models.RESTRICT, null=True, blank=True, related_name="successor"
    )
    rationale = models.TextField(null=True, blank=True)
    # The id of the first revision, which all revisions share.
    lineage = models.UUIDField()
    revision = models.PositiveIntegerField(default=1)

    # The investigation it last joined. Being one column, it can't name two open ones.
    board = models.ForeignKey(
        "Investigation", models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )

    imported_at = models.DateTimeField(null=True, blank=True)
    # What identified the row in its source, so that importing it again adds nothing.
    import_id = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)

    # These follow from the evidence, the events and the text: see `method/summary.py`.
    supporting_count = models.PositiveIntegerField(default=0)
    contradicting_count = models.PositiveIntegerField(default=0)
    neutral_count = models.PositiveIntegerField(default=0)
    retracted_count = models.PositiveIntegerField(default=0)
    criteria_test_count = models.PositiveIntegerField(default=0)
    has_risen = models.BooleanField(default=False)
    has_fallen = models.BooleanField(default=False)
    has_real_rise = models.BooleanField(default=False)
    has_real_fall = models.BooleanField(default=False)
    fell_without_evidence = models.BooleanField(default=False)
    had_bias_warning = models.BooleanField(default=False)
    criteria_amended = models.BooleanField(default=False)
    leans_on_retracted = models.BooleanField(default=False)
    recent_confidences = models.JSONField(default=list)
    search_text = models.TextField()
    ledger = models.JSONField(default=dict)
    forecast_spread = models.FloatField(null=True, blank=True)
    strayed_by = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "hypotheses"
        constraints = [
            one_of("hypothesis_status", "status", Status),
            probabilities("hypothesis_confidence", "confidence", "initial_confidence"),
            probabilities("hypothesis_forecasts", "opening_forecast", "last_forecast"),
            probabilities("hypothesis_significance", "significance_level"),
            models.CheckConstraint(
                name="verdict_matches_status",
                condition=Q(status__in=_OPEN, verdict=None)
                | Q(status__in=_VERDICTS, verdict__isnull=False, verdict=F("status"))
                | Q(status=Status.REVISED.value),
            ),
            models.CheckConstraint(
                name="only_verdicts_are_voided",
                condition=Q(voided_at=None) | Q(verdict__isnull=False),
            ),
            models.UniqueConstraint(fields=["lineage", "revision"], name="one_of_each_revision"),
            models.UniqueConstraint(
                fields=["workspace", "import_id"],
                condition=Q(import_id__isnull=False),
                name="imported_once",
            ),
        ]
        indexes = [
            models.Index(fields=["workspace", "created_at", "id"], name="hypothesis_by_creation"),
            models.Index(fields=["workspace", "updated_at", "id"], name="hypothesis_by_update"),
            models.Index(fields=["workspace", "confidence", "id"], name="hypothesis_by_confidence"),
            models.Index(
                fields=["workspace", "status", "deadline", "id"], name="hypothesis_by_status"
            ),
            models.Index(
                fields=["workspace", "created_by", "status", "deadline", "id"],
                name="hypothesis_by_author",
            ),
            models.Index(
                fields=["workspace", "owner", "status", "deadline", "id"],
                name="hypothesis_by_owner",
            ),
            models.Index(
                fields=["workspace", "channel", "created_at", "id"], name="hypothesis_by_channel"
            ),
            models.Index(
                fields=["workspace", "updated_at", "id"],
                condition=OPEN_OR_IN_DOUBT,
                name="unsettled_by_update",
            ),
            models.Index(
                fields=["workspace", "owner", "updated_at", "id"],
                condition=OPEN_OR_IN_DOUBT,
                name="unsettled_by_owner",
            ),
            models.Index(
                fields=["workspace", "created_by", "updated_at", "id"],
                condition=Q(verdict__isnull=False),
                name="concluded_by_author",
            ),
            models.Index(
                fields=["workspace", "owner", "updated_at", "id"],
                condition=Q(verdict__isnull=False),
                name="concluded_by_owner",
            ),
            models.Index(
                fields=["workspace", "concluded_at", "id"],
                condition=Q(verdict__isnull=False),
                name="hypothesis_by_conclusion",
            ),
            models.Index(
                fields=["workspace", "id"], condition=Q(has_reviews=True), name="reviewed"
            ),
            models.Index(
                fields=["workspace", "distrust"],
                condition=Q(distrust__isnull=False),
                name="distrusted",
            ),
            models.Index(
                fields=["workspace", "forecast_spread"],
                condition=Q(verdict=None, forecast_spread__isnull=False),
                name="open_by_spread",
            ),
            # Partial, or SQLite would take "has no board" for a quick way to few rows.
            models.Index(fields=["board"], condition=Q(board__isnull=False), name="on_a_board"),
            models.Index(
                fields=["workspace", "id"], condition=Q(is_archived=True), name="archived"
            ),
        ]

    def __str__(self) -> str:
        return Truncator(self.statement).chars(80)

    @property
    def page_path(self) -> str:
        return f"{self.workspace.page_path}hypotheses/{self.id}/"

    @property
    def title(self) -> str:
        return self.statement

    @property
    def is_concluded(self) -> bool:
        return self.verdict is not None

    @property
    def finding(self) -> str | None:
        """Its outcome, where that is plain words."""
        text = (self.outcome or {}).get("text")
        return text if isinstance(text, str) else None

    @property
    def verdict_giver(self) -> str | None:
        return self.concluded_by

    @property
    def verdict_given_at(self) -> datetime | None:
        return self.concluded_at

    @property
    def own_distrust(self) -> str | None:
        return distrust.of_hypothesis(self)

    @property
    def shown_status(self) -> str:
        return ARCHIVED if self.is_archived else self.status

    @property
    def archived_from(self) -> str | None:
        return self.status if self.is_archived else None

    @property
    def is_open(self) -> bool:
        return self.status in OPEN and not self.is_archived

    @property
    def is_in_blind_round(self) -> bool:
        return is_blind_round(self.blind_forecasts, self.status)

    @property
    def is_overdue(self) -> bool:
        return self.is_open and self.deadline is not None and self.deadline < timezone.now()

    @property
    def effective_status(self) -> str:
        """The status as other hypotheses should read it: a voided verdict proves nothing."""
        return Status.INCONCLUSIVE if self.voided_at else self.status

    @property
    def valid_verdict(self) -> str | None:
        return None if self.voided_at else self.verdict

    @property
    def evidence_counts(self) -> dict[str, int]:
        return {
            "supporting": self.supporting_count,
            "contradicting": self.contradicting_count,
            "neutral": self.neutral_count,
        }

    @property
    def standing_evidence(self) -> int:
        return self.supporting_count + self.contradicting_count + self.neutral_count

    @property
    def evidence_total(self) -> int:
        return self.standing_evidence + self.retracted_count

    @property
    def searched(self) -> bool:
        return bool(self.criteria_test_count or self.disconfirmation_search)


class Tag(models.Model):
    """One row for each entry of `Hypothesis.tags`, so that filters can use an index."""

    workspace = models.ForeignKey("Workspace", models.CASCADE, db_index=False, related_name="+")
    hypothesis = models.ForeignKey(
        Hypothesis, models.CASCADE, db_index=False, related_name="tag_rows"
    )
    name = models.CharField(max_length=limits.LABEL_CHARS)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hypothesis", "name"], name="tagged_once")]
        indexes = [models.Index(fields=["workspace", "name", "hypothesis"], name="tag_by_name")]

    def __str__(self) -> str:
        return self.name
