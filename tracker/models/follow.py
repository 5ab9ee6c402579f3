from django.db import models

from tracker.method import limits
from tracker.models.subject import AboutSubject


class Follow(AboutSubject):
    """Its author's own choice to follow or leave a subject or a channel.

    Without one, people follow what they own, wrote on or were asked about.
    """

    channel = models.CharField(max_length=limits.LABEL_CHARS, null=True, blank=True)
    following = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", target, "created_by"], name=f"one_choice_each_{target}"
            )
            for target in ("hypothesis", "investigation", "channel")
        ]

    def __str__(self) -> str:
        return f"{self.created_by} {'follows' if self.following else 'left'}"
