"""What Django needs put right before it sees a request: who sent it, and how long it is."""

import ipaddress
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from tracker.method import limits


def body_limit(content_type: str, path: str) -> int:
    """Only a page's form and the route for attachments may send more than an ordinary body."""
    if not content_type.startswith("multipart/form-data"):
        return limits.BODY_BYTES
    if path.startswith("/w/"):
        return limits.UPLOAD_BYTES
    is_file = path.startswith("/api/") and path.rstrip("/").endswith("/attachments")
    return limits.BODY_BYTES + limits.FILE_BYTES * is_file


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_trusted(text: str) -> bool:
    address = _address(text)
    return address is not None and any(address in net for net in settings.TRUSTED_PROXIES)


def _believe_proxies(environ: dict[str, Any]) -> None:
    if not (settings.TRUSTED_PROXIES and _is_trusted(environ.get("REMOTE_ADDR", ""))):
        return
    # Each proxy appends its caller, so everything left of the first stranger is that one's claim.
    for hop in reversed(environ.get("HTTP_X_FORWARDED_FOR", "").split(",")):
        if address := _address(hop):
            environ["REMOTE_ADDR"] = str(address)
        if not _is_trusted(hop):
            break
    if (scheme := environ.get("HTTP_X_FORWARDED_PROTO")) in ("http", "https"):
        environ["wsgi.url_scheme"] = scheme


def _measure_chunked_body(environ: dict[str, Any]) -> None:
    """Django reads a body of no stated length as empty. Reading stops just past the limit."""
    limit = body_limit(environ.get("CONTENT_TYPE", ""), environ["PATH_INFO"])
    body = SpooledTemporaryFile(max_size=limits.BODY_BYTES)  # noqa: SIM115 (lives with the request)
    while body.tell() <= limit and (chunk := environ["wsgi.input"].read(64 * 1024)):
        body.write(chunk)
    environ["CONTENT_LENGTH"] = str(body.tell())
    body.seek(0)
    environ["wsgi.input"] = body


def _discard_long_body(environ: dict[str, Any]) -> None:
    """A proxy that is cut off while it still sends reports a 502, and never shows our 413."""
    length = environ.get("CONTENT_LENGTH", "")
    limit = body_limit(environ.get("CONTENT_TYPE", ""), environ["PATH_INFO"])
    if length.isdecimal() and limit < int(length) <= limits.UPLOAD_BYTES + limits.BODY_BYTES:
        left = int(length)
        while left > 0 and (chunk := environ["wsgi.input"].read(min(left, 64 * 1024))):
            left -= len(chunk)


class Edge:
    def __init__(self, application: WSGIApplication) -> None:
        if settings.SETTING_PROBLEMS:
            raise ImproperlyConfigured(" ".join(settings.SETTING_PROBLEMS))
        self.application = application

    def __call__(self, environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
        _believe_proxies(environ)
        if f"https://{environ.get('HTTP_HOST')}" == settings.PUBLIC_URL:
            environ["wsgi.url_scheme"] = "https"
        unmeasured = environ.get("wsgi.input_terminated") and not environ.get("CONTENT_LENGTH")
        if unmeasured and environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            _measure_chunked_body(environ)
        elif "HTTP_X_FORWARDED_FOR" in environ:
            _discard_long_body(environ)
        return self.application(environ, start_response)
