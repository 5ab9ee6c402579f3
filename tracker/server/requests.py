"""What every HTTP door asks of a request."""

from collections.abc import Iterable

from django.conf import settings
from django.http import HttpRequest, StreamingHttpResponse

from tracker.access.actor import Actor
from tracker.access.throttle import EXPORT, throttle
from tracker.actions.access_log import note_access
from tracker.method import limits
from tracker.method.errors import Refusal, TooLarge
from tracker.method.events.access import Exported
from tracker.server.edge import body_limit


def base_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def check_size(request: HttpRequest) -> None:
    limit = body_limit(request.content_type or "", request.path_info)
    length = request.META.get("CONTENT_LENGTH") or "0"
    if length.isdecimal() and int(length) > limit:
        what, most = {
            limits.UPLOAD_BYTES: ("An upload", limit),
            limits.BODY_BYTES: ("A request body", limit),
        }.get(limit, ("A file", limits.FILE_BYTES))
        raise TooLarge(f"{what} holds at most {most // 2**20} MB. Send less at a time.")


def refusal_headers(refusal: Refusal) -> dict[str, str]:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else {}
    return {**headers, "Retry-After": str(refusal.retry_after)} if refusal.retry_after else headers


_DOWNLOADS = {
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
}


def download(chunks: Iterable[str], name: str) -> StreamingHttpResponse:
    """`name` is the product's own, never a user's text."""
    kind = _DOWNLOADS[name.rpartition(".")[2]]
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return StreamingHttpResponse(chunks, content_type=kind, headers=headers)


def export(actor: Actor, chunks: Iterable[str], name: str) -> StreamingHttpResponse:
    """A download of much of the record at once, which the access log notes first."""
    throttle.admit_download(EXPORT, actor.caller)
    note_access(actor, Exported(file=name))
    return download(chunks, name)
