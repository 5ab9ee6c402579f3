"""Error pages. They read nothing from the database, so they work when it is down."""

from contextlib import suppress

from django.core.exceptions import DisallowedHost, SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.template.loader import render_to_string

from tracker.method.errors import Refusal

_TITLES = {
    401: "Sign in to carry on",
    403: "That isn’t allowed",
    404: "Nothing here",
    413: "That is too large",
    500: "Something broke",
    503: "Not available just now",
}
_NOT_TYPED = (
    "csrfmiddlewaretoken",
    "next",
    "seen",
    "key",
    "token",
    "secret",
    "warned_of",
    "confirm",
)


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    """What a form held, so that a reader without JavaScript doesn't lose it."""
    with suppress(SuspiciousOperation, MultiPartParserError):
        return [
            (name.replace("_", " ").capitalize(), str(value))
            for name, value in request.POST.items()
            if value and name not in _NOT_TYPED and "password" not in name
        ]
    return []


def error_page(request: HttpRequest, status: int, message: str, keep: bool = True) -> HttpResponse:
    if "HX-Request" in request.headers:
        # The page stays as it is, and its script shows this beside the form.
        return HttpResponse(message, "text/plain; charset=utf-8", status)
    context = {
        "status": status,
        "title": _TITLES.get(status, "That didn’t work"),
        "message": message,
        "typed": _typed(request) if keep and status != 413 else [],
    }
    return HttpResponse(render_to_string("layout/error.html", context), status=status)


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    response = error_page(request, refusal.status, refusal.message)
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = "This server doesn’t answer to that name. Add it to ALLOWED_HOSTS or PUBLIC_URL."
    else:
        message = "The request couldn’t be read. Go back and try again."
    return error_page(request, 400, message, keep=False)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, "Your account can’t do that. Ask whoever runs this server.")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "This form is out of date, so nothing was saved. Reload the page and send it again."
    return error_page(
        request, 403, message, keep=request.headers.get("Sec-Fetch-Site") != "cross-site"
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 404, "There is no page at this address.", keep=False)


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(request, 500, "Nothing was half-saved, and the server’s log has the details.")
