from collections.abc import Callable
from urllib.parse import unquote

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from tracker.method.errors import TooLarge
from tracker.method.times import find_zone
from tracker.server.outages import as_refusal
from tracker.server.requests import check_size
from tracker.web.errors import refusal_page

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
# Set by the page's script, since a browser sends its zone no other way.
ZONE_COOKIE = "tracker_zone"


def reader_zone(request: HttpRequest) -> str | None:
    name = unquote(request.COOKIES.get(ZONE_COOKIE, ""))
    return name if name and find_zone(name) else None


class PageMiddleware:
    """The reader's time zone, the content policy, and refusals shown as pages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            # MCP words its own refusal.
            if not request.path_info.startswith("/mcp"):
                check_size(request)
        except TooLarge as refusal:
            response = refusal_page(request, refusal)
        else:
            with timezone.override(reader_zone(request)):
                response = self.get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = as_refusal(error)
        return refusal_page(request, refusal) if refusal else None
