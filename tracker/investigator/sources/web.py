"""The HTTP client for sources: it follows no redirect and reads only so much."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2
from anyio.from_thread import start_blocking_portal

from tracker.investigator.sources.base import CouldNotCheck, Deadline, secret_of
from tracker.models import Source

MOST_BYTES = 2 * 2**20


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self.stream:
            if (size := size + len(chunk)) > MOST_BYTES:
                raise CouldNotCheck("its answer is over 2 MB.")
            yield chunk

    async def aclose(self) -> None:
        await self.stream.aclose()


async def _guard(response: httpx2.Response) -> None:
    if response.is_redirect:
        raise CouldNotCheck("it answered with a redirect, which is never followed.")
    # A small compressed answer could unpack to any size.
    if response.headers.get("Content-Encoding", "identity") != "identity":
        raise CouldNotCheck("it compressed its answer, though asked not to.")
    response.stream = _Capped(response.stream)


def wait_for(function: Callable[..., Awaitable[Any]], *arguments: Any) -> Any:
    """On a loop of its own, since the caller's thread may already have one."""
    with start_blocking_portal() as portal:
        return portal.call(function, *arguments)


def client_for(source: Source, deadline: Deadline) -> httpx2.AsyncClient:
    """The secret is the password of a user in the address, or else a bearer token."""
    secret, user = secret_of(source), urlsplit(source.location).username
    bearer = {"Authorization": f"Bearer {secret}"} if secret and not user else {}
    return httpx2.AsyncClient(
        auth=(unquote(user), secret) if user and secret else None,
        headers={"Accept-Encoding": "identity", **bearer},
        timeout=deadline.seconds + 1,
        event_hooks={"response": [_guard]},
        trust_env=False,
    )
