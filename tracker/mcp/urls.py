from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import re_path
from django.views.decorators.csrf import csrf_exempt

from tracker.access.keys import actor_of_key, presented_key
from tracker.method.errors import NotAllowed, Refusal
from tracker.server.outages import as_refusal
from tracker.server.requests import base_url, check_size, refusal_headers


def _refused(refusal: Refusal) -> HttpResponse:
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": refusal.message}}
    return JsonResponse(body, status=refusal.status, headers=refusal_headers(refusal))


def _check_origin(request: HttpRequest) -> None:
    """A page on another site must not reach the tools through its visitor's browser."""
    own = (None, base_url(request), f"{request.scheme}://{request.get_host()}")
    if request.headers.get("Origin") not in own:
        raise NotAllowed("Requests from another origin are refused.")


@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    try:
        check_size(request)
        _check_origin(request)
        actor = request.actor = actor_of_key(presented_key(request.headers))  # type: ignore[attr-defined]
    except Exception as error:
        if refusal := as_refusal(error):
            return _refused(refusal)
        raise
    if request.method != "POST":
        return HttpResponse(status=405, headers={"Allow": "POST"})
    # The SDK costs a worker a second and tens of megabytes, so only those who use it pay.
    from tracker.mcp.http import answer

    return answer(request, actor)


urlpatterns = [re_path(r"^mcp/?$", endpoint, name="mcp")]
