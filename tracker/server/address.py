"""Where people reach this server, for a worker, which has no request to tell from."""

from django.conf import settings
from django.core.cache import cache

from tracker.models.locking import write_transaction

_NAME = "served-at"


def remember_address(address: str) -> None:
    with write_transaction():
        cache.set(_NAME, address, timeout=None)


def public_address() -> str:
    return settings.PUBLIC_URL or cache.get(_NAME, "http://127.0.0.1:8000")
