"""What one key may take of this process. It counts in memory, because a read must not write."""

import math
import time
from collections import Counter
from threading import Lock, get_ident
from typing import NamedTuple
from uuid import UUID

from django.conf import settings

from tracker.method.errors import TooManyRequests

# A few dozen exports could take every thread without nearing the limit on requests.
SLOW_SECONDS = 1
SLOW_AT_ONCE = 2


class Download(NamedTuple):
    """How many may be under way at once. Each holds a thread for as long as its reader takes."""

    name: str
    each_caller: int
    in_all: int


# An export also holds a connection.
EXPORT, LARGE_FILE = Download("exports", 2, 3), Download("large files", 6, 12)


class Throttle:
    def __init__(self) -> None:
        self._lock = Lock()
        self._counts: Counter[UUID] = Counter()
        self._resets_at = 0.0
        self._key_by_thread: dict[int, UUID] = {}
        self._slow_until: dict[UUID, float] = {}
        self._download_by_thread: dict[int, tuple[Download, object]] = {}

    def admit(self, key_id: UUID) -> None:
        limit = settings.REQUESTS_PER_MINUTE
        if not limit:
            return
        now = time.monotonic()
        with self._lock:
            if now >= self._resets_at:
                self._counts.clear()
                self._slow_until = {key: end for key, end in self._slow_until.items() if end > now}
                self._resets_at = now + 60
            self._counts[key_id] += 1
            if self._counts[key_id] > limit:
                wait = math.ceil(self._resets_at - now)
                raise TooManyRequests(
                    f"This key is past its {limit} requests a minute. Wait {wait} s.", wait
                )
            running = list(self._key_by_thread.values()).count(key_id)
            if running >= SLOW_AT_ONCE and self._slow_until.get(key_id, 0) > now:
                raise TooManyRequests(
                    f"This key's reads are slow ones, so it may have {SLOW_AT_ONCE} requests "
                    "under way at once. Wait for one to finish.",
                    SLOW_SECONDS,
                )
            self._key_by_thread[get_ident()] = key_id

    def admit_download(self, kind: Download, caller: object) -> None:
        with self._lock:
            callers = [who for each, who in self._download_by_thread.values() if each == kind]
            if callers.count(caller) >= kind.each_caller or len(callers) >= kind.in_all:
                raise TooManyRequests(
                    f"Too many {kind.name} are being downloaded. Wait for one to end.", 5
                )
            self._download_by_thread[get_ident()] = kind, caller

    def finish(self, seconds_reading: float) -> None:
        with self._lock:
            self._download_by_thread.pop(get_ident(), None)
            key_id = self._key_by_thread.pop(get_ident(), None)
            if key_id and seconds_reading > SLOW_SECONDS:
                self._slow_until[key_id] = time.monotonic() + 60


throttle = Throttle()
