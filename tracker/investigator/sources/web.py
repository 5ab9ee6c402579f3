"""The HTTP client for sources: it follows no redirect and reads only so much."""

from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2

from tracker.investigator.sources.base import secret_of
from tracker.method.deadline import Deadline
from tracker.method.errors import CouldNotCheck
from tracker.models import Source

MOST_BYTES = 2 * 2**20


def too_long() -> CouldNotCheck:
    return CouldNotCheck("its answer is over 2 MB.")


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self.stream:
            if (size := size + len(chunk)) > MOST_BYTES:
                raise too_long()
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


def client_for(source: Source, deadline: Deadline) -> httpx2.AsyncClient:
    """The secret is the password of a user in the address, or else a bearer token."""
    secret, user = secret_of(source), urlsplit(source.location).username
    bearer = {"Authorization": f"Bearer {secret}"} if secret and not user else {}
    tenant = {"X-Scope-OrgID": source.tenant} if source.tenant else {}
    return httpx2.AsyncClient(
        auth=(unquote(user), secret) if user and secret else None,
        headers={"Accept-Encoding": "identity", **bearer, **tenant},
        timeout=deadline.seconds + 1,
        event_hooks={"response": [_guard]},
        trust_env=False,
    )
