"""What hypotheses and investigations share, as the two things that can be reviewed and followed."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar
from uuid import UUID

from django.db import models

from tracker.method import distrust, limits
from tracker.method.review import ReviewStatus
from tracker.models.base import Authored, choices

# They say nothing of the work itself, so changing one leaves its version alone.
UNVERSIONED = (
    "owner",
    "has_reviews",
    "review_status",
    "distrust",
    "confirmed_by",
    "ledger",
    "forecast_spread",
)


class Subject(Authored):
    noun: ClassVar[str]

    # Its author, until it is handed over. Files from release 1.0.0 name none.
    owner = models.CharField(max_length=limits.NAME_CHARS, default="")

    # These follow from its reviews and its verdict. The first spares most actions a query.
    has_reviews = models.BooleanField(default=False)
    review_status = models.CharField(
        max_length=16, choices=choices(ReviewStatus), null=True, blank=True, default=None
    )
    distrust = models.CharField(
        max_length=20, choices=choices(distrust.Distrust), null=True, blank=True, default=None
    )

    if TYPE_CHECKING:
        verdict: Any
        voided_at: Any
        version: Any
        channel: Any

    class Meta:
        abstract = True

    @property
    def page_path(self) -> str:
        raise NotImplementedError

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def is_concluded(self) -> bool:
        raise NotImplementedError

    @property
    def finding(self) -> str | None:
        raise NotImplementedError

    @property
    def verdict_giver(self) -> str | None:
        raise NotImplementedError

    @property
    def verdict_given_at(self) -> datetime | None:
        raise NotImplementedError

    @property
    def own_distrust(self) -> str | None:
        raise NotImplementedError

    @property
    def distrust_in_words(self) -> str | None:
        return self.distrust and distrust.in_words(self.distrust, self.own_distrust)

    @property
    def as_subject(self) -> dict[str, Any]:
        """The column by which another row names it, for a filter or a new row."""
        return {self.noun: self}


class AboutSubject(Authored):
    """A row that is about one hypothesis or one investigation."""

    hypothesis = models.ForeignKey(
        "tracker.Hypothesis", models.CASCADE, null=True, blank=True, related_name="+"
    )
    investigation = models.ForeignKey(
        "tracker.Investigation",
        models.CASCADE,
        null=True,
        blank=True,
        default=None,
        related_name="+",
    )

    class Meta:
        abstract = True

    @property
    def subject_id(self) -> UUID:
        subject_id = self.hypothesis_id or self.investigation_id
        assert subject_id
        return subject_id

    @property
    def subject(self) -> Subject:
        subject = self.hypothesis or self.investigation
        assert subject
        return subject


def one_subject(name: str) -> models.CheckConstraint:
    condition = models.Q(hypothesis=None, investigation__isnull=False) | models.Q(
        hypothesis__isnull=False, investigation=None
    )
    return models.CheckConstraint(name=name, condition=condition)
