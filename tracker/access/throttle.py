"""The per-key request limit. It counts in this process, because a read must not write."""

import math
import threading
import time
from collections import Counter
from uuid import UUID

from django.conf import settings

from tracker.method.errors import TooManyRequests


class Throttle:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[UUID] = Counter()
        self._resets_at = 0.0

    def count(self, key_id: UUID) -> None:
        limit = settings.REQUESTS_PER_MINUTE
        if not limit:
            return
        now = time.monotonic()
        with self._lock:
            if now >= self._resets_at:
                self._counts.clear()
                self._resets_at = now + 60
            self._counts[key_id] += 1
            if self._counts[key_id] > limit:
                wait = math.ceil(self._resets_at - now)
                raise TooManyRequests(
                    f"This key is past its {limit} requests a minute. Wait {wait} s.", wait
                )


throttle = Throttle()
