"""Counts that every process adds to for /metrics. Without `METRICS_TOKEN` they cost nothing."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

from django.conf import settings

_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_METHODS = {"GET", "HEAD", "POST", "PATCH", "DELETE"}
_starting = Lock()


class _Instruments(NamedTuple):
    requests: Any
    latency: Any
    lock_waits: Any


def open_folder() -> str:
    """prometheus_client reads this variable when it is imported, to share counts through files."""
    settings.METRICS_DIR.mkdir(exist_ok=True)
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(settings.METRICS_DIR)
    return str(settings.METRICS_DIR)


@cache
def _made() -> _Instruments:
    open_folder()
    from prometheus_client import Counter, Histogram

    return _Instruments(
        Counter("tracker_requests", "Requests answered.", ["method", "route", "status"]),
        Histogram("tracker_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS),
        Histogram("tracker_lock_wait_seconds", "Time that writes waited.", buckets=_SECONDS),
    )


def _instruments() -> _Instruments:
    with _starting:
        return _made()


def count_request(method: str, route: str | None, status: int, seconds: float) -> None:
    """Each label has a fixed set of values, whatever a caller sends."""
    if settings.METRICS_TOKEN:
        method, route = method if method in _METHODS else "other", route or "other"
        _instruments().requests.labels(method, route, status).inc()
        _instruments().latency.labels(route).observe(seconds)


@contextmanager
def waiting_for_lock() -> Iterator[None]:
    started = time.monotonic()
    try:
        yield
    finally:
        if settings.METRICS_TOKEN:
            _instruments().lock_waits.observe(time.monotonic() - started)
