import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from tracker.access.throttle import throttle
from tracker.metrics import count_request
from tracker.server.logs import route_of

logger = logging.getLogger("tracker.requests")
View = Callable[[HttpRequest], HttpResponseBase]


def _finish(request: HttpRequest, status: int, started: float) -> None:
    seconds = time.monotonic() - started
    throttle.finish(seconds if request.method == "GET" else 0)
    count_request(request.method or "", route_of(request), status, seconds)
    # Every open page polls, and a load balancer checks health, all day long.
    is_routine = status == 204 and "X-Seen" in request.headers
    if is_routine or (status == 200 and request.path_info.endswith(("/health", "/metrics"))):
        return
    actor = getattr(request, "actor", None) or getattr(request, "auth", None)
    fields = {
        "method": request.method,
        "route": route_of(request),
        "status": status,
        "ms": round(seconds * 1000, 1),
        "workspace": actor and actor.workspace.slug,
        "address": request.META.get("REMOTE_ADDR"),
    }
    logger.info("request", extra={"fields": fields})


def _then(chunks: Any, finish: Callable[[], None]) -> Iterator[bytes]:
    try:
        yield from chunks
    finally:
        finish()


def watch_requests(get_response: View) -> View:
    """Logs each request, and tells the throttle how long it held its thread."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.monotonic()
        # A download that was never begun has not said that it ended.
        throttle.finish(0)
        response = get_response(request)
        finish = partial(_finish, request, response.status_code, started)
        if isinstance(response, StreamingHttpResponse):
            response.streaming_content = _then(response.streaming_content, finish)
        else:
            finish()
        return response

    return middleware
