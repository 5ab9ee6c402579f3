import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from tracker.api.errors import answer_failure, error_response
from tracker.method.errors import TooLarge
from tracker.server.requests import check_size

View = Callable[[HttpRequest], HttpResponse]

_DETAILS = {
    400: "The request can't be read, or its Host is not one of this server's ALLOWED_HOSTS.",
    404: "There is no such route. /api/v1/docs lists them all.",
    405: "This route doesn't take that method. The Allow header lists the ones it does.",
}
# Agents type these from memory, in any case.
_SKILL_FILE = re.compile(
    r"((?:/api/v1)?(?:/references)?/)((?i:skill|reference|heartbeat))\.(?i:md)"
)
_FAULT = "The server failed, and its log says why. Nothing was half-written."


def json_everywhere(get_response: View) -> View:
    """Under /api/, a trailing slash makes no difference and even Django's own errors are JSON."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if named := _SKILL_FILE.fullmatch(request.path_info):
            request.path_info = f"{named[1]}{named[2].upper()}.md"
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        request.path_info = request.path_info.rstrip("/")
        try:
            check_size(request)
        except TooLarge as refusal:
            return answer_failure(request, refusal)
        response = get_response(request)
        if response.status_code < 400 or "json" in response.get("Content-Type", ""):
            return response
        as_json = error_response(response.status_code, _DETAILS.get(response.status_code, _FAULT))
        if "Allow" in response:
            as_json["Allow"] = response["Allow"]
        return as_json

    return middleware
