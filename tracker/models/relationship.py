from uuid import UUID

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Greatest, Least

from tracker.method.ceilings import DEFAULT_WEIGHT
from tracker.method.links import RelationshipType
from tracker.models.base import Authored, choices, one_of
from tracker.models.hypothesis import Hypothesis


class Relationship(Authored):
    """A link whose source is the parent or the dependent. Rivalry has no direction."""

    source = models.ForeignKey(Hypothesis, models.CASCADE, related_name="links_out", db_index=False)
    target = models.ForeignKey(Hypothesis, models.CASCADE, related_name="links_in")
    relationship_type = models.CharField(max_length=20, choices=choices(RelationshipType))
    metadata = models.JSONField(null=True, blank=True)
    # One end was revised: the link is history, and its copy on the successor is what counts.
    superseded = models.BooleanField(default=False)
    # Shared by the current rivalries that connect to one another; null on every other link.
    cluster = models.UUIDField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [
            one_of("relationship_type", "relationship_type", RelationshipType),
            models.CheckConstraint(name="no_self_link", condition=~Q(source=F("target"))),
            models.UniqueConstraint(
                fields=["source", "target", "relationship_type"], name="linked_once"
            ),
            models.UniqueConstraint(
                Least("source", "target"),
                Greatest("source", "target"),
                condition=Q(relationship_type=RelationshipType.COMPETES_WITH.value),
                name="rivals_once_in_either_direction",
            ),
        ]
        indexes = [models.Index(fields=["workspace", "relationship_type"], name="link_by_type")]

    def __str__(self) -> str:
        return self.relationship_type.replace("_", " ").capitalize()

    def other_end(self, hypothesis_id: UUID) -> Hypothesis:
        return self.target if self.source_id == hypothesis_id else self.source

    @property
    def weight(self) -> float:
        return (self.metadata or {}).get("weight", DEFAULT_WEIGHT)

    @property
    def critical(self) -> bool:
        return (self.metadata or {}).get("critical") is True

    @property
    def exclusive(self) -> bool:
        return (self.metadata or {}).get("exclusive") is not False
