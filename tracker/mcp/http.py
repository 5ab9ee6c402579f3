"""Streamable HTTP under WSGI: each request is handed to a fresh, stateless session manager."""

from typing import Any

import anyio
from asgiref.sync import async_to_sync
from django.http import HttpRequest, HttpResponse
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from tracker.access.actor import Actor
from tracker.mcp.server import build_server


def answer(request: HttpRequest, actor: Actor) -> HttpResponse:
    assert actor.key
    label = actor.key.label
    server = build_server(lambda client: actor.named(label or client), actor.power)
    # The answer is always JSON, and the SDK would refuse a client that doesn't say it takes that.
    headers = {**request.headers, "Accept": "application/json, text/event-stream"}
    scope = {
        "type": "http",
        "method": "POST",
        "path": request.path,
        "query_string": b"",
        "headers": [
            (name.lower().encode(), value.encode("latin-1", "replace"))
            for name, value in headers.items()
        ],
    }
    unread = [{"type": "http.request", "body": request.body}]
    response = HttpResponse(content_type="application/json", headers={"Cache-Control": "no-store"})

    async def receive() -> Any:
        return unread.pop() if unread else await anyio.sleep_forever()

    async def send(message: Any) -> None:
        if message["type"] == "http.response.start":
            response.status_code = message["status"]
            for name, value in message.get("headers", ()):
                response[name.decode()] = value.decode("latin-1")
        else:
            response.write(message.get("body", b""))

    async def exchange() -> None:
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async_to_sync(exchange)()
    return response
