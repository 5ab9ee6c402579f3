from django.db import models

from tracker.models.key import ApiKey


class StoredAnswer(models.Model):
    """The first answer to a POST that carried an Idempotency-Key."""

    key = models.ForeignKey(ApiKey, models.CASCADE, db_index=False, related_name="+")
    request_hash = models.CharField(max_length=64)
    body_hash = models.CharField(max_length=64)
    answer = models.TextField()
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["key", "request_hash"], name="one_answer_per_request")
        ]

    def __str__(self) -> str:
        return self.request_hash
