"""Making a retried request safe."""

from collections.abc import Callable

from django.utils import timezone

from tracker.access.secrets import hash_secret
from tracker.method.errors import Conflict
from tracker.models import ApiKey, StoredAnswer
from tracker.models.locking import lock_name, write_transaction


def once(key: ApiKey, request: str, body: str, answer: Callable[[], str]) -> tuple[str, bool]:
    """The answer to `request`, and whether it is a replay of the first one.

    The answer is stored in the transaction of the write, so a crash keeps both or neither.
    A refused request wrote nothing, and is simply tried afresh.
    """
    request_hash, body_hash = hash_secret(request), hash_secret(body)
    with write_transaction():
        lock_name(f"{key.id} {request_hash}")
        for stored in StoredAnswer.objects.filter(key=key, request_hash=request_hash):
            if stored.body_hash != body_hash:
                raise Conflict(
                    "This Idempotency-Key was already used with another body. "
                    "Use a new value for a new request."
                )
            return stored.answer, True
        fresh = answer()
        StoredAnswer.objects.create(
            key=key,
            request_hash=request_hash,
            body_hash=body_hash,
            answer=fresh,
            created_at=timezone.now(),
        )
        return fresh, False


def once_afterwards(
    key: ApiKey, request: str, body: str, answer: Callable[[], str]
) -> tuple[str, bool]:
    """For work that takes several transactions, and is safe to do again if it was cut off."""
    is_stored = StoredAnswer.objects.filter(key=key, request_hash=hash_secret(request)).exists()
    fresh = "" if is_stored else answer()
    return once(key, request, body, lambda: fresh)
