"""The official client, driven from ordinary tests on a thread of its own."""

import json
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

CLIENT = types.Implementation(name="test-client", version="1")


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def ask(self, method, *arguments):
        return self.portal.call(getattr(self.client, method), *arguments)

    def call(self, tool, **arguments):
        result = self.ask("call_tool", tool, arguments)
        [block] = result.content
        assert not result.is_error, block.text
        assert json.loads(block.text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.ask("call_tool", tool, arguments)
        assert result.is_error, result
        [(key, message)] = json.loads(result.content[0].text).items()
        assert key == "error"
        return message

    def create(self, title="It is the cache", confidence=0.5, **more):
        return self.call(
            "hypothesis_create", title=title, description="", initial_confidence=confidence, **more
        )["id"]

    def add_evidence(self, hypothesis_id, type="supporting", **more):
        return self.call(
            "hypothesis_add_evidence",
            hypothesis_id=hypothesis_id,
            type=type,
            description="Seen",
            **more,
        )


@contextmanager
def _session(connecting):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connecting) as client:
        yield Session(portal, client)


def over_stdio(installation, *flags, mode="auto"):
    program, *arguments = installation.program
    server = StdioServerParameters(
        command=program, args=[*arguments, "mcp", *flags], env=installation.env
    )
    return _session(Client(server, client_info=CLIENT, mode=mode))


def over_http(url, key, mode="auto"):
    @asynccontextmanager
    async def connect():
        async with httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {key}"}, timeout=60
        ) as http:
            transport = streamable_http_client(f"{url}/mcp", http_client=http)
            async with Client(transport, client_info=CLIENT, mode=mode) as client:
                yield client

    return _session(connect())
