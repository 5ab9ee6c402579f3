"""Asking a colleague to look, and what they decided."""

from django.db import models

from tracker.method import limits
from tracker.method.review import Decision, ReviewState, Stage, in_words
from tracker.models.base import choices, one_of
from tracker.models.subject import AboutSubject, one_subject


class ReviewRequest(AboutSubject):
    stage = models.CharField(max_length=16, choices=choices(Stage))
    # Null asks any member.
    reviewer = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    note = models.TextField(null=True, blank=True)
    # The verdict that an approval gives.
    proposed = models.JSONField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [one_subject("request_has_subject"), one_of("request_stage", "stage", Stage)]
        indexes = [
            models.Index(
                fields=["workspace", "created_at"],
                condition=models.Q(closed_at=None),
                name="open_review_requests",
            )
        ]

    def __str__(self) -> str:
        return f"{self.created_by} asks for a review of the {self.stage}"

    @property
    def page_path(self) -> str:
        return f"{self.subject.page_path}review/"


class Review(AboutSubject):
    stage = models.CharField(max_length=16, choices=choices(Stage))
    decision = models.CharField(max_length=16, choices=choices(Decision))
    note = models.TextField(null=True, blank=True)
    # A signed-in person gave it, as opposed to a key or a command.
    by_person = models.BooleanField()
    before_evidence = models.BooleanField(default=False)
    after_conclusion = models.BooleanField(default=False)
    # On an investigation: the causes of the verdict that was approved, once there is one.
    cause_ids = models.JSONField(null=True, blank=True)
    # On an investigation: the check that was asked for.
    check_id = models.UUIDField(null=True, blank=True)

    state = models.CharField(
        max_length=16, choices=choices(ReviewState), default=ReviewState.STANDING.value
    )
    ended_at = models.DateTimeField(null=True, blank=True)
    ended_by = models.CharField(max_length=limits.NAME_CHARS, null=True, blank=True)
    end_reason = models.TextField(null=True, blank=True)

    class Meta:
        constraints = [
            one_subject("review_has_subject"),
            one_of("review_stage", "stage", Stage),
            one_of("review_decision", "decision", Decision),
            one_of("review_state", "state", ReviewState),
        ]

    def __str__(self) -> str:
        return f"{self.created_by}’s review of the {self.stage}"

    @property
    def did(self) -> str:
        return in_words(
            self.decision,
            self.stage,
            by_person=self.by_person,
            after_conclusion=self.after_conclusion,
        )

    @property
    def stands(self) -> bool:
        return self.state == ReviewState.STANDING

    @property
    def is_advice(self) -> bool:
        return self.decision == Decision.APPROVE and not self.by_person
