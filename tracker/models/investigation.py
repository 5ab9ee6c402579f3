"""An investigation's board: explanations in rows, checks in columns."""

from __future__ import annotations

from datetime import datetime
from enum import StrEnum

from django.db import models
from django.utils.text import Truncator

from tracker.method import board_data as data
from tracker.method import distrust, limits, ranking
from tracker.method.lifecycle import OPEN
from tracker.method.review import HoldCode
from tracker.models.base import Authored, JsonColumn, choices, one_of
from tracker.models.hypothesis import Hypothesis
from tracker.models.subject import Subject


class InvestigationStatus(StrEnum):
    OPEN = "open"
    PROVISIONAL = "provisional"
    CONCLUDED = "concluded"


class Investigation(Subject):
    noun = "investigation"

    question = models.TextField()
    context = models.TextField(null=True, blank=True)
    channel = models.CharField(max_length=limits.LABEL_CHARS, null=True, blank=True)
    started_at = models.DateTimeField()
    exclusive = models.BooleanField(default=True)
    status = models.CharField(
        max_length=16, choices=choices(InvestigationStatus), default=InvestigationStatus.OPEN.value
    )
    parent = models.ForeignKey(
        "self", models.RESTRICT, null=True, blank=True, related_name="sequels"
    )
    leads: JsonColumn[list[data.StoredLead]] = models.JSONField(default=list)

    something_else = models.FloatField(null=True, blank=True)
    else_log_mass = models.FloatField(default=0)
    # Someone stated or joined after a result, so the opening shares can't be worked out afresh.
    masses_fixed = models.BooleanField(default=False)

    final_verdict: JsonColumn[data.Verdict | None] = models.JSONField(null=True, blank=True)
    provisional_verdict: JsonColumn[data.Verdict | None] = models.JSONField(null=True, blank=True)
    # The last provisional verdict, from when its cause fell until another verdict is given.
    lapsed_verdict: JsonColumn[data.LapsedVerdict | None] = models.JSONField(
        null=True, blank=True, default=None
    )
    voided_at = models.DateTimeField(null=True, blank=True, default=None)
    void_reason = models.TextField(null=True, blank=True, default=None)
    lesson: JsonColumn[data.Lesson | None] = models.JSONField(null=True, blank=True)
    # So that no later check takes its number.
    highest_removed_check = models.PositiveIntegerField(default=0)
    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField()

    class Meta:
        constraints = [one_of("investigation_status", "status", InvestigationStatus)]
        indexes = [
            models.Index(fields=["workspace", "updated_at", "id"], name="investigation_by_update"),
            models.Index(
                fields=["workspace", "status", "updated_at"], name="investigation_by_status"
            ),
            models.Index(
                fields=["workspace", "owner", "status", "updated_at"], name="investigation_by_owner"
            ),
        ]

    def __str__(self) -> str:
        return Truncator(self.question).chars(80)

    @property
    def page_path(self) -> str:
        return f"{self.workspace.page_path}investigations/{self.id}/"

    @property
    def verdict(self) -> data.Verdict | None:
        return self.final_verdict or self.provisional_verdict

    @property
    def title(self) -> str:
        return self.question

    @property
    def is_concluded(self) -> bool:
        """With a further cause still provisional, it has a conclusion to come."""
        return self.final_verdict is not None and self.provisional_verdict is None

    @property
    def latest_verdict(self) -> data.Verdict | None:
        return self.provisional_verdict or self.final_verdict

    @property
    def _missing(self) -> set[str]:
        held = self.provisional_verdict
        return {gap["code"] for gap in held["missing"]} if held else set()

    @property
    def is_only_held(self) -> bool:
        """Its provisional verdict has passed the gate's checks, and waits on a review."""
        return bool(self._missing) and self._missing <= set(HoldCode)

    @property
    def verdict_awaiting_approval(self) -> data.Verdict | None:
        return self.provisional_verdict if HoldCode.AWAITING_APPROVAL in self._missing else None

    @property
    def finding(self) -> str | None:
        return self.latest_verdict["summary"] if self.latest_verdict else None

    @property
    def verdict_giver(self) -> str | None:
        return self.latest_verdict["created_by"] if self.latest_verdict else None

    @property
    def verdict_given_at(self) -> datetime | None:
        verdict = self.latest_verdict
        return datetime.fromisoformat(verdict["created_at"]) if verdict else None

    @property
    def cause_ids(self) -> list[str]:
        return self.latest_verdict["cause_ids"] if self.latest_verdict else []

    @property
    def own_distrust(self) -> str | None:
        return distrust.of_investigation(self)

    @property
    def is_open_for_work(self) -> bool:
        """Where several may be true, a further cause can be sought after one was found."""
        final = self.final_verdict
        takes_more = not (self.exclusive or self.voided_at)
        return final is None or (takes_more and final["result"] == "found")


class Explanation(Authored):
    """A hypothesis's place on a board. Callers know it by the hypothesis's id."""

    investigation = models.ForeignKey(
        Investigation, models.CASCADE, related_name="explanations", db_index=False
    )
    hypothesis = models.ForeignKey(Hypothesis, models.CASCADE, related_name="explanations")
    number = models.PositiveIntegerField()
    stated = models.FloatField(null=True, blank=True)
    # Its mass, or where several may be true its odds, before the factors of any result.
    log_mass = models.FloatField(default=0)
    # While someone's explicit ruling against it stands.
    ruling: JsonColumn[data.Ruling | None] = models.JSONField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["investigation", "hypothesis"], name="on_a_board_once"),
            models.UniqueConstraint(
                fields=["investigation", "number"], name="explanation_numbered"
            ),
        ]

    def __str__(self) -> str:
        return f"Explanation {self.number}"

    @property
    def label(self) -> str:
        return f"E{self.number}"

    @property
    def key(self) -> str:
        """How a check's predictions and cells name it."""
        return str(self.hypothesis_id)

    @property
    def is_open_here(self) -> bool:
        """Not concluded, and not since moved to another board. It may be archived."""
        hypothesis = self.hypothesis
        return hypothesis.status in OPEN and hypothesis.board_id == self.investigation_id

    @property
    def is_editable(self) -> bool:
        return self.is_open_here and not self.hypothesis.is_archived


class Check(Authored):
    # What is predicted, which a result locks.
    PREDICTED = ("question", "outcomes", "predictions")

    investigation = models.ForeignKey(
        Investigation, models.CASCADE, related_name="checks", db_index=False
    )
    number = models.PositiveIntegerField()
    question = models.TextField()
    outcomes: JsonColumn[list[str]] = models.JSONField(default=list)
    # The outcomes that each explanation allows, by its key.
    predictions: JsonColumn[dict[str, list[str]]] = models.JSONField(default=dict)
    # When each was last changed, if that was after the check was added.
    predicted_at: JsonColumn[dict[str, str]] = models.JSONField(default=dict)
    assignee = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    probe: JsonColumn[data.StoredProbe | None] = models.JSONField(null=True, blank=True)
    # Why it could not be checked, while it is still open.
    note = models.TextField(null=True, blank=True)
    result: JsonColumn[data.Result | None] = models.JSONField(null=True, blank=True)
    # By explanation key.
    cells: JsonColumn[dict[str, data.Cell]] = models.JSONField(default=dict)
    # Earlier results, each with the reason it was retracted.
    retractions: JsonColumn[list[data.RetractedResult]] = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["investigation", "number"], name="check_numbered")
        ]

    def __str__(self) -> str:
        return Truncator(self.question).chars(80)

    @property
    def weight(self) -> float:
        return (
            ranking.weight(self.result["credibility"], self.result["relevance"])
            if self.result
            else 0
        )

    def rating_of(self, key: str) -> str | None:
        return self.cells[key]["rating"] if key in self.cells else None

    def was_survived_by(self, key: str) -> bool:
        return key in self.cells and self.cells[key]["survived"]

    @property
    def held_after_the_fact(self) -> list[str]:
        """The explanations whose predictions held, but were made when the answer had been seen."""
        cells = self.cells.items()
        return [key for key, cell in cells if cell["after_the_fact"] and key in self.predictions]

    def time_of_prediction(self, key: str) -> datetime:
        changed = self.predicted_at.get(key)
        return datetime.fromisoformat(changed) if changed else self.created_at

    @property
    def was_seen_first(self) -> bool:
        """A look or a survey had shown its probe's answer before one of its predictions."""
        return any(
            cell["after_the_fact"] for key, cell in self.cells.items() if key in self.predictions
        )

    @property
    def predictions_locked(self) -> bool:
        """Retracting the result doesn't unlock them, since people have seen it."""
        return bool(self.result or self.retractions)

    @property
    def finding(self) -> str:
        outcome = self.result and self.result["outcome"]
        return (
            f"{self.question} → {ranking.outcome_in_words(outcome)}" if outcome else self.question
        )

    @property
    def is_observation(self) -> bool:
        """It names no outcomes, so nothing can have been predicted."""
        return not self.outcomes

    @property
    def probe_was_retracted(self) -> bool:
        """Unless it is changed it would only give the same again, so runs pass it over."""
        retracted = [old.get("probe") for old in self.retractions]
        return bool(self.probe) and not self.result and self.probe in retracted
